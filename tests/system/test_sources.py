"""Replays, pipes, and cameras that are not there. tests/vm has those that are."""
import os
import signal
import subprocess
import time

import pytest

from support.daemon import split, wait_until
from support.sources import camera_settings, seconds
from tours import make_images

FRAME = b"FRAME\n" + bytes(range(256)) * 12


def y4m(frames, fps):
    return b"YUV4MPEG2 W64 H48 F%d:1 Cmono\n" % fps + FRAME * frames


@pytest.fixture
def replay(program):
    def labels(source, *arguments, **options):
        output = program("roomd")("--source", source, "--print", "--no-hints", *arguments,
                                  text=False, **options).stdout
        return [fields for topic, fields in map(split, output.splitlines()) if topic == "room"]
    return labels


def numbers(labels):
    return [label["frame"] for label in labels]


def duration(labels):
    return seconds(labels[-1]["monotonic"]) - seconds(labels[0]["monotonic"])


@pytest.mark.parametrize("fps", [4, 5, 12, 30])
def test_a_file_and_a_pipe_give_the_frames_that_training_uses(replay, tours, tmp_path, fps):
    path = tmp_path / "Drive.Y4M"
    path.write_bytes(y4m(60, fps))
    expected = tours.open(path).number
    assert len(expected) == pytest.approx(60 * min(1, 5 / fps), abs=1)
    assert numbers(replay(path, "--fast")) == expected
    assert numbers(replay("-", "--fast", input=path.read_bytes())) == expected
    with path.open() as file:
        assert numbers(replay("-", "--fast", stdin=file)) == expected


def test_half_a_last_frame_is_a_clean_end(replay):
    assert numbers(replay("-", "--fast", input=y4m(4, 5)[:-100])) == [0, 1, 2]


@pytest.mark.parametrize("content, cause", [(b"", "empty"), (b"\xff\xd8" * 99, "not Y4M"),
                                            (y4m(1, 5)[:-1], "cut off")],
                         ids=["empty", "jpeg", "cut off"])
def test_a_pipe_without_video_fails(program, content, cause):
    error = program("roomd")("--source", "-", "--fast", input=content, text=False,
                             status=1).stderr.decode()
    assert "standard input" in error and cause in error


def test_a_replay_is_never_early(replay, tmp_path):
    (tmp_path / "drive.y4m").write_bytes(y4m(16, 50))
    for source in (tmp_path / "drive.y4m", "sim:frames=16"):
        labels = replay(source, "--fps", 50)
        assert duration(labels) > (labels[-1]["frame"] - labels[0]["frame"] - 1.5) / 50 > 0


def test_a_live_pipe_drops_its_backlog_and_is_timed_by_arrival(start_daemon):
    """A camera of 20 frames a second claims 100, and then delivers 300 that it held."""
    daemon = start_daemon("--source", "-", "--fps", 20, "--no-hints", stdin=subprocess.PIPE,
                          bufsize=0)
    labels, pipe = daemon.subscribe("room"), daemon.process.stdin
    pipe.write(y4m(0, 100))
    sent = 0

    def send_in_step():
        nonlocal sent
        pipe.write(FRAME)
        sent += 1
        time.sleep(0.05)
        return labels.socket.poll(0)

    wait_until(send_in_step)
    first = sent
    while sent < first + 10:
        send_in_step()
    time.sleep(0.6)
    daemon.process.send_signal(signal.SIGSTOP)
    pipe.write(FRAME * 300)
    daemon.process.send_signal(signal.SIGCONT)
    heard = []
    while not heard or heard[-1] < sent + 299:
        heard.append(labels.next()["frame"])
    assert len([frame for frame in heard if first <= frame < sent]) >= 5
    assert [frame for frame in heard if frame >= sent] == [sent + 299]
    daemon.status_when(lambda status: status["dropped"] >= 59)


def test_a_recording_that_is_piped_as_a_camera_is_told_of(program):
    run = program("roomd")("--source", "-", "--no-hints", input=y4m(200, 25), text=False)
    assert b"give --fast for a recording" in run.stderr


def test_a_long_pause_in_a_tour_is_skipped(replay, tmp_path):
    make_images(tmp_path, "a.png")
    (tmp_path / "tour.csv").write_text("path,time\na.png,0\na.png,86400\n")
    assert numbers(replay(tmp_path / "tour.csv", timeout=60))[-1] == 1


def test_every_wait_can_be_stopped(start_daemon, tmp_path, private_folders):
    os.mkfifo(tmp_path / "pipe")
    for source in ("-", tmp_path / "pipe", "sim", "/dev/no-such-camera",
                   f"zmq:ipc://{private_folders}/frames"):
        daemon = start_daemon("--source", source, "--fps", 0.1, "--no-hints", stdin=subprocess.PIPE)
        daemon.process.stdin.write(y4m(1, 5)[:-100])
        daemon.process.stdin.flush()
        daemon.process.terminate()
        assert daemon.process.wait(8) == 0, source


def test_a_named_pipe_is_read_when_its_writer_comes(start_daemon, tmp_path):
    os.mkfifo(tmp_path / "pipe")
    daemon = start_daemon("--source", tmp_path / "pipe", "--fast", "--no-hints")
    with open(tmp_path / "pipe", "wb", buffering=0) as pipe:
        pipe.write(y4m(3, 5))
        assert daemon.status_when(lambda now: now["frames"] == 3)["mode"] == "64x48 Y4M at 5 fps"
    assert daemon.process.wait(60) == 0


def test_a_camera_is_waited_for_behind_a_link(start_daemon, tmp_path):
    link = tmp_path / "front"
    link.symlink_to("/dev/no-such-camera")
    daemon = start_daemon("--source", link, "--no-hints")
    status = daemon.status_when(lambda status: status["camera"] == "absent")
    assert "roomctl cameras" in " ".join(status["problems"])
    link.unlink()
    link.symlink_to("/dev/null")
    daemon.status_when(lambda status: status["camera"] == "unsupported")
    assert daemon.log().count("is not there") == daemon.log().count("streams no video") == 1


def test_bad_settings_are_refused(program, tmp_path):
    for keys, cause in [({"source": "missing.csv"}, "missing.csv"),
                        ({"source": "missing.y4m"}, "missing.y4m"),
                        ({"source": "/dev/no-such-camera", "mode": "large"}, '"large"')]:
        assert cause in program("roomd")(*camera_settings(tmp_path, **keys), status=1).stderr

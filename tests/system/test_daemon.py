"""roomd from start to stop: its messages, replays, reloads, signals and systemd's protocol."""
import contextlib
import json
import math
import os
import shutil
import signal
import socket
import subprocess
import time
from collections import Counter

import jsonschema
import numpy as np
import pytest

from support.daemon import PATIENCE, split, wait_until

LIVE = ("--source", "sim:frames=100000", "--no-hints")
NO_CAMERA = ("--source", "/dev/v4l/by-id/no-such-camera")


def replay(program, model, source, *options):
    output = program("roomd")("--model", model, "--source", source, "--fast", "--print", *options)
    return [split(line) for line in output.stdout.splitlines()]


def without_times(fields):
    return {key: without_times(value) if isinstance(value, dict) else value
            for key, value in fields.items() if key not in ("run", "stamp", "monotonic")}


def test_every_topic_follows_the_schema(start_daemon, sim_model, top, tmp_path):
    schema = json.loads((top / "docs" / "messages.schema.json").read_text())
    drive = ("--model", sim_model, "--source", "sim:frames=15", "--fast", "--state", tmp_path)
    assert start_daemon(*drive, ready=False).process.wait(PATIENCE) == 0  # leaves places to revisit
    daemon = start_daemon(*drive, "--source", "sim:frames=30", "--wait-for-subscriber")
    messages = daemon.subscribe().until_stopping()
    assert daemon.process.wait(PATIENCE) == 0

    counts = Counter(message["topic"] for message in messages)
    assert set(counts) == {"room", "pose", "status", "hint", "keyframe", "embedding"}
    assert counts["room"] == counts["pose"] == counts["embedding"] == messages[-1]["frames"] == 30
    assert counts["hint"] == messages[-1]["hints"]["outcomes"]["hint"]
    states = Counter(message.get("state") for message in messages)
    assert all(states[state] == count for state, count in messages[-1]["states"].items())
    for topic in counts:
        of_topic = [message for message in messages if message["topic"] == topic]
        first = of_topic[0]["seq"]
        assert [message["seq"] - first for message in of_topic] == list(range(len(of_topic)))
        validator = jsonschema.Draft202012Validator(
            {"$ref": f"#/$defs/{topic}", "$defs": schema["$defs"]})
        for message in of_topic[::len(of_topic) // 10 + 1]:
            validator.validate(message)
        assert not validator.is_valid({**of_topic[0], "seq": None})

    labelled = set()
    for message in messages:
        if message["topic"] == "room":
            labelled.add(message["frame"])
        elif message["topic"] != "status":
            assert message["frame"] in labelled
        if message["topic"] == "embedding":
            assert math.hypot(*message["vector"]) == pytest.approx(1, abs=1e-3)


def test_a_fast_replay_drops_nothing_and_repeats_itself(program, sim_model, private_folders):
    runs = [replay(program, sim_model, "sim:seed=2,frames=40") for _ in range(2)]
    assert runs[0][0][1]["run"] != runs[1][0][1]["run"]
    for topic in ("room", "pose", "keyframe", "hint"):
        first, second = ([without_times(fields) for name, fields in run if name == topic]
                         for run in runs)
        assert first == second
    labels = [fields for topic, fields in runs[0] if topic == "room"]
    assert [label["frame"] for label in labels] == list(range(40))
    rooms = [None] + [label["room"] for label in labels]
    assert [label["changed"] for label in labels] == [a != b for a, b in zip(rooms, rooms[1:])]
    assert "embedding" not in dict(runs[0])
    assert not list((private_folders / "state").iterdir()), "a replay must leave no state"
    assert not list((private_folders / "run" / "roomd").iterdir())


def test_a_live_source_is_paced_and_stamped(start_daemon, sim_model):
    labels = start_daemon("--model", sim_model, *LIVE, "--fps", 20).subscribe("room")
    seen = [labels.next() for _ in range(6)]

    def seconds(label, clock):
        return label[clock]["sec"] + label[clock]["nanosec"] / 1e9

    assert 0 <= time.time() - seconds(seen[-1], "stamp") < PATIENCE
    assert 0 <= time.monotonic() - seconds(seen[-1], "monotonic") < PATIENCE
    assert seconds(seen[-1], "monotonic") - seconds(seen[0], "monotonic") > 0.1


def test_embeddings_flow_only_while_someone_subscribes(start_robot, sim_model):
    robot = start_robot("--model", sim_model)

    def labels_without_embedding():
        robot.drive(0, 3)
        listener = robot.daemon.subscribe("embedding")
        while not listener.socket.poll(20):
            robot.drive(0, 1)
        embedding = listener.next()
        listener.close()
        return embedding["frame"] - embedding["seq"]

    before = labels_without_embedding()
    assert before >= 3
    wait_until(lambda: labels_without_embedding() > before, "embeddings to pause")


def test_a_keyframe_takes_the_room_that_is_being_taught(start_robot):
    robot = start_robot("--wait-for-subscriber", hints=True)
    keyframes = robot.daemon.subscribe("keyframe")
    robot.daemon.ask("teach", room="attic")
    robot.drive(2, 5)
    assert keyframes.next()["keyframe"]["room"] == "attic"
    robot.daemon.ask("teach-stop")
    robot.drive(3, 5)
    assert keyframes.next(lambda event: event["frame"] >= 5)["keyframe"]["room"] is None


def test_with_no_camera_and_no_model_status_says_what_to_do(start_daemon, roomctl):
    daemon = start_daemon(*NO_CAMERA)
    status = daemon.status_when(lambda status: status["camera"] == "absent")
    assert status["model"] is None and len(status["problems"]) == 2
    assert daemon.subscribe("status").next()["camera"] == "absent"
    shown = roomctl("status").stdout
    assert "no-such-camera" in shown and "roomctl teach" in shown
    assert json.loads(roomctl("status", "--json").stdout)["pid"] == daemon.process.pid
    assert daemon.stop() == 0
    assert "not running" in roomctl("status", status=1).stderr


def test_a_bad_model_stops_roomd_only_if_it_was_named(program, start_daemon, tmp_path):
    bad = tmp_path / "roomd.model"
    bad.write_bytes(b"not a model" * 100)
    for name in (bad, tmp_path / "missing.model"):
        assert str(name) in program("roomd")("--model", name, *NO_CAMERA, status=1).stderr
    assert str(bad) in program("roomd")("--state", tmp_path, "--check", status=1).stderr
    problems = start_daemon("--state", tmp_path, *LIVE).ask("status")["problems"]
    assert any(str(bad) in problem for problem in problems)


def test_reloading_misses_no_frame(start_robot, roomctl, sim_model, tmp_path):
    model, other = tmp_path / "in-use.model", tmp_path / "other.model"
    roomctl("train", "sim:frames=150", "--size", "96x96", "-o", other)
    shutil.copy(sim_model, model)
    robot = start_robot("--model", model, "--wait-for-subscriber")
    daemon, labels = robot.daemon, robot.daemon.subscribe("room")
    models = [robot.drive(0, 3)["model"]]

    shutil.copy(other, model)
    assert "Now running" in roomctl("reload").stdout
    models.append(robot.drive(0, 3)["model"])
    assert not daemon.ask("reload")["changed"]

    model.write_bytes(other.read_bytes()[:-9])
    assert str(model) in roomctl("reload", status=1).stderr
    models.append(robot.drive(0, 3)["model"])

    shutil.copy(sim_model, model)
    daemon.process.send_signal(signal.SIGHUP)
    daemon.status_when(lambda status: status["model"] == models[0])
    models.append(robot.drive(0, 3)["model"])

    assert models[0] == models[3] != models[1] == models[2]
    seen = [labels.next() for _ in range(12)]
    assert [(label["frame"], label["model"]) for label in seen] == [
        (frame, models[frame // 3]) for frame in range(12)]


@pytest.mark.parametrize("how", [signal.SIGTERM, signal.SIGINT])
def test_a_signal_stops_it_while_it_waits_for_a_frame(start_daemon, how):
    daemon = start_daemon("--source", "-", "--no-hints", stdin=subprocess.PIPE)
    assert daemon.stop(how) == 0
    assert "roomd: stopped" in daemon.log()


def test_a_reader_that_reads_nothing_holds_up_neither_labels_nor_the_stop(start_daemon, sim_model):
    daemon = start_daemon("--model", sim_model, *LIVE, "--fps", 1000, "--print",
                          "--wait-for-subscriber", stdout=subprocess.PIPE)
    daemon.subscribe("embedding")  # whose lines are longer than a pipe takes at once
    wait_until(lambda: "not being read" in daemon.log(), "the pipe to fill")
    for _ in range(200):
        split(daemon.process.stdout.readline())
    frames = daemon.ask("status")["frames"]
    daemon.status_when(lambda status: status["frames"] > frames + 20)
    assert daemon.stop() == 0


def fill(pipe):
    """Through a description of its own, so that the daemon's end still blocks."""
    end = os.open(f"/proc/self/fd/{pipe}", os.O_WRONLY | os.O_NONBLOCK)
    with contextlib.suppress(BlockingIOError):
        while os.write(end, b"\n" * 4096):
            pass
    os.close(end)


def test_a_message_lost_inside_the_daemon_leaves_a_gap(start_daemon):
    """With both its outputs full, the publisher waits to log that, and its queue overflows."""
    output, errors = os.pipe(), os.pipe()
    daemon = start_daemon("--source", "sim:frames=100000", "--fps", 300, "--print",
                          "--wait-for-subscriber", stdout=output[1], stderr=errors[1])
    daemon.status_when(lambda status: not status["hints"]["loading"])
    messages = daemon.subscribe("room", "keyframe", "status")
    messages.next(lambda message: message["topic"] == "keyframe")
    fill(errors[1])
    fill(output[1])
    stuck = daemon.status_when(lambda status: status["dropped"] > 0)
    daemon.status_when(lambda status: status["keyframes"] > stuck["keyframes"] + 70)
    os.read(errors[0], 1 << 20)
    daemon.process.terminate()
    *seen, last = messages.until_stopping()
    numbers = [message["seq"] for message in seen if message["topic"] == "keyframe"]
    assert len(numbers) + 1 < last["keyframes"], "nothing was lost"
    assert numbers[-1] + 1 >= last["keyframes"]
    assert daemon.process.wait(PATIENCE) == 0
    for end in (*output, *errors):
        os.close(end)


def test_piped_input_keeps_its_places_apart_from_the_robots(program, private_folders):
    state = private_folders / "state" / "roomd"
    picture = np.random.RandomState(1).randint(0, 256, (30, 40), "u1").repeat(8, 0).repeat(8, 1)
    video = b"YUV4MPEG2 W320 H240 F5:1 Cmono\nFRAME\n" + picture.tobytes()

    def saved(folder):
        return json.loads(program("roomctl")("places", "--json", "--state", folder).stdout)

    log = program("roomd")("--source", "-", input=video, text=False).stderr.decode()
    assert f"--state {state}" in log
    assert (saved(state)["keyframes"], saved(state / "stdin")["keyframes"]) == (0, 1)
    program("roomd")("--source", "-", "--state", state, input=video, text=False)
    assert (saved(state)["keyframes"], saved(state / "stdin")["keyframes"]) == (1, 1)


def test_a_second_unit_differs_only_in_its_names(start_daemon, top, tmp_path):
    first, second = ((top / "systemd" / name).read_text().split("Documentation=")[1]
                     for name in ("roomd.service", "roomd@.service"))
    assert second.replace("roomd@%i", "roomd").replace("%i.conf", "roomd.conf") == first
    folder = tmp_path / "roomd@rear"
    daemon = start_daemon(*NO_CAMERA, ready=False, env={
        **os.environ, "RUNTIME_DIRECTORY": folder, "STATE_DIRECTORY": folder})
    daemon.control = f"ipc://{folder}/ctl"
    status = daemon.ask("status")
    assert (status["state_folder"], status["input"]) == (str(folder), [f"ipc://{folder}/in"])
    assert status["robot"] == f"{socket.gethostname()}-rear"


def test_a_closed_standard_output_ends_a_replay(start_daemon):
    daemon = start_daemon(*LIVE, "--fast", "--print", stdout=subprocess.PIPE, ready=False)
    daemon.process.stdout.close()
    assert daemon.process.wait(PATIENCE) == 1
    assert "standard output" in daemon.log()


def test_systemd_hears_of_each_step(start_daemon, tmp_path):
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as manager:
        manager.bind(str(tmp_path / "notify"))
        manager.settimeout(PATIENCE)

        def hear(*expected):
            for wanted in expected:
                while (heard := manager.recv(99).decode()) != wanted:
                    assert heard == "WATCHDOG=1"

        daemon = start_daemon(*NO_CAMERA, env={
            **os.environ, "NOTIFY_SOCKET": manager.getsockname(), "WATCHDOG_USEC": "400000"})
        hear("READY=1", "WATCHDOG=1", "WATCHDOG=1")
        daemon.process.send_signal(signal.SIGHUP)  # fails: there is no model
        hear("RELOADING=1", "READY=1")
        daemon.process.terminate()
        hear("STOPPING=1")


def test_the_journal_gets_priorities(program, tmp_path):
    with open(tmp_path / "log", "w") as log:
        identity = os.fstat(log.fileno())
        for stream in (f"{identity.st_dev}:{identity.st_ino}", "1:2"):
            program("roomd")("--config", "a\nb", stderr=log, status=1,
                             env={**os.environ, "JOURNAL_STREAM": stream})
    assert (tmp_path / "log").read_text().splitlines() == [
        "<3>a?b: No such file or directory", "roomd: a?b: No such file or directory"]

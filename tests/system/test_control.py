"""The control protocol, and the roomctl commands that look and listen."""
import io
import json
import os
import subprocess

import numpy
import pytest
import zmq
from PIL import Image

from support.daemon import PATIENCE, connect
from support.robot import SMALL


def request(**fields):
    return json.dumps({"v": 1, **fields}).encode()


def test_bad_requests_are_refused_with_the_cause(start_robot):
    daemon = start_robot().daemon
    for frames, cause in [
        ([b""], "JSON"), ([b"status"], "JSON"), ([b"\xff" * 9], "JSON"), ([b"[1]"], '"v"'),
        ([b"[" * 16000], "JSON"), ([b" " * 20000], "16 KiB"),
        ([request(v=2, command="status")], "version 2"),
        ([request()], "command"), ([request(command="é" * 99)], "unknown command"),
        ([request(command="reload", path="/tmp/x")], 'no "path"'),
        ([request(command="teach", room=1)], '"room"'),
        ([request(command="teach", room=" ")], "empty"),
        ([request(command="teach", room="a\x1b[2J")], "control"),
        ([request(command="teach", room="x" * 201)], "200"),
        ([request(command="teach", room="a", seconds="9")], '"seconds"'),
        ([request(command="snapshot", format="gif")], '"format"'),
        ([request(command="install")], "second"), ([request(command="status"), b"x"], "one frame"),
        ([request(command="install"), *[b"x"] * 9], "one frame"),
        ([request(command="install"), b"x" * 999], "refused"),
        ([request(command="rollback")], "no previous"),
        ([request(command="clear-places")], "without hints"),
    ]:
        reply, _ = daemon.exchange(*frames)
        assert not reply["ok"] and cause in reply["error"], (frames[0][:80], reply)
    assert daemon.ask("status")["teaching"] is None


def test_every_kind_of_client_socket_is_answered(start_robot):
    endpoint = start_robot().daemon.control
    for kind, options in [(zmq.DEALER, {}), (zmq.REQ, {"req_correlate": 1})]:
        with connect(kind, endpoint, **options) as socket:
            socket.send(request(command="status"))
            assert socket.recv_json()["ok"]


def test_a_snapshot_is_the_next_frame_and_holds_up_nobody(start_robot):
    robot = start_robot(size=(320, 240))
    robot.drive(0, 2)
    with connect(zmq.DEALER, robot.daemon.control) as socket:
        socket.send(request(command="snapshot", format="png"))
        socket.send(request(command="status"))
        assert socket.recv_json()["frames"] == 2
        picture = robot.view(1)
        robot.send(picture)
        reply, png = socket.recv_multipart()
    assert json.loads(reply)["frame"] == 2
    assert numpy.array_equal(Image.open(io.BytesIO(png)), picture)


def test_snapshot_writes_the_format_that_the_name_asks_for(start_daemon, roomctl, tmp_path):
    start_daemon("--source", "sim:frames=100000", "--fps", 50, "--no-hints")
    for name, kind in [("a.png", "PNG"), ("b.JPG", "JPEG")]:
        roomctl("snapshot", tmp_path / name)
        with Image.open(tmp_path / name) as image:
            assert (image.format, image.size) == (kind, (320, 240))
    assert ".png" in roomctl("snapshot", tmp_path / "c.gif", status=2).stderr


def test_watch_shows_the_truth_and_ends_with_the_score(start_daemon, roomctl, sim_model, tmp_path):
    tour, control = "sim:seed=2,frames=100", ("--control", f"ipc://{tmp_path}/ctl")
    daemon = start_daemon("--model", sim_model, "--source", tour, "--fast", "--print", "--no-hints",
                          "--wait-for-subscriber", "--publish", f"ipc://{tmp_path}/pub", *control,
                          stdout=subprocess.DEVNULL)
    lines = roomctl("watch", "--truth", tour, *control).stdout.splitlines()
    assert daemon.process.wait(PATIENCE) == 0
    rows = [line.split() for line in lines[1:101]]
    assert [int(row[0]) for row in rows] == list(range(100))
    named = [row for row in rows if not row[1].startswith("(")]
    right = sum(row[1] == row[3] for row in named)
    assert right > 50
    assert f"named in {len(named)}.0%" in lines[-1]
    assert f"right in {100 * right / len(named):.1f}%" in lines[-1]


def test_wait_serves_scripts(start_daemon, roomctl, sim_model):
    assert "not running" in roomctl("wait", "--timeout", 0.1, status=1).stderr
    with subprocess.Popen([*roomctl.command, "wait", "--room", " KITCHEN", "--timeout", "60"],
                          stdout=subprocess.PIPE, text=True) as early:
        start_daemon("--model", sim_model, "--source", "sim:room=kitchen,frames=100000",
                     "--fps", 50, "--no-hints", ready=False)
        roomctl("wait", "--ready", "--timeout", PATIENCE)
        assert (early.communicate()[0], early.returncode) == ("kitchen\n", 0)
    assert "timed out" in roomctl("wait", "--room", "attic", "--timeout", 0.2, status=1).stderr
    with subprocess.Popen([*roomctl.command, "wait", "--room", "kitchn", "--timeout", "60"],
                          stderr=subprocess.PIPE, text=True) as misspelt:
        assert "no room called 'kitchn'" in misspelt.stderr.readline()
        misspelt.terminate()
    line = roomctl("watch", "--json", "--count", 1).stdout
    assert json.loads(line)["topic"] == "room"


def test_install_and_rollback(start_daemon, roomctl, sim_model, tmp_path):
    daemon = start_daemon("--source", "sim:frames=100000", "--no-hints")
    other, bad = tmp_path / "other.model", tmp_path / "bad.model"
    roomctl("train", "sim:frames=60", *SMALL, "-o", other)
    bad.write_bytes(other.read_bytes()[:-9])
    first = json.loads(roomctl("install", sim_model, "--json").stdout)["model"]
    assert not daemon.ask("status")["previous_model"]
    assert "Now running" in roomctl("install", other).stdout
    for name in (bad, tmp_path / "missing", tmp_path):
        assert str(name) in roomctl("install", name, status=1).stderr
    assert daemon.ask("status")["previous_model"]
    assert daemon.ask("rollback")["model"] == first
    assert {path.name: path.read_bytes() for path in daemon.state.glob("*.model")} == {
        "roomd.model": sim_model.read_bytes(), "previous.model": other.read_bytes()}

    # On a file system with neither links nor exchanges, and after a crash between two renames.
    daemon.stop()
    (daemon.state / "roomd.model").rename(daemon.state / "next.model")
    (tmp_path / "plain.c").write_text("""#include <errno.h>
        int link(void) { errno = EPERM; return -1; }
        int renameat2(void) { errno = EINVAL; return -1; }""")
    subprocess.run(["cc", "-shared", "-fPIC", "plain.c", "-o", "plain.so"],
                   cwd=tmp_path, check=True)
    daemon = start_daemon("--source", "sim:frames=100000", "--state", daemon.state, env={
        **os.environ, "LD_PRELOAD": tmp_path / "plain.so",
        "ASAN_OPTIONS": "verify_asan_link_order=0"})
    assert daemon.ask("status")["model"] == first
    assert daemon.ask("install", other.read_bytes())["changed"]
    assert daemon.ask("rollback")["model"] == first
    assert (daemon.state / "previous.model").read_bytes() == other.read_bytes()


def test_metrics_count_the_frames(start_robot, roomctl, tmp_path):
    (tmp_path / "conf").write_text("robot = a\\b\"c\n")
    robot = start_robot("--config", tmp_path / "conf")
    robot.show([robot.view(0), robot.view(0), 0 * robot.view(0)])
    lines = roomctl("status", "--prometheus").stdout.splitlines()
    for state, count in [("known", 0), ("unknown", 2), ("blind", 1)]:
        assert rf'roomd_room_frames_total{{robot="a\\b\"c",state="{state}"}} {count}' in lines
    assert "0 frames known, 2 unknown, 1 blind" in roomctl("status").stdout


@pytest.mark.parametrize("arguments", [
    ["teach", "a", "--stop"], ["teach", ""], ["rooms", "rename", "a"],
    ["tours", "burn", "1"], ["watch", "--topic", "rooms"], ["wait", "--ready", "--room", "a"],
    ["install"], ["status", "--json", "--prometheus"]])
def test_wrong_usage(roomctl, arguments):
    assert "--help" in roomctl(*arguments, status=2).stderr

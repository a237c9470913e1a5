"""The input socket, and poses as the daemon and roomctl give them."""
import json
import math
import re
import subprocess
import time

import numpy
import pytest
import zmq
from PIL import Image

from support.daemon import PATIENCE, connect, wait_until
from support.robot import wall
from support.sources import frame_message

START = 1_800_000_000


def reading(kind, seconds, **fields):
    whole, rest = divmod(round(seconds * 1e9), 10**9)
    stamp = {"sec": START + whole, "nanosec": rest}
    return f"{kind} {json.dumps({'v': 1, 'stamp': stamp, **fields})}".encode()


@pytest.fixture
def sockets():
    """sockets(ENDPOINT) gives a PUSH socket."""
    opened = []
    yield lambda endpoint: opened.append(connect(zmq.PUSH, endpoint)) or opened[-1]
    for socket in opened:
        socket.close()


def push_picture(camera, picture, seconds):
    camera.send(frame_message("mono8", picture.astype("u1").tobytes(), picture.shape[::-1],
                              stamp=START * 10**9 + round(seconds * 1e9)))


def test_keyframes_get_the_readings_of_their_stamps(start_daemon, sockets, tmp_path):
    daemon = start_daemon("--source", f"zmq:ipc://{tmp_path}/camera", "--fast",
                          "--wait-for-subscriber")
    camera, robot = sockets(f"ipc://{tmp_path}/camera"), sockets(daemon.ask("status")["input"][0])
    messages = daemon.subscribe("keyframe", "status")
    robot.send(reading("map", 0, name=" first floor "))
    for tick in range(-1, 41):
        variance = 25 if tick >= 20 else 0.01
        robot.send(reading("odometry", tick / 10, x=tick / 20, y=0, heading=0))
        robot.send(reading("pose", tick / 10, x=3, y=tick / 20, heading=math.pi / 2,
                           covariance=[variance, 0, 0, 0, variance, 0, 0, 0, 0.01]))
    readings = daemon.status_when(lambda status: status["readings"]["poses"] == 42)["readings"]
    assert readings == {"odometry": 42, "poses": 42, "uncertain": 21, "refused": 0,
                        "map": "first floor"}
    for number in range(20):
        push_picture(camera, wall(2, 120)[:, 30 * number:30 * number + 160], number / 5 + 0.03)
    daemon.status_when(lambda status: status["frames"] == 20)
    daemon.stop()
    keyframes = [message["keyframe"] for message in messages.until_stopping()
                 if message["topic"] == "keyframe"]
    assert {keyframe["frame"] < 10 for keyframe in keyframes} == {True, False}
    for keyframe in keyframes:
        metres, pose = (keyframe["frame"] / 5 + 0.03) / 2, keyframe["pose"]
        assert keyframe["odometry"]["x"] == pytest.approx(metres)
        assert (pose is None) == (keyframe["frame"] >= 10)
        assert not pose or (pose["map"], pose["x"], pose["y"]) == (
            "first floor", 3, pytest.approx(metres))


def test_bad_readings_are_counted_and_explained(start_daemon, sockets):
    daemon = start_daemon("--source", "sim:frames=100000", "--no-hints")
    robot, place = sockets(daemon.ask("status")["input"][0]), {"x": 0, "y": 0, "heading": 0}
    for count, (message, cause) in enumerate([
        (b"", "expected"), (b"poses {}", "expected"), (b"pose {", "JSON"), (b"pose \xff", "JSON"),
        (b'pose {"v":2}', "version 2"), (b'pose {"v":1}', '"stamp"'),
        (reading("pose", 0, x=0, y=0), '"heading"'), (reading("odometry", 0, x="1"), '"x"'),
        (reading("pose", 0, **{**place, "y": 1e300}), '"y"'),
        (reading("pose", 0, **place, covariance=[1] * 36), "9 numbers"),
        (reading("pose", 0, **place, covariance=[-1] * 9), "negative"),
        (reading("map", 0), '"name"'), (reading("map", 0, name="a\x1b[2J"), "control"),
    ], 1):
        robot.send(message)
        status = daemon.status_when(lambda status: status["readings"]["refused"] == count)
        assert cause in status["problems"][-1], message
    assert status["readings"]["poses"] == status["readings"]["odometry"] == 0

    daemon.status_when(lambda status: status["frames"])
    for tick in range(5):
        robot.send(reading("odometry", time.time() - START - 500 + tick, **place))
    daemon.status_when(lambda status: "before the frames" in status["problems"][-1])


def test_the_input_socket_follows_the_control_socket(start_daemon, tmp_path):
    start_daemon("--source", "sim:frames=100000", "--no-hints")
    second = start_daemon("--source", "sim:frames=100000", "--no-hints",
                          "--publish", f"ipc://{tmp_path}/p", "--control", f"ipc://{tmp_path}/c",
                          "--control", "tcp://127.0.0.1:*")
    local, loopback = second.subscribe("status").next()["input"]
    assert local == f"ipc://{tmp_path}/c-in" and re.fullmatch(r"tcp://127\.0\.0\.1:\d+", loopback)
    assert (tmp_path / "c-in").stat().st_mode & 0o777 == 0o660


def test_the_input_socket_needs_keys_beyond_loopback(program):
    result = program("roomd")("--source", "sim", "--input", "tcp://*:5712", "--check", status=1)
    assert "[security]" in result.stderr


def test_a_parked_robot_is_located_until_the_map_changes(start_daemon, sockets, roomctl, sim_model,
                                                         tours, tmp_path):
    pictures = tours.pixels("sim:frames=6", size=(320, 240))
    daemon = start_daemon("--model", sim_model, "--fast",
                          "--source", f"zmq:ipc://{tmp_path}/camera")
    camera, random = sockets(f"ipc://{tmp_path}/camera"), numpy.random.default_rng(1)
    early = json.loads(roomctl("locate", "--json", "--timeout", 0, status=1).stdout)
    assert (early["state"], early["room_state"], early["frame"]) == ("lost", "stale", None)
    frames = 0

    def stand(count):
        nonlocal frames
        for frames in range(frames + 1, frames + count + 1):
            noisy = pictures[-1] + random.normal(0, 2, (240, 320))
            push_picture(camera, noisy.clip(0, 255), frames)
        return wait_until(lambda: (now := daemon.ask("locate"))["frame"] == frames - 1
                          and daemon.ask("status")["states"]["located"] and now)

    first, later = stand(10), stand(100)  # a frame a second
    assert later["state"] == "located" and later["room"] == first["room"]
    assert math.dist((first["x"], first["y"]), (later["x"], later["y"])) < 0.1
    route = daemon.ask("map")
    assert len({len(route[column]) for column in ("x", "y", "heading", "room", "map")}) == 1
    assert any(math.dist((later["x"], later["y"]), (x, y)) < 0.3
               and route["rooms"][room] == later["room"]
               for x, y, room in zip(route["x"], route["y"], route["room"]))
    for command in (["locate"], ["wait", "--located"]):
        with subprocess.Popen([*roomctl.command, *command, "--timeout", str(PATIENCE)],
                              stdout=subprocess.PIPE, text=True) as asking:
            wait_until(lambda: stand(1) and asking.poll() is not None)
            assert asking.returncode == 0 and re.search(r"x -?\d.*heading", asking.stdout.read())

    sockets(daemon.ask("status")["input"][0]).send(reading("map", frames, name="attic"))
    daemon.status_when(lambda status: status["readings"]["map"])
    assert daemon.ask("locate")["x"] is None


def test_live_keyframes_locate_the_next_run(start_daemon, sockets, flat, tmp_path):
    """There is no model, and the robot sends its pose on the first drive only."""
    def drive(name, rows, sends_poses):
        source = f"ipc://{tmp_path}/{name}"
        daemon = start_daemon("--source", f"zmq:{source}", "--fast", "--wait-for-subscriber",
                              "--state", tmp_path / "state")
        camera, robot = sockets(source), sockets(daemon.ask("status")["input"][0])
        messages = daemon.subscribe("pose", "status")
        if sends_poses:
            robot.send(reading("map", 0, name="flat"))
            for number, row in enumerate(rows):
                robot.send(reading("pose", number / 5, x=row["x"], y=row["y"],
                                   heading=row["heading"]))
            daemon.status_when(lambda status: status["readings"]["poses"] == len(rows))
        for number, row in enumerate(rows):
            push_picture(camera, numpy.asarray(Image.open(row["path"])), number / 5)
        daemon.status_when(lambda status: status["frames"] == len(rows))
        daemon.stop()
        return [pose for pose in messages.until_stopping() if pose["topic"] == "pose"]

    drive("first", flat.taught[:90], True)
    Image.fromarray(wall(2, 240)[:, :320].astype("u1")).save(tmp_path / "person.pgm")
    parked, hidden = flat.taught[20:21], [{"path": tmp_path / "person.pgm"}]
    stages = [flat.taught[5:20], parked * 30, hidden * 3, parked * 5, flat.taught[80:81] * 25]
    rows = sum(stages, [])
    poses = drive("second", rows, False)
    assert len(poses) == len(rows)
    for last in numpy.cumsum([len(stage) for stage in stages]) - 1:
        pose, row = poses[last], rows[last]
        if "x" in row:
            assert pose["map"] == "flat" and pose["fix_age"] < 1, last
            assert math.dist((pose["x"], pose["y"]), (row["x"], row["y"])) < 0.5
        else:
            assert pose["state"] == "lost"


def test_locate_gives_the_room_where_there_are_no_poses(start_daemon, roomctl, sim_model):
    assert "not running" in roomctl("locate", "--timeout", 0, status=1).stderr
    start_daemon("--model", sim_model, "--source", "sim:room=kitchen,frames=100000", "--fps", 50,
                 "--no-hints", ready=False)
    shown = roomctl("locate", "--timeout", PATIENCE).stdout
    assert re.match(r"Room  kitchen .*\nPose  none", shown)


def test_watch_shows_the_pose_beside_the_truth(start_daemon, roomctl, sim_model):
    tour = "sim:seed=2,frames=40"
    start_daemon("--model", sim_model, "--source", tour, "--fast", "--wait-for-subscriber")
    shown = roomctl("watch", "--truth", tour).stdout
    rows = re.findall(r"at +(\S+), +(\S+); truly +(\S+), +(\S+): (\S+) m off", shown)
    assert len(re.findall(r"^ +0  ", shown, re.M)) == 1
    assert len(rows) > 20 and f"located in {2.5 * len(rows):.1f}% of 40 frames" in shown
    for x, y, true_x, true_y, error in numpy.array(rows, float):
        assert math.dist((x, y), (true_x, true_y)) == pytest.approx(error, abs=0.02)

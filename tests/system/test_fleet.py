"""From one robot's unnamed drive and a floor plan to another robot that has only the model."""
import json
import math

import pytest
import zmq

from support.daemon import connect, split
from support.floor_plans import write_rooms
from support.robot import rows_of
from support.sources import frame_message

DRIVE, SIZE = "sim:frames=80", (320, 240)


def drive(daemon, camera, pictures, poses):
    def send(kind, frame, **fields):
        stamp = {"sec": 1000 + frame // 5, "nanosec": frame % 5 * 200_000_000}
        robot.send_string(f"{kind} {json.dumps({'v': 1, 'stamp': stamp, **fields})}")

    with connect(zmq.PUSH, daemon.ask("status")["input"][0]) as robot, \
            connect(zmq.PUSH, camera) as frames:
        send("map", 0, name="=first, floor")
        for frame, (x, y, heading) in enumerate(poses):
            send("odometry", frame, x=x + 10, y=y, heading=heading)
            send("pose", frame, x=x, y=y, heading=heading)
        daemon.status_when(lambda status: status["readings"]["poses"] == len(poses))
        for frame, picture in enumerate(pictures):
            frames.send(frame_message("mono8", picture.astype("u1").tobytes(), SIZE,
                                      stamp=1000 * 10**9 + frame * 200_000_000))
        daemon.status_when(lambda status: status["frames"] == len(pictures))


def test_a_robot_with_only_the_model_names_rooms_and_gives_poses(start_daemon, roomctl, program,
                                                                 tours, tmp_path):
    poses = tours.open(DRIVE).pose
    camera = f"ipc://{tmp_path}/camera"
    teacher = start_daemon("--source", f"zmq:{camera}", "--fast", "--no-hints")
    assert "unnamed" in roomctl("teach").stdout
    drive(teacher, camera, tours.pixels(DRIVE, size=SIZE), poses)
    roomctl("teach", "--stop")
    roomctl("stretches", "1", "drop", "1", "--first", 78)  # an edit keeps every column
    rows = rows_of(teacher.state / "tours/1/tour.csv")
    assert len(rows) > 70
    for row in rows:
        x, y, _ = poses[round(5 * float(row["time"]))]
        assert (row["room"], row["map"]) == ("", "=first, floor")
        assert [float(row[key]) for key in ("x", "y", "odom_x")] == pytest.approx([x, y, x + 10],
                                                                                  abs=1e-3)

    assert "--rooms" in roomctl("train", status=1).stderr
    border = sorted(poses)[40][0]
    rooms = write_rooms(tmp_path / "rooms.geojson", {"west": (border - 15, -15, border, 15),
                                                     "east": (border, -15, border + 15, 15)})
    model = tmp_path / "site.model"
    roomctl("train", "--rooms", rooms, "-o", model)
    teacher.stop()

    other = start_daemon("--source", f"zmq:{camera}", "--state", tmp_path / "other")
    roomctl("install", model)
    other.stop()
    model.unlink()
    printed = program("roomd")("--source", "sim:frames=70,light=cloudy", "--fast", "--print",
                               "--state", tmp_path / "other").stdout
    named = located = 0
    for topic, fields in map(split, printed.splitlines()):
        x, y, _ = poses[fields.get("frame", 0)]
        named += topic == "room" and fields["room"] == ("west" if x < border else "east")
        if topic == "pose" and fields["state"] == "located":
            assert fields["map"] == "=first, floor"
            located += math.dist((fields["x"], fields["y"]), (x, y)) < 0.5
    assert named >= 50 and located >= 50

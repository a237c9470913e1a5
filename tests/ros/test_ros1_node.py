"""roomd-ros1 between a real daemon and a real master, watched with rostopic."""
import json
import math
import os
import runpy
import shutil
import signal
import subprocess

import pytest

from ros.master import ros1_environment, start_master
from ros.robot import covariance, encoded, raw_image
from support.drives import KITCHEN, quick_loops, steady_kitchen


@pytest.fixture(scope="module")
def built_messages(top, tmp_path_factory):
    workspace = tmp_path_factory.mktemp("catkin")
    shutil.copytree(top / "clients/ros1/roomd_msgs", workspace / "src/roomd_msgs")
    subprocess.run(["catkin_make"], cwd=workspace, check=True, stdout=subprocess.DEVNULL,
                   env={"PATH": os.defpath})
    return str(workspace / "devel/lib/python3/dist-packages")


@pytest.fixture
def master(start_process, private_folders, monkeypatch):
    for name, value in ros1_environment(private_folders).items():
        monkeypatch.setenv(name, value)
    return start_master(start_process)


@pytest.fixture
def start_node(master, start_process, top):
    return lambda *arguments, **variables: start_process(
        top / "clients/ros1/roomd-ros1", *arguments, **variables)


@pytest.fixture
def echo(master, start_process, built_messages):
    """rostopic prints one field a line. Only it has the built messages; the node has not."""
    return lambda topic: start_process("rostopic", "echo", topic, PYTHONPATH=built_messages)


def test_room_and_health_follow_the_daemon(start_daemon, sim_model, start_node, echo,
                                           private_folders):
    node = start_node("--publish", f"ipc://{private_folders}/run/roomd/pub", ROS_NAMESPACE="cart")
    rooms, diagnostics = echo("/cart/roomd/room"), echo("/diagnostics/status[0]")
    rooms.line("data: ''")
    diagnostics.line("level: 3")
    assert diagnostics.line("name:") == 'name: "cart/roomd: daemon"'
    for end in (signal.SIGKILL, signal.SIGTERM):
        daemon = start_daemon(*steady_kitchen(sim_model))
        rooms.line('data: "kitchen"')
        diagnostics.line("level: 0")
        daemon.stop(end)
        rooms.line("data: ''")
        diagnostics.line("level: 3")

    start_daemon(*steady_kitchen(sim_model))
    rooms.line('data: "kitchen"')
    assert echo("/cart/roomd/room").line("data:") == 'data: "kitchen"'
    assert node.stop() == 0
    rooms.line("data: ''")
    node = start_node(ROS_NAMESPACE="cart")
    rooms.line('data: "kitchen"')
    assert node.stop(signal.SIGHUP) == 0
    rooms.line("data: ''")


@pytest.mark.parametrize("variable", [None, "", "relative", "/nowhere"])
def test_node_looks_where_the_daemon_publishes(variable, top, program, monkeypatch):
    """Containers and services have no XDG_RUNTIME_DIR."""
    monkeypatch.delenv("XDG_RUNTIME_DIR")
    if variable is not None:
        monkeypatch.setenv("XDG_RUNTIME_DIR", variable)
    folder = runpy.run_path(str(top / "clients/ros1/roomd-ros1"))["user_runtime_folder"]()
    assert f"ipc://{folder}/pub" in program("roomd")("--check", "--source", "sim").stdout


def test_node_registers_with_a_new_master(start_daemon, sim_model, master, start_node, echo,
                                          start_process):
    start_daemon(*steady_kitchen(sim_model))
    start_node()
    rooms = echo("/roomd/room")
    rooms.line('data: "kitchen"')
    rooms.stop()
    master.stop(signal.SIGKILL)
    start_master(start_process)
    echo("/roomd/classification/results[0]").line('class_id: "kitchen"')


def test_hints_arrive(start_daemon, sim_model, start_node, echo, tmp_path):
    daemon = start_daemon(*quick_loops(sim_model, tmp_path))
    sent = daemon.subscribe("hint")
    sent.next()
    start_node()
    hints = echo("/roomd/hint")
    frame = int(hints.line("frame:").split()[1])
    match = sent.next(lambda fields: fields["frame"] == frame)["match"]
    assert hints.line("  nsecs:").split()[1] == str(match["stamp"]["nanosec"])
    assert hints.line("match_frame:") == f"match_frame: {match['frame']}"


@pytest.mark.parametrize("kind", ["Image", "CompressedImage"])
def test_images_are_labelled_under_their_exact_stamps(start_daemon, sim_model, frames_source, flat,
                                                      start_node, echo, start_process, kind):
    daemon = start_daemon("--model", sim_model, "--source", frames_source)
    sent = daemon.subscribe("room")
    start_node("--image", "eye")
    labels = echo("/roomd/classification/header")
    pixels = flat.pictures[0][::2, ::2]
    image = raw_image(pixels) if kind == "Image" else encoded(pixels, "png")
    image["data"] = list(image["data"])
    image["header"] = {"stamp": {"secs": 1700000000, "nsecs": 123456789}, "frame_id": "eye"}
    start_process("rostopic", "pub", "-r", 5, "/eye", f"sensor_msgs/{kind}", json.dumps(image))
    assert [labels.line(start) for start in ("  secs", "  nsecs", "frame_id")] == [
        "secs: 1700000000", "nsecs: 123456789", 'frame_id: "eye"']
    assert sent.next()["raw"] == flat.room[0]


def stamped(frame_id, **fields):
    return {"header": {"stamp": {"secs": 1700000000}, "frame_id": frame_id}, **fields}


@pytest.mark.parametrize("source", ["--pose=amcl_pose", "--tf"])
def test_a_keyframe_gets_the_robots_pose(start_daemon, sim_model, frames_source, flat, start_node,
                                         start_process, source):
    """All is latched and said once, before the daemon starts."""
    def latch(topic, kind, message):
        start_process("rostopic", "pub", topic, kind, json.dumps(message))

    position, turn = {"x": 1, "y": 2}, {"z": math.sin(0.25), "w": math.cos(0.25)}
    pose = {"pose": {"position": position, "orientation": turn}, "covariance": covariance(0.04)}
    start_node("--image", "eye", "--odometry", "odom", "--map-topic", "floor", source)
    latch("/floor", "std_msgs/String", {"data": "attic"})
    latch("/amcl_pose", "geometry_msgs/PoseWithCovarianceStamped", stamped("map", pose=pose))
    daemon = start_daemon("--model", sim_model, "--source", frames_source)
    daemon.status_when(lambda status: status["readings"]["map"])
    latch("/odom", "nav_msgs/Odometry", stamped("odom", pose=pose))
    latch("/tf", "tf2_msgs/TFMessage", {"transforms": [stamped(
        "map", child_frame_id="base_link", transform={"translation": position, "rotation": turn})]})
    daemon.status_when(lambda status: all(status["readings"][n] for n in ("odometry", "poses")))

    events = daemon.subscribe("keyframe", "status")
    events.next()
    image = encoded(flat.pictures[0], "jpeg")
    latch("/eye", "sensor_msgs/CompressedImage",
          stamped("eye", format="jpeg", data=list(image["data"])))
    keyframe = events.next(lambda fields: fields.get("event") == "added")["keyframe"]
    assert [keyframe["pose"][name] for name in ("map", "x", "y", "heading")] == ["attic", 1, 2, 0.5]
    assert keyframe["odometry"]["y"] == 2


def test_poses_arrive(start_daemon, sim_model, start_node, echo):
    sent = start_daemon("--model", sim_model, "--source", KITCHEN).subscribe("pose", "status")
    sent.next()
    start_node()
    poses = echo("/roomd/pose")
    nanosec, x, _, _, _, _, z, w = (
        float(poses.line(start).split()[1])
        for start in ["    nsecs", *(f"      {name}:" for name in "xyzxyzw")])
    original = sent.next(lambda fields: fields["stamp"]["nanosec"] == nanosec)
    assert (x, 2 * math.atan2(z, w)) == pytest.approx((original["x"], original["heading"]))

"""The robot's odometry, pose and map through roomd-ros2 to the daemon, and back in hints."""
import math
import shutil
import signal

import numpy as np
import pytest

from ros.robot import (ESTIMATE, LOOP_CLOSURE, MARKERS, ODOMETRY, PERIOD, POSE, POSE_EARLIER_RUN,
                       POSE_KNOWN, POSE_NONE, POSE_OTHER_MAP, SECOND, STRING, TRANSFORMS, RosRobot,
                       covariance, nanoseconds, planar, pose_message, raw_image, status_when,
                       transform)
from support.daemon import wait_until

DARK = raw_image(np.zeros((240, 320), "u1"))
EXPLORED = 90


def readings(daemon, kind="poses"):
    return daemon.ask("status")["readings"][kind]


def tell(daemon, publish, kind="poses"):
    """Repeats until the daemon has one more reading: DDS drops what precedes discovery."""
    before = readings(daemon, kind)
    wait_until(lambda: publish() or readings(daemon, kind) > before, f"the daemon to get {kind}")


class Drives:
    """One drive with poses, then visits to its stretches."""

    def __init__(self, start_daemon, start_bridge, start_peer, flat, folder):
        self.start_daemon, self.start_bridge = start_daemon, start_bridge
        self.start_peer, self.flat, self.folder = start_peer, flat, folder
        self.daemon = self.bridge = self.robot = None
        self.truth = {}
        self.visited = 5

    def restart_daemon(self):
        if self.daemon:
            self.daemon.stop()
        self.daemon = self.start_daemon("--fast", "--state", self.folder / "daemon")

    def restart_bridge(self, *arguments):
        if self.bridge:
            self.bridge.stop(signal.SIGKILL)
        self.bridge = self.start_bridge("--image", "image", "--pose", "pose", *arguments)

    def restart_ros(self, pose_kind, **options):
        earlier = self.robot
        if earlier:
            earlier.peer.close()
        self.robot = RosRobot(self.start_peer(), pose_kind=pose_kind, **options)
        self.robot.stamp = earlier.stamp if earlier else self.robot.stamp

    def pose_at(self, number):
        return self.flat.pose[number]

    def drive(self, numbers, frame_id=None, **options):
        """Each pose reaches the daemon before its image."""
        kind = "poses" if frame_id == "map" else "odometry"
        for number in numbers:
            if frame_id:
                pose = self.pose_at(number)
                tell(self.daemon, lambda: self.robot.locate(frame_id, *pose, PERIOD, **options),
                     kind)
            self.robot.show(raw_image(self.flat.pictures[number]))
            self.truth[self.robot.stamp] = self.pose_at(number)

    def explore(self, frame_id, **options):
        self.robot.connect(DARK)
        self.drive(range(EXPLORED), frame_id, **options)

    def drive_back(self, frame_id):
        self.drive([*range(EXPLORED - 1, 0, -2), *range(self.visited)], frame_id)

    def revisit(self, frame_id=None):
        """Odometry goes on from where it was: a jump would be a reset."""
        self.robot.stamp += 60 * SECOND * (frame_id is None)
        self.robot.connect(DARK)
        since = self.robot.stamp
        self.drive(range(self.visited, self.visited + 15), frame_id)
        self.visited += 15
        return self.robot.hints.next(lambda hint: nanoseconds(hint["header"]["stamp"]) > since)

    def assert_gives_pose(self, hint, frame_id, map_name):
        assert (hint["pose_status"], hint["map_name"]) == (POSE_KNOWN, map_name)
        assert hint["pose"]["header"] == {"stamp": hint["match_stamp"], "frame_id": frame_id}
        assert planar(hint["pose"]["pose"]) == pytest.approx(
            self.truth[nanoseconds(hint["match_stamp"])], abs=1e-3)


def assert_withholds(hint, status):
    assert hint["pose_status"] == status
    assert hint["pose"]["header"]["frame_id"] == ""
    assert not any(hint["pose"]["pose"]["pose"]["position"].values())


@pytest.fixture
def drives(start_daemon, start_bridge, start_peer, sim_model, frames_source, flat, tmp_path):
    def start(*arguments):
        return start_daemon("--model", sim_model, "--source", frames_source, *arguments)
    drives = Drives(start, start_bridge, start_peer, flat, tmp_path)
    drives.restart_daemon()
    return drives


def added_keyframe(events):
    return events.next(lambda fields: fields.get("event") == "added")["keyframe"]


def listen(daemon, topic):
    messages = daemon.subscribe(topic, "status")
    messages.next()
    return messages


def test_map_poses_outlast_restarts(drives):
    drives.restart_bridge("--map", "Erdgeschoß")
    drives.restart_ros(ESTIMATE)
    drives.explore("map")
    sent = listen(drives.daemon, "hint")
    hint = drives.revisit()
    drives.assert_gives_pose(hint, "map", "Erdgeschoß")
    assert hint["pose"]["pose"]["covariance"] == pytest.approx(covariance(0.04))
    original = sent.next(lambda fields: fields["stamp"] == hint["header"]["stamp"])
    assert all(hint[name] == original[name] for name in ("run", "frame", "score", "shift"))
    assert all(hint["match_" + name] == (original["match"][name] or type(hint["match_" + name])())
               for name in ("run", "frame", "stamp", "room"))

    drives.restart_daemon()
    drives.restart_bridge()
    assert_withholds(drives.revisit(), POSE_OTHER_MAP)
    drives.restart_bridge("--map", "Erdgeschoß")
    drives.assert_gives_pose(drives.revisit(), "map", "Erdgeschoß")


@pytest.mark.parametrize("frame_id, restart", [("odom", "daemon"), ("odom", "bridge"),
                                               ("odom", "ros"), ("map", "daemon")])
def test_poses_in_no_named_map_are_withheld_after_a_restart(drives, frame_id, restart):
    kind = POSE if restart == "bridge" else ODOMETRY
    drives.restart_bridge()
    drives.restart_ros(kind)
    drives.explore(frame_id)
    drives.drive_back(frame_id)
    drives.assert_gives_pose(drives.revisit(frame_id), frame_id, "")
    {"daemon": drives.restart_daemon, "bridge": drives.restart_bridge,
     "ros": lambda: drives.restart_ros(kind)}[restart]()
    assert_withholds(drives.revisit(frame_id), POSE_EARLIER_RUN)


def test_a_hint_with_a_scale_is_a_loop_closure(drives):
    drives.restart_bridge()
    drives.restart_ros(ODOMETRY)
    closures = drives.robot.peer.subscribe("/roomd/loop_closure", LOOP_CLOSURE)
    sent = listen(drives.daemon, "hint")
    drives.explore("odom")
    drives.drive_back("odom")
    closure = closures.next()
    original = sent.next(lambda fields: fields.get("frame") == closure["frame"])
    assert closure["match_stamp"] == original["match"]["stamp"]
    assert planar(closure["relative"]) == pytest.approx(
        [original["relative"][name] for name in ("x", "y", "heading")])


def test_uncertain_poses_are_not_served(drives):
    drives.restart_bridge("--map", "flat")
    drives.restart_ros(ESTIMATE)
    drives.explore("map", variance=25)
    assert_withholds(drives.revisit(), POSE_NONE)


@pytest.mark.parametrize("last", ["bridge", "daemon", "name"])
def test_the_dock_gets_the_pose_that_amcl_latched_long_ago(drives, last):
    drives.restart_ros(ESTIMATE, latched=True)
    drives.robot.locate("map", 1, 2, 0.5, -600 * SECOND)
    if last == "name":
        drives.restart_bridge("--map-topic", "floor")
        status_when(drives.robot.diagnostics, "bridge", lambda status: "name" in status["message"])
        drives.robot.peer.advertise("/floor", STRING, latched=True)({"data": "flat"})
    else:
        drives.restart_bridge("--map", "flat")
    wait_until(lambda: readings(drives.daemon), "the pose")
    if last == "daemon":
        drives.restart_daemon()
        wait_until(lambda: readings(drives.daemon), "the pose again")
    events = listen(drives.daemon, "keyframe")
    drives.robot.connect(raw_image(drives.flat.pictures[0]))
    pose = added_keyframe(events)["pose"]
    assert [pose[name] for name in ("map", "x", "y", "heading")] == ["flat", 1, 2, 0.5]


def test_two_bridges_leave_each_others_poses_alone(drives, start_daemon, sim_model, start_bridge,
                                                   private_folders, tmp_path):
    sockets = {name: f"ipc://{private_folders}/{name}" for name in ("publish", "control", "input")}
    other = start_daemon("--model", sim_model, "--source", "sim:frames=100000", "--state",
                         tmp_path / "other", *(f for name, endpoint in sockets.items()
                                               for f in (f"--{name}", endpoint)))
    start_bridge("--namespace", "other", "--pose", "pose", "--map", "cellar", "--publish",
                 sockets["publish"])
    drives.restart_bridge("--map", "flat")
    drives.restart_ros(ESTIMATE)
    drives.explore("map")
    other.status_when(lambda status: status["readings"]["map"])
    other.ask("clear-places")
    drives.assert_gives_pose(drives.revisit(), "map", "flat")
    assert readings(other) == 0


def test_the_log_points_out_poses_that_were_left_behind(top, program, tmp_path):
    shutil.copy(top / "tests/stored/format-1-state/poses.sqlite", tmp_path)
    log = program("roomd-ros2")("--state", tmp_path, "--publish", "nonsense", status=1).stderr
    assert f"{tmp_path}/poses.sqlite" in log and "beside places.db" in log


def test_the_pose_comes_from_tf_and_the_map_from_a_topic(drives):
    drives.start_bridge("--image", "image", "--tf", "--odometry", "odom", "--map-topic", "floor")
    drives.restart_ros(None)
    robot, daemon, peer = drives.robot, drives.daemon, drives.robot.peer
    odometry, tf = peer.advertise("/odom", ODOMETRY), peer.advertise("/tf", TRANSFORMS)
    amcl = peer.advertise("/amcl_pose", ESTIMATE, latched=True)
    peer.advertise("/tf_static", TRANSFORMS, latched=True)(
        {"transforms": [transform(0, "base_footprint", "/base_link", 0.5, 0, 0)]})
    tell(daemon, lambda: odometry(pose_message(ODOMETRY, robot.stamp, "odom", 2, 0, 0)), "odometry")
    status_when(robot.diagnostics, "bridge", lambda status: "map's name" in status["message"])
    peer.advertise("/floor", STRING, latched=True)({"data": " first floor "})
    events = listen(daemon, "keyframe")

    def move(localiser_age=0):
        robot.stamp += 1000
        tf({"transforms": [
            transform(robot.stamp - localiser_age, "map", "odom", 10, 20, math.pi / 2),
            transform(robot.stamp, "odom", "base_footprint", 2, 0, math.pi / 4)]})

    tell(daemon, move)
    robot.connect(raw_image(drives.flat.pictures[0]))
    pose = added_keyframe(events)["pose"]
    assert pose["map"] == "first floor"
    assert [pose[name] for name in ("x", "y", "heading")] == pytest.approx(
        [10 - 0.5 / math.sqrt(2), 22 + 0.5 / math.sqrt(2), 3 * math.pi / 4], abs=1e-3)

    amcl(pose_message(ESTIMATE, robot.stamp, "map", 0, 0, 0, variance=25))
    tell(daemon, move, "uncertain")
    move(localiser_age=10 * SECOND)
    status_when(robot.diagnostics, "bridge", lambda status: "no recent" in status["message"])


def test_the_pose_is_latched_while_it_holds(drives):
    drives.start_bridge("--image", "image")
    drives.restart_ros(None)
    poses = drives.robot.peer.subscribe("/roomd/pose", ESTIMATE)
    sent = listen(drives.daemon, "pose")
    drives.robot.connect(DARK)
    drives.drive(range(20))
    pose = poses.next()
    original = sent.next(lambda fields: fields["stamp"] == pose["header"]["stamp"])
    assert pose["header"]["frame_id"] == "map"
    assert planar(pose["pose"]) == pytest.approx([original[n] for n in ("x", "y", "heading")])
    assert [pose["pose"]["covariance"][6 * row + column]
            for row in (0, 1, 5) for column in (0, 1, 5)] == original["covariance"]

    def late_subscriber_gets_an_old_pose():
        drives.drive([19] * bool(drives.daemon.process.poll() is None))
        late = drives.robot.peer.subscribe("/roomd/pose", ESTIMATE, latched=True)
        drives.robot.diagnostics.drain()
        drives.robot.diagnostics.next()
        return late.drain()

    wait_until(late_subscriber_gets_an_old_pose, "a latched pose")
    drives.daemon.stop()
    wait_until(lambda: not late_subscriber_gets_an_old_pose(), "the pose to be taken back")


def test_markers_show_each_room_on_the_route(drives, sim_rooms):
    drives.start_bridge()
    clear, *markers = drives.start_peer().subscribe("/roomd/markers", MARKERS,
                                                    latched=True).next()["markers"]
    assert clear["action"] == 3
    names = {marker["id"]: marker["text"] for marker in markers if marker["ns"] == "names"}
    assert sorted(names.values()) == sim_rooms
    dots = [(names[marker["id"]], (point["x"], point["y"]))
            for marker in markers for point in marker["points"]]
    nearest = [min(dots, key=lambda dot: math.dist(dot[1], drives.pose_at(number)[:2]))[0]
               for number in range(200)]
    assert np.mean([a == b for a, b in zip(nearest, drives.flat.room)]) > 0.9


@pytest.mark.parametrize("arguments", [(), ("--seed",)])
def test_a_localiser_with_no_pose_is_seeded_once_if_asked(drives, arguments):
    drives.restart_bridge(*arguments)
    drives.restart_ros(ESTIMATE)
    seeds = drives.robot.peer.subscribe("/initialpose", ESTIMATE)
    drives.robot.connect(DARK)
    drives.drive(range(150))
    if arguments:
        seed = seeds.next()
        assert planar(seed["pose"])[:2] == pytest.approx(
            drives.truth[nanoseconds(seed["header"]["stamp"])][:2], abs=0.5)
    assert not seeds.drain()


@pytest.mark.parametrize("parent, child, count", [
    ("odom", "base_link", 1), ("base_link", "laser", 1), ("map", "base_footprint", 0)])
def test_only_a_localiser_that_tf_would_show_is_seeded(drives, parent, child, count):
    drives.start_bridge("--image", "image", "--tf", "--seed")
    drives.restart_ros(None)
    robot = drives.robot
    seeds = robot.peer.subscribe("/initialpose", ESTIMATE)
    publish = robot.peer.advertise("/tf", TRANSFORMS)
    robot.connect(DARK)
    for number in range(150):
        publish({"transforms": [transform(robot.stamp, parent, child, *drives.pose_at(number))]})
        drives.drive([number])
    assert len(seeds.drain()) == count

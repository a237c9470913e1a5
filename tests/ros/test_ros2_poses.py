"""Hints through roomd-ros2, with the poses that it may give and without those that it may not."""
import math
import signal
import sqlite3
from contextlib import closing

import numpy as np
import pytest

from ros.robot import (ESTIMATE, ODOMETRY, PERIOD, POSE, POSE_EARLIER_RUN, POSE_KNOWN, POSE_NONE,
                       POSE_OTHER_MAP, RosRobot, nanoseconds, raw_image)
from support.daemon import wait_until

DARK = raw_image(np.zeros((240, 320), "u1"))


class Drives:
    """One drive with poses, then visits to its first stretch."""

    def __init__(self, start_daemon, start_bridge, start_peer, flat, folder):
        self.start_daemon, self.start_bridge = start_daemon, start_bridge
        self.start_peer, self.flat, self.folder = start_peer, flat, folder
        self.daemon = self.bridge = self.robot = None
        self.truth = {}
        self.visited = 0

    def restart_daemon(self):
        if self.daemon:
            self.daemon.stop()
        self.daemon = self.start_daemon("--fast", "--state", self.folder / "daemon")

    def restart_bridge(self, *arguments):
        if self.bridge:
            self.bridge.stop(signal.SIGKILL)
        self.bridge = self.start_bridge("--image", "image", "--pose", "pose", "--state",
                                        self.folder, *arguments)

    def restart_ros(self, pose_kind):
        earlier = self.robot
        if earlier:
            earlier.peer.close()
        self.robot = RosRobot(self.start_peer(), pose_kind=pose_kind)
        self.robot.stamp = earlier.stamp if earlier else self.robot.stamp

    def explore(self, frame_id):
        """Poses fall between the images, on a line of 0.1 m a frame."""
        self.robot.connect(DARK)
        self.robot.locate(frame_id, -0.05, 3, 1, PERIOD // 2)
        for number, picture in enumerate(self.flat.pictures):
            self.robot.show(raw_image(picture))
            self.robot.locate(frame_id, number / 10 + 0.05, 3, 1, PERIOD // 2)
            self.truth[self.robot.stamp] = number / 10

    def revisit(self):
        self.robot.connect(DARK)
        since = self.robot.stamp
        for picture in self.flat.pictures[self.visited:self.visited + 15]:
            self.robot.show(raw_image(picture))
        self.visited += 15
        return self.robot.hints.next(lambda hint: nanoseconds(hint["header"]["stamp"]) > since)

    def assert_gives_pose(self, frame_id, map_name):
        hint = self.revisit()
        assert (hint["pose_status"], hint["map_name"]) == (POSE_KNOWN, map_name)
        assert hint["pose"]["header"] == {"stamp": hint["match_stamp"], "frame_id": frame_id}
        pose = hint["pose"]["pose"]["pose"]
        assert pose["position"] == pytest.approx(
            {"x": self.truth[nanoseconds(hint["match_stamp"])], "y": 3, "z": 0}, abs=1e-6)
        assert pose["orientation"]["z"] == pytest.approx(math.sin(0.5))
        return hint

    def assert_withholds(self, status):
        hint = self.revisit()
        assert hint["pose_status"] == status
        assert hint["pose"]["header"]["frame_id"] == ""
        assert not any(hint["pose"]["pose"]["pose"]["position"].values())

    def stored(self):
        with closing(sqlite3.connect(self.folder / "poses.sqlite")) as database:
            return database.execute("SELECT count(*) FROM poses").fetchone()[0]


@pytest.fixture
def drives(start_daemon, start_bridge, start_peer, sim_model, frames_source, flat, tmp_path):
    def start(*arguments):
        return start_daemon("--model", sim_model, "--source", frames_source, *arguments)
    drives = Drives(start, start_bridge, start_peer, flat, tmp_path)
    drives.restart_daemon()
    return drives


def test_map_poses_outlast_restarts_but_not_the_map(drives):
    drives.restart_bridge("--map", "Erdgeschoß")
    drives.restart_ros(ESTIMATE)
    drives.explore("map")
    sent = drives.daemon.subscribe("hint", "status")
    sent.next()
    hint = drives.assert_gives_pose("map", "Erdgeschoß")
    assert hint["pose"]["pose"]["covariance"] == list(range(36))
    original = sent.next(lambda fields: fields["stamp"] == hint["header"]["stamp"])
    assert all(hint[name] == original[name] for name in ("run", "frame", "score", "shift"))
    assert all(hint["match_" + name] == (value or type(hint["match_" + name])())
               for name, value in original["match"].items())

    drives.restart_daemon()
    drives.restart_bridge("--map", "cellar")
    drives.assert_withholds(POSE_OTHER_MAP)
    drives.restart_bridge("--map", "Erdgeschoß")
    drives.assert_gives_pose("map", "Erdgeschoß")

    assert drives.stored() > 0
    drives.daemon.ask("clear-places")
    wait_until(lambda: drives.stored() == 0, "the poses to follow their keyframes")


@pytest.mark.parametrize("restart", ["daemon", "bridge", "ros"])
def test_odometry_is_withheld_after_a_restart(drives, restart):
    kind = POSE if restart == "bridge" else ODOMETRY
    drives.restart_bridge("--map", "flat")
    drives.restart_ros(kind)
    drives.explore("odom")
    drives.assert_gives_pose("odom", "")
    {"daemon": drives.restart_daemon, "bridge": lambda: drives.restart_bridge("--map", "flat"),
     "ros": lambda: drives.restart_ros(kind)}[restart]()
    drives.assert_withholds(POSE_EARLIER_RUN)


def test_hints_need_no_poses(drives):
    drives.bridge = drives.start_bridge("--image", "image")
    drives.restart_ros(POSE)
    drives.explore("map")
    drives.assert_withholds(POSE_NONE)


def test_poses_leave_with_evicted_keyframes(drives, tmp_path):
    config = tmp_path / "roomd.conf"
    config.write_text("[hints]\nmax_keyframes = 10\n")
    drives.daemon.stop()
    daemon = drives.start_daemon("--fast", "--config", config)
    events = daemon.subscribe("keyframe")
    drives.restart_bridge()
    drives.restart_ros(ODOMETRY)
    drives.explore("odom")
    events.next(lambda fields: fields["event"] == "removed")
    wait_until(lambda: drives.stored() == daemon.ask("status")["keyframes"] == 10, "10 poses")

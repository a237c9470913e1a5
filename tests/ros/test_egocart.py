"""A robot in a supermarket that it has mapped: lost, and beside a localiser."""
import math
import statistics

import numpy as np
import pytest

from ros.robot import (COMPRESSED, ESTIMATE, PERIOD, POSE_KNOWN, SECOND, RosRobot, encoded,
                       nanoseconds, planar)
from support.striped_tours import frames_of

DARK = encoded(np.zeros((144, 256), "u1"), "jpeg")


def read_tour(path):
    return [({"format": "jpeg", "data": row["path"].read_bytes()},
             [float(row[name]) for name in ("x", "y", "heading")]) for row in frames_of(path)]


@pytest.fixture(scope="module")
def model(roomctl, data, tmp_path_factory):
    path = tmp_path_factory.mktemp("store") / "store.model"
    roomctl("train", data / "egocart/tour4.csv", "-o", path)
    return path


@pytest.fixture
def robot(start_peer):
    return RosRobot(start_peer(), COMPRESSED, ESTIMATE)


@pytest.fixture
def switch_on(model, robot, start_daemon, start_bridge, frames_source, tmp_path):
    def start(*arguments):
        daemon = start_daemon("--model", model, "--source", frames_source, "--fast", "--state",
                              tmp_path)
        bridge = start_bridge("--image", "image", "--pose", "pose", *arguments)
        robot.connect(DARK)
        return daemon, bridge
    return start


def test_hinted_poses_are_within_two_metres(data, robot, switch_on):
    daemon, bridge = switch_on("--map", "store")
    for image, pose in read_tour(data / "egocart/tour4.csv"):
        robot.locate("map", *pose, PERIOD)
        robot.show(image)
    assert daemon.stop() == bridge.stop() == 0

    robot.stamp += 86400 * SECOND
    daemon, bridge = switch_on("--map", "store")
    robot.hints.drain()
    sent, truth = daemon.subscribe("hint", "status", rcvhwm=0), {}
    sent.next()
    for image, pose in read_tour(data / "egocart/tour6.csv"):
        robot.show(image)
        truth[robot.stamp] = pose[:2]
    daemon.stop()
    hints = [robot.hints.next() for fields in sent.until_stopping() if fields["topic"] == "hint"]

    errors = [math.dist(truth[nanoseconds(hint["header"]["stamp"])],
                        planar(hint["pose"]["pose"])[:2])
              for hint in hints if hint["pose_status"] == POSE_KNOWN]
    near = sum(error <= 2 for error in errors)
    print(f"\n{len(truth)} frames, {len(hints)} hints, {len(errors)} with a pose, {near} within "
          f"2 m; median {statistics.median(errors):.2f} m, worst {max(errors):.2f} m")
    assert len(errors) > len(truth) / 2
    assert near >= 0.99 * len(errors)


@pytest.mark.parametrize("tour", [0, 1])
def test_a_localiser_that_is_right_is_never_seeded(data, robot, switch_on, tour):
    seeds = robot.peer.subscribe("/initialpose", ESTIMATE)
    poses = robot.peer.subscribe("/roomd/pose", ESTIMATE)
    switch_on("--seed")
    frames = read_tour(data / f"egocart/tour{tour}.csv")
    for image, pose in frames:
        robot.locate("map", *pose, PERIOD)
        robot.show(image)
    assert len(poses.drain()) > len(frames) / 2
    assert seeds.drain() == []


def test_a_localiser_that_goes_wrong_is_put_right(data, robot, switch_on):
    """Every 200 frames it jumps by 10 m, and stays that far off until it is seeded. In
    between it is right, and must be left alone."""
    seeds = robot.peer.subscribe("/initialpose", ESTIMATE)
    switch_on("--seed")
    wrong_since, truth, delays, errors = None, {}, [], []
    for number, (image, (x, y, heading)) in enumerate(read_tour(data / "egocart/tour6.csv")):
        if number % 200 == 100 and not wrong_since:
            wrong_since = robot.stamp
        robot.locate("map", x + 10 * bool(wrong_since), y, heading, PERIOD)
        robot.show(image)
        truth[robot.stamp] = x, y
        for seed in seeds.drain():
            stamp = nanoseconds(seed["header"]["stamp"])
            assert wrong_since and stamp > wrong_since
            delays.append((stamp - wrong_since) / SECOND)
            errors.append(math.dist(truth[stamp], planar(seed["pose"])[:2]))
            wrong_since = None
    print(f"\n{len(delays)} seeds, after a median of {statistics.median(delays):.1f} s and at most "
          f"{max(delays):.1f} s; worst error {max(errors):.2f} m")
    assert len(delays) >= 8 and max(errors) < 2

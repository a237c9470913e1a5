"""A robot that mapped a supermarket is switched on again, lost, and told where it is."""
import math
import statistics

import numpy as np

from ros.robot import COMPRESSED, ESTIMATE, POSE_KNOWN, SECOND, RosRobot, encoded, nanoseconds
from support.striped_tours import frames_of, write_rows


def read_tour(path):
    return [({"format": "jpeg", "data": row["path"].read_bytes()},
             [float(row[name]) for name in ("x", "y", "heading")]) for row in frames_of(path)]


def test_hinted_poses_are_within_two_metres(roomctl, data, start_daemon, start_bridge, start_peer,
                                            frames_source, tmp_path):
    model, store = tmp_path / "store.model", data / "egocart"
    rows = frames_of(store / "tour4.csv")[::10]
    roomctl("train", write_rows(tmp_path / "tenth.csv", rows), "-o", model)
    robot = RosRobot(start_peer(), COMPRESSED, ESTIMATE)

    def switch_on():
        daemon = start_daemon("--model", model, "--source", frames_source, "--fast", "--state",
                              tmp_path)
        bridge = start_bridge("--image", "image", "--pose", "pose", "--map", "store")
        robot.connect(encoded(np.zeros((144, 256), "u1"), "jpeg"))
        return daemon, bridge

    daemon, bridge = switch_on()
    for image, pose in read_tour(store / "tour4.csv"):
        robot.show(image)
        robot.locate("map", *pose)
    assert daemon.stop() == bridge.stop() == 0

    robot.stamp += 86400 * SECOND
    daemon, bridge = switch_on()
    robot.hints.drain()
    sent, truth = daemon.subscribe("hint", "status", rcvhwm=0), {}
    sent.next()
    for image, pose in read_tour(store / "tour6.csv"):
        robot.show(image)
        truth[robot.stamp] = pose[:2]
    daemon.stop()
    hints = [robot.hints.next() for fields in sent.until_stopping() if fields["topic"] == "hint"]

    errors = []
    for hint in hints:
        position = hint["pose"]["pose"]["pose"]["position"]
        assert (hint["pose_status"] == POSE_KNOWN) == (hint["match_run"] != hint["run"])
        if hint["pose_status"] == POSE_KNOWN:
            errors.append(math.dist(truth[nanoseconds(hint["header"]["stamp"])],
                                    (position["x"], position["y"])))
    near = sum(error <= 2 for error in errors)
    print(f"\n{len(truth)} frames, {len(hints)} hints, {len(errors)} with a pose, {near} within "
          f"2 m; median {statistics.median(errors):.2f} m, worst {max(errors):.2f} m")
    assert len(errors) > len(truth) / 2
    assert near >= 0.99 * len(errors)

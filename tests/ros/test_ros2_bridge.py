"""roomd-ros2 between a real daemon and Fast DDS: labels and health out, images in."""
import signal

import numpy as np
import pytest

from ros.robot import (CLASSIFICATION, COMPRESSED, DIAGNOSTICS, ERROR, IMAGE, OK, STALE, STRING,
                       WARN, RosRobot, encoded, nanoseconds, raw_image, room_becomes, status_when,
                       values)
from support.drives import KITCHEN, steady_kitchen


def daemon_becomes(diagnostics, level):
    return status_when(diagnostics, "daemon", lambda status: status["level"] == level)


def test_labels_carry_the_daemons_stamps_and_scores(start_daemon, sim_model, start_bridge,
                                                    start_peer):
    daemon = start_daemon("--model", sim_model, "--source", "sim:frames=100000", "--fps", 50)
    sent = daemon.subscribe("room", rcvhwm=0)
    sent.next()
    start_bridge("--frame-id", "head")
    labels = start_peer().subscribe("/roomd/classification", CLASSIFICATION)
    for _ in range(20):
        label = labels.next(lambda message: message["results"])
        original = sent.next(lambda fields: fields["stamp"] == label["header"]["stamp"])
        assert label["header"]["frame_id"] == "head"
        assert label["results"][0]["class_id"] == original["room"]
        assert {each["class_id"]: each["score"] for each in label["results"]} == original["scores"]
        scores = [each["score"] for each in label["results"]]
        assert scores == sorted(scores, reverse=True)


def test_room_and_health_follow_the_daemon(start_daemon, sim_model, start_bridge, start_peer):
    start_bridge()
    peer = start_peer()
    rooms = peer.subscribe("/roomd/room", STRING, latched=True)
    diagnostics = peer.subscribe("/diagnostics", DIAGNOSTICS)
    assert rooms.next()["data"] == ""
    assert "not running" in daemon_becomes(diagnostics, STALE)["message"]

    for end in (signal.SIGTERM, signal.SIGKILL, signal.SIGSTOP):
        daemon = start_daemon(*steady_kitchen(sim_model))
        room_becomes(rooms, "kitchen")
        assert values(daemon_becomes(diagnostics, OK))["run"] == daemon.ask("status")["run"]
        daemon.process.send_signal(end)
        room_becomes(rooms, "")
        daemon_becomes(diagnostics, STALE)
        if end == signal.SIGTERM:
            daemon.process.wait()
        daemon.stop(signal.SIGKILL)

    start_daemon("--source", KITCHEN)
    assert "model" in daemon_becomes(diagnostics, ERROR)["message"]


def test_room_is_latched_across_restarts_of_ros(start_daemon, sim_model, start_bridge, start_peer):
    start_daemon(*steady_kitchen(sim_model))
    bridge, first = start_bridge(), start_peer()
    room_becomes(first.subscribe("/roomd/room", STRING, latched=True), "kitchen")
    first.close()

    rooms = start_peer().subscribe("/roomd/room", STRING, latched=True)
    assert rooms.next()["data"] == "kitchen"
    for end in (signal.SIGTERM, signal.SIGHUP):
        assert bridge.stop(end) == 0
        room_becomes(rooms, "")
        bridge = start_bridge()
        room_becomes(rooms, "kitchen")


def test_domains_and_namespaces_keep_robots_apart(start_bridge, start_peer):
    start_bridge("--namespace", "fleet/one", "--image", "eye", ROS_DOMAIN_ID="7",
                 ROS_NAMESPACE="overridden")
    start_bridge(ROS_NAMESPACE="/two", ROS_LOCALHOST_ONLY="1")
    peers = {"fleet/one": start_peer(7), "two": start_peer(0)}
    for namespace, peer in peers.items():
        peer.subscribe(f"/{namespace}/roomd/room", STRING, latched=True).next()
        daemon, bridge = peer.subscribe("/diagnostics", DIAGNOSTICS).next()["status"]
        assert daemon["name"] == f"{namespace}/roomd: daemon"
        assert bridge["message"] in ("ok", f"nothing publishes /{namespace}/eye")
    for namespace, peer in peers.items():
        assert set(peer.endpoints) == {"rt/diagnostics", "ros_discovery_info"} | {
            f"rt/{namespace}/roomd/{name}" for name in (
                "room", "classification", "hint", "loop_closure", "pose", "map", "markers")}


@pytest.mark.parametrize("arguments, domain, status, cause", [
    ((), "seven", 1, "ROS_DOMAIN_ID"), ((), "233", 1, "ROS_DOMAIN_ID"),
    (("--namespace", "my-robot"), "0", 1, "my-robot"), (("--image", "a//b"), "0", 1, "a//b"),
    (("--publish", "nonsense"), "0", 1, "nonsense"), (("--seed",), "0", 2, "--pose"),
    (("--map", "a\tb\a"), "0", 1, "map")])
def test_bad_settings_are_named(program, monkeypatch, arguments, domain, status, cause):
    monkeypatch.setenv("ROS_DOMAIN_ID", domain)
    assert cause in program("roomd-ros2")(*arguments, status=status).stderr


def every_raw_form(pixels):
    yield raw_image(pixels)
    yield raw_image(np.pad(pixels, ((0, 0), (0, 13))), width=320)
    yield raw_image(np.dstack([pixels] * 3), "bgr8")
    yield raw_image((pixels.astype("u2") << 8).astype(">u2"), "mono16", is_bigendian=1)
    yield raw_image(np.dstack([pixels.repeat(4, 0).repeat(4, 1)] * 3), "rgb8")


@pytest.mark.parametrize("kind, reliable", [(IMAGE, True), (COMPRESSED, True), (COMPRESSED, False)])
def test_images_are_labelled_under_their_exact_stamps(start_daemon, sim_model, start_bridge,
                                                      start_peer, frames_source, flat, kind,
                                                      reliable):
    def forms(pixels):
        if kind == IMAGE:
            return list(every_raw_form(pixels))
        return [encoded(pixels, "jpeg"), encoded(pixels, "png")]

    daemon = start_daemon("--model", sim_model, "--source", frames_source, "--fast")
    start_bridge("--image", "/image")
    robot = RosRobot(start_peer(), kind, reliable=reliable)
    assert robot.connect(forms(np.zeros_like(flat.pictures[0]))[0])["results"] == []
    labels = daemon.subscribe("room", "status")
    labels.next()
    for image in forms(flat.pictures[0]):
        label = robot.show(image)
        assert label["header"]["frame_id"] == "eye"
        original = labels.next(lambda fields: nanoseconds(fields["stamp"]) == robot.stamp)
        assert original["raw"] == flat.room[0]


def test_images_flow_again_after_any_restart(start_daemon, sim_model, start_bridge, start_peer,
                                             frames_source, flat):
    image = encoded(flat.pictures[0], "jpeg")
    daemon = start_daemon("--model", sim_model, "--source", frames_source)
    bridge = start_bridge("--image", "image")
    robot = RosRobot(start_peer(), COMPRESSED)
    robot.connect(image)

    daemon.stop(signal.SIGKILL)
    robot.send_until(image, "takes no frames")
    start_daemon("--model", sim_model, "--source", frames_source + "-moved")
    robot.connect(image)

    bridge.stop(signal.SIGKILL)
    start_bridge("--image", "image")
    robot.connect(image)

    robot.peer.close()
    RosRobot(start_peer(), IMAGE, reliable=False).connect(raw_image(flat.pictures[0][::2, ::2]))


def test_diagnostics_say_why_no_images_arrive(start_daemon, sim_model, start_bridge, start_peer,
                                              frames_source, flat):
    def complains(part, words):
        return status_when(robot.diagnostics, part, lambda status: words in status["message"])

    daemon = start_daemon("--model", sim_model, "--source", KITCHEN)
    start_bridge("--image", "image", "--pose", "chatter")
    robot = RosRobot(start_peer())
    robot.peer.advertise("/chatter", STRING)
    assert complains("bridge", "/chatter has the wrong type")["level"] == WARN
    daemon_becomes(robot.diagnostics, OK)
    robot.send_until(raw_image(flat.pictures[0]), "zmq:ipc://")

    daemon.stop()
    start_daemon("--model", sim_model, "--source", frames_source)
    robot.connect(raw_image(flat.pictures[0]))
    robot.send_until(raw_image(flat.pictures[0][::4, ::4], "32FC1"), "32FC1")


def test_depth_images_are_refused_by_their_topic(start_daemon, sim_model, start_bridge, start_peer,
                                                 frames_source, flat):
    start_daemon("--model", sim_model, "--source", frames_source)
    start_bridge("--image", "camera/depth/image_rect_raw")
    robot = RosRobot(start_peer())
    robot.publish_image = robot.peer.advertise("/camera/depth/image_rect_raw", IMAGE)
    robot.send_until(raw_image(flat.pictures[0].astype("u2"), "16UC1"), "has depth images")
    assert not robot.labels.drain()

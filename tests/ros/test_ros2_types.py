"""The bridge's message definitions are those of ROS 2, and those of its interface package."""
import pytest
from catkin_pkg.package import parse_package
from rosidl_adapter.parser import parse_message_file

from ros import robot
from ros.peer.ros2_types import TYPES, dds_name, type_hash
from support.daemon import wait_until

# As ROS 2 Jazzy computes them.
PUBLISHED_HASHES = {
    robot.STRING: "df668c740482bbd48fb39d76a70dfd4bd59db1288021743503259e948f6b1a18",
    robot.CLASSIFICATION: "f74db28d0eaef3afb78f48bf2161cd709a1383a0309d3454383b25be11345143",
    robot.DIAGNOSTICS: "5a8a36efb05fb25070fa0fb3810290c0e6cd4862b54a8fb975a1ee8dc55a333e",
    robot.IMAGE: "d31d41a9a4c4bc8eae9be757b0beed306564f7526c88ea6a4588fb9582527d47",
    robot.COMPRESSED: "15640771531571185e2efc8a100baf923961a4d15d5569652e6cb6691e8e371a",
    robot.ODOMETRY: "3cc97dc7fb7502f8714462c526d369e35b603cfc34d946e3f2eda2766dfec6e0",
    robot.POSE: "10f3786d7d40fd2b54367835614bff85d4ad3b5dab62bf8bca0cc232d73b4cd8",
    robot.ESTIMATE: "26432f9803e43727d3c8f668d1fdb3c630f548af631e2f4e31382371bfea3b6e",
    robot.TRANSFORMS: "e369d0f05a23ae52508854b66f6aa0437f3449d652e8cbf22d5abe85d020f087",
    robot.CLOCK: "692f7a66e93a3c83e71765d033b60349ba68023a8c689a79e48078bcb5c58564",
    robot.MARKERS: "86cb8800b6fb05b5eff1abd7a56f62a5641d3ae9a1c29e78e67e704f1d067dcf",
}


@pytest.mark.parametrize("kind", PUBLISHED_HASHES)
def test_standard_messages_have_the_fields_of_ros2(kind):
    assert type_hash(kind) == "RIHS01_" + PUBLISHED_HASHES[kind]


@pytest.mark.parametrize("kind", [robot.HINT, robot.LOOP_CLOSURE])
def test_the_interface_package_defines_what_is_sent(top, kind):
    folder = top / "clients/ros2/roomd_msgs"
    hint = parse_message_file("roomd_msgs", top / f"clients/ros2/{kind}.msg")
    assert [(field.name, str(field.type)) for field in hint.fields] == [
        (field.name, field.type.replace("/msg", "").replace("double", "float64"))
        for field in TYPES[kind]]
    assert all(getattr(robot, constant.name) == constant.value for constant in hint.constants)
    assert {field.type.pkg_name for field in hint.fields} - {None} == {
        dependency.name for dependency in parse_package(str(folder)).build_depends}


@pytest.mark.parametrize("image, pose", [(robot.IMAGE, robot.ODOMETRY), (robot.IMAGE, robot.POSE),
                                         (robot.COMPRESSED, robot.ESTIMATE)])
def test_every_endpoint_announces_its_type_and_hash(start_bridge, start_peer, image, pose):
    start_bridge("--image", "image", "--pose", "pose", "--tf", "--use-sim-time", "--seed")
    peer = start_peer()
    peer.advertise("/image", image)
    peer.advertise("/pose", pose)
    peer.advertise("/tf", robot.TRANSFORMS)
    peer.advertise("/clock", robot.CLOCK)
    kinds = {"rt/roomd/room": robot.STRING, "rt/roomd/classification": robot.CLASSIFICATION,
             "rt/roomd/hint": robot.HINT, "rt/diagnostics": robot.DIAGNOSTICS,
             "rt/image": image, "rt/pose": pose, "rt/tf": robot.TRANSFORMS,
             "rt/clock": robot.CLOCK, "rt/roomd/loop_closure": robot.LOOP_CLOSURE,
             "rt/roomd/pose": robot.ESTIMATE, "rt/initialpose": robot.ESTIMATE,
             "rt/roomd/map": robot.STRING, "rt/roomd/markers": robot.MARKERS}
    expected = {topic: (dds_name(kind), f"typehash={type_hash(kind)};")
                for topic, kind in kinds.items()}
    expected["ros_discovery_info"] = (dds_name(robot.GRAPH), robot.GRAPH_HASH)
    wait_until(lambda: peer.endpoints == expected, "the bridge's endpoints")

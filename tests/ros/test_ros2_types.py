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
}


@pytest.mark.parametrize("kind", PUBLISHED_HASHES)
def test_standard_messages_have_the_fields_of_ros2(kind):
    assert type_hash(kind) == "RIHS01_" + PUBLISHED_HASHES[kind]


def test_the_interface_package_defines_the_hint_that_is_sent(top):
    folder = top / "clients/ros2/roomd_msgs"
    hint = parse_message_file("roomd_msgs", folder / "msg/Hint.msg")
    assert [(field.name, str(field.type)) for field in hint.fields] == [
        (field.name, field.type.replace("/msg", "").replace("double", "float64"))
        for field in TYPES[robot.HINT]]
    assert all(getattr(robot, constant.name) == constant.value for constant in hint.constants)
    assert {field.type.pkg_name for field in hint.fields} - {None} == {
        dependency.name for dependency in parse_package(str(folder)).build_depends}


@pytest.mark.parametrize("image, pose", [(robot.IMAGE, robot.ODOMETRY), (robot.IMAGE, robot.POSE),
                                         (robot.COMPRESSED, robot.ESTIMATE)])
def test_every_endpoint_announces_its_type_and_hash(start_bridge, start_peer, image, pose):
    start_bridge("--image", "image", "--pose", "pose")
    peer = start_peer()
    peer.advertise("/image", image)
    peer.advertise("/pose", pose)
    kinds = {"rt/roomd/room": robot.STRING, "rt/roomd/classification": robot.CLASSIFICATION,
             "rt/roomd/hint": robot.HINT, "rt/diagnostics": robot.DIAGNOSTICS,
             "rt/image": image, "rt/pose": pose}
    expected = {topic: (dds_name(kind), f"typehash={type_hash(kind)};")
                for topic, kind in kinds.items()}
    wait_until(lambda: peer.endpoints == expected, "the bridge's endpoints")

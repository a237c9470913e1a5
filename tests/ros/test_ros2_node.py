"""roomd-ros2 as a ROS 2 node: in the graph, and under --ros-args."""
import io
import struct

import pytest

from ros.robot import (CLOCK, DIAGNOSTICS, GRAPH, GRAPH_HASH, IMAGE, SECOND, header, nanoseconds,
                       status_when)
from support.daemon import wait_until


def read_nodes(message, gid_size):
    """(namespace, name, readers, writers) of each node, as a release with such Gids reads them."""
    cdr = io.BytesIO(bytes(message["cdr"]))

    def sequence(read_item):
        cdr.read(-cdr.tell() % 4)
        return [read_item() for _ in range(struct.unpack("<I", cdr.read(4))[0])]

    def text():
        return b"".join(sequence(lambda: cdr.read(1)))[:-1].decode()

    def endpoints():
        gids = sequence(lambda: cdr.read(gid_size))
        assert all(gid[:12] == participant[:12] and not any(gid[16:]) for gid in gids)
        return len(set(gids))

    participant = cdr.read(gid_size)
    return sequence(lambda: (text(), text(), endpoints(), endpoints()))


def test_each_release_finds_the_node_and_its_topics(start_bridge, start_peer):
    start_bridge("--image", "/eye", "--ros-args", "-r", "__node:=rooms", "-r", "__ns:=/cart")
    jazzy = start_peer()
    graph = jazzy.subscribe("ros_discovery_info", GRAPH, latched=True, user_data=GRAPH_HASH)
    graph.next(lambda message: read_nodes(message, 16) == [("/cart", "rooms", 0, 8)])
    jazzy.advertise("/eye", IMAGE)
    graph.next(lambda message: read_nodes(message, 16) == [("/cart", "rooms", 1, 8)])
    jazzy.close()
    start_peer().subscribe("ros_discovery_info", GRAPH, latched=True).next(
        lambda message: not any(message["cdr"][16:24]) and
        read_nodes(message, 24) == [("/cart", "rooms", 1, 8)])


FILE = """\
/**:
  ros__parameters: {image: everyones, unknown: [1, 2], version: 2, use_sim_time: false}
other:
  ros__parameters: {image: others}
---
fleet:
  "*":
    rooms:
      ros__parameters:
        image: 'mine'   # quoted
"""
IN_FLEET = "-r __ns:=/fleet/one -r __node:=rooms"


@pytest.mark.parametrize("arguments, topic", [
    ("--ros-args -p image:=eye", "/eye"),
    ("--ros-args -r image:=/eye -r image:=/second", "/eye"),
    ("--ros-args -r __ns:=/a -r other:eye:=wrong -r roomd:eye:=~/eye -- --image eye",
     "/a/roomd/eye"),
    ("--image a --ros-args --log-level info --disable-rosout-logs -r rostopic:///a:=b", "/b"),
    ("--ros-args --params-file FILE", "/everyones"),
    (f"--ros-args --params-file FILE {IN_FLEET}", "/fleet/one/mine"),
    (f"--ros-args {IN_FLEET} --params-file FILE -- --ros-args -p rooms:image:='last'",
     "/fleet/one/last")])
def test_arguments_choose_the_topic(start_bridge, start_peer, tmp_path, arguments, topic):
    (tmp_path / "file").write_bytes(b"\xef\xbb\xbf" + FILE.replace("\n", "\r\n").encode())
    start_bridge(*arguments.replace("FILE", str(tmp_path / "file")).split())
    status_when(start_peer().subscribe("/diagnostics", DIAGNOSTICS), "bridge",
                lambda status: status["message"] == f"nothing publishes {topic}")


def test_outputs_are_remapped(start_bridge, start_peer):
    start_bridge("--ros-args", "-r", "roomd/room:=where", "-r", "/diagnostics:=health")
    peer = start_peer()
    wait_until(lambda: {"rt/where", "rt/health"} <= set(peer.endpoints), "the new names")
    assert "rt/roomd/room" not in peer.endpoints


@pytest.mark.parametrize("arguments, text, cause", [
    ("--image eye", "", "--image"), ("-r", "", "needs a value"), ("-r eye", "", "NAME:=VALUE"),
    ("-r __node:=a/b", "", "a/b"), ("-r a:=1b", "", "1b"), ("-p tf:=perhaps", "", "perhaps"),
    ("-p image:=[a,b]", "", "one value"), ("--params-file nowhere", "", "nowhere"),
    ("--params-file file", "roomd:\n  image: eye\n", "file: line 2"),
    ("--params-file file", "roomd: [\n", "file: line 2"),
    ("--params-file file", "roomd:\n  ros__parameters:\n    map: K\xfcche\n", "file: line 3"),
    ("--params-file file", "{}\n---\nroomd: 1\n", "file: line 3"),
    ("--params-file file", "&a {b: *a}", "aliases")])
def test_bad_arguments_are_named(program, tmp_path, arguments, text, cause):
    (tmp_path / "file").write_text(text, "latin-1")
    result = program("roomd-ros2")("--ros-args", *arguments.split(), status=None, cwd=tmp_path,
                                   timeout=60)
    assert result.returncode in (1, 2) and cause in result.stderr


def test_simulated_time_stamps_the_diagnostics(start_bridge, start_peer):
    start_bridge("--ros-args", "-p", "use_sim_time:=True")
    peer = start_peer()
    diagnostics = peer.subscribe("/diagnostics", DIAGNOSTICS)
    status_when(diagnostics, "bridge", lambda status: "/clock" in status["message"])
    peer.advertise("/clock", CLOCK, latched=True)({"clock": header(12 * SECOND, "")["stamp"]})
    diagnostics.next(lambda message: nanoseconds(message["header"]["stamp"]) == 12 * SECOND)

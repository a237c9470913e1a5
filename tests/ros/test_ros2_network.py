"""Who hears roomd-ros2, on a robot whose network comes and goes."""
import os
import queue
import socket
import subprocess
from contextlib import ExitStack
from pathlib import Path

import numpy as np
import pytest

from ros.network import ADDRESS, OTHER_ADDRESS, OUTSIDE, ip
from ros.peer.fastdds import HUMBLE_LOCALHOST, JAZZY_LOCALHOST, SUBNET
from ros.robot import (DIAGNOSTICS, ERROR, STRING, WARN, RosRobot, raw_image, room_becomes,
                       status_when, values)
from support.daemon import PATIENCE, wait_until
from support.drives import steady_kitchen

RANGE = "ROS_AUTOMATIC_DISCOVERY_RANGE"
CONFINED = [{RANGE: "LOCALHOST"}, {"ROS_LOCALHOST_ONLY": "1", "ROS_STATIC_PEERS": OUTSIDE}]


def has_joined():
    """Whether the first participant's port is open."""
    return f":{7410:04X} " in Path("/proc/net/udp").read_text()


def is_the_kernels(packet):
    """Its answer to a call at a closed port, or its notice that an earlier test left a group."""
    protocol, igmp_leave = packet[9], 3
    return protocol == socket.IPPROTO_ICMP or (protocol == socket.IPPROTO_IGMP and
                                               packet[32] == igmp_leave)


def hears(peer, **options):
    return peer.subscribe("/roomd/room", STRING, latched=True).next(**options)


@pytest.mark.parametrize("variables", [{}, *CONFINED])
@pytest.mark.parametrize("discovery", [SUBNET, JAZZY_LOCALHOST, HUMBLE_LOCALHOST])
def test_nodes_on_this_machine_hear_it(start_bridge, start_peer, variables, discovery):
    start_bridge(**variables)
    hears(start_peer(discovery=discovery))


@pytest.mark.parametrize("variables, discovery", [
    ({}, SUBNET), ({"ROS_STATIC_PEERS": f"localhost;{OUTSIDE}"}, JAZZY_LOCALHOST),
    ({RANGE: "LOCALHOST", "ROS_STATIC_PEERS": OUTSIDE}, JAZZY_LOCALHOST)])
def test_other_machines_hear_it(network, start_bridge, start_peer, variables, discovery):
    with network.outside():
        peer = start_peer(discovery=discovery)
    with network.capture() as packets:
        start_bridge(**variables)
        hears(peer)
    assert packets


@pytest.mark.parametrize("variables", [*CONFINED, {RANGE: "OFF"}])
def test_on_localhost_it_sends_nothing_outside_even_when_called(network, start_bridge, start_peer,
                                                                variables):
    with network.capture() as packets:
        bridge = start_bridge(**variables)
        wait_until(has_joined, "the bridge to join")
        with network.outside():
            caller = start_peer(discovery=(ADDRESS, None))
        with pytest.raises(queue.Empty):
            hears(caller, timeout=2)
        assert bridge.stop() == 0
    assert [packet for packet in packets if not is_the_kernels(packet)] == []


def test_on_localhost_nothing_follows_a_lost_address_to_another_machine(network, start_bridge):
    """Not even in the second before the bridge reads the addresses again."""
    second, port = "192.0.2.8", 7501
    ip(f"address add {second}/32 dev wifi")
    with network.outside():
        ip(f"address add {second}/32 dev site")
    with network.capture() as packets, socket.socket(type=socket.SOCK_DGRAM) as node:
        node.bind(("0.0.0.0", port))
        node.settimeout(PATIENCE)
        bridge = start_bridge(**{RANGE: "LOCALHOST"}, CYCLONEDDS_URI=(
            f'<General><Interfaces><NetworkInterface address="{ADDRESS}"/></Interfaces></General>'
            "<Discovery><SPDPInterval>20ms</SPDPInterval>"
            f'<Peers><Peer address="{second}:{port}"/></Peers></Discovery>'))
        node.recv(1)
        ip(f"address delete {second}/32 dev wifi")
        for _ in range(20):  # most come after the bridge has seen the loss
            node.recv(1)
        assert bridge.stop() == 0
    assert [packet for packet in packets if not is_the_kernels(packet)] == []


def test_with_discovery_off_nobody_hears_it(start_bridge, start_peer):
    start_bridge(**{RANGE: "OFF"})
    start_bridge("--namespace", "witness")
    peer = start_peer(discovery=JAZZY_LOCALHOST)
    diagnostics = peer.subscribe("/diagnostics", DIAGNOSTICS)
    assert {diagnostics.next()["status"][0]["name"] for _ in range(3)} == {"witness/roomd: daemon"}


@pytest.mark.parametrize("variables", [{}, {RANGE: "LOCALHOST"}])
def test_it_outlasts_every_change_of_address(network, start_daemon, sim_model, frames_source, flat,
                                             start_bridge, start_peer, variables):
    """The robot's own node has started with the first address, and knows no other."""
    start_daemon("--model", sim_model, "--source", frames_source)
    bridge = start_bridge("--image", "image", **variables)
    robot, image = RosRobot(start_peer()), raw_image(flat.pictures[0][::2, ::2])
    robot.connect(image)
    for address in (None, ADDRESS, OTHER_ADDRESS, None):
        network.set_address(address)
        robot.diagnostics.drain()
        for _ in range(2):  # by then the bridge has seen the change
            robot.diagnostics.next()
        robot.connect(image)
        if address and not variables:
            with network.outside():
                visitor = start_peer()
            hears(visitor)
            visitor.close()
    hears(start_peer(discovery=JAZZY_LOCALHOST))
    assert bridge.stop() == 0


def test_it_waits_for_the_address_that_it_was_given(network, start_bridge, start_peer):
    start_bridge(CYCLONEDDS_URI="<General><Interfaces><NetworkInterface "
                 f'address="{ADDRESS}"/></Interfaces></General>')
    wait_until(has_joined, "the bridge to join")
    network.set_address(OTHER_ADDRESS)
    wait_until(lambda: not has_joined(), "the bridge to leave")
    network.set_address(ADDRESS)
    hears(start_peer())


def test_it_starts_with_no_network_beside_many_nodes(network, start_daemon, sim_model, start_bridge,
                                                     start_peer):
    network.set_address(None)
    with ExitStack() as others:
        for port in range(7410, 7410 + 2 * 40):
            others.enter_context(socket.socket(type=socket.SOCK_DGRAM)).bind(("127.0.0.1", port))
        start_daemon(*steady_kitchen(sim_model))
        peer = start_peer(discovery=JAZZY_LOCALHOST)
        start_bridge()
        room_becomes(peer.subscribe("/roomd/room", STRING, latched=True), "kitchen")
        network.set_address(ADDRESS)
        with network.outside():
            visitor = start_peer()
        hears(visitor)


@pytest.mark.parametrize("variable, value", [
    ("RMW_IMPLEMENTATION", "rmw_zenoh_cpp"), ("ROS_DISCOVERY_SERVER", "127.0.0.1:11811")])
def test_middleware_that_cannot_hear_it_is_named(start_bridge, start_peer, variable, value):
    start_bridge(**{variable: value})
    diagnostics = start_peer().subscribe("/diagnostics", DIAGNOSTICS)
    status = status_when(diagnostics, "bridge", lambda status: True)
    assert status["level"] == ERROR and variable in status["message"]


@pytest.mark.parametrize("variables, words", [({}, "no other ROS 2 node"), ({RANGE: "OFF"}, "OFF")])
def test_the_log_says_that_nobody_is_there(program, variables, words):
    with subprocess.Popen(program("roomd-ros2").command, env={**os.environ, **variables},
                          stderr=subprocess.PIPE, text=True) as bridge:
        try:
            assert words in next(line for line in bridge.stderr if "warning: bridge:" in line)
        finally:
            bridge.terminate()


def test_images_that_overflow_the_socket_are_counted(start_daemon, sim_model, frames_source,
                                                     start_bridge, start_peer):
    start_daemon("--model", sim_model, "--source", frames_source)
    start_bridge("--image", "image", CYCLONEDDS_URI='<Internal><SocketReceiveBufferSize '
                 'min="64KiB" max="64KiB"/></Internal>')
    robot, small = RosRobot(start_peer(), reliable=False), raw_image(np.zeros((64, 64), "u1"))
    robot.connect(small)
    robot.show(small)

    def counts():
        robot.diagnostics.drain()
        robot.diagnostics.next()
        status = status_when(robot.diagnostics, "bridge", lambda status: True)
        return status, [int(values(status)[f"images {key}"]) for key in ("forwarded", "dropped")]

    _, before = counts()
    for _ in range(10):
        robot.send(raw_image(np.zeros((1080, 1920, 3), "u1"), "rgb8"))
    counts()
    robot.show(small)
    status, after = counts()
    assert status["level"] == WARN and "net.core.rmem_max" in status["message"]
    assert sum(after) - sum(before) == 11 and after[1] > before[1]

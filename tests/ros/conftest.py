"""Everything here runs under tests/rigs/loopback-run: use `make ros-test`."""
import os
from contextlib import closing

import pytest

from ros.network import ADDRESS, Network
from ros.peer.fastdds import Peer
from support.background import start_process  # noqa: F401
from tours import Tours


@pytest.fixture(scope="session")
def network():
    with closing(Network()) as network:
        yield network


@pytest.fixture(autouse=True)
def a_plain_robot(monkeypatch, network):
    network.set_address(ADDRESS)
    monkeypatch.delenv("RMW_IMPLEMENTATION", raising=False)
    for variable in [name for name in os.environ if name.startswith(("ROS_", "CYCLONEDDS_"))]:
        monkeypatch.delenv(variable)


@pytest.fixture
def start_bridge(start_process, program):  # noqa: F811
    return lambda *arguments, **variables: start_process(
        *program("roomd-ros2").command, *arguments, **variables)


@pytest.fixture
def start_peer(build):
    peers = []

    def start(*arguments, **options):
        peers.append(Peer(build, *arguments, **options))
        return peers[-1]

    yield start
    for peer in peers:
        peer.close()


@pytest.fixture
def frames_source(private_folders):
    return f"zmq:ipc://{private_folders}/frames"


@pytest.fixture(scope="session")
def flat(program, tmp_path_factory):
    """The first 40 s of a drive through the simulated flat: rooms, poses and pictures."""
    tours = Tours(program("tests/tools/show_tour"), tmp_path_factory.mktemp("flat") / "pixels")
    tour = tours.open("sim:frames=200")
    tour.pictures = tours.pixels("sim:frames=200", size=(320, 240)).astype("u1")
    return tour

"""python3 -m ros.delays BUILD MODEL, under tests/rigs/loopback-run: prints, as JSON, how many
milliseconds later than a plain pyzmq subscriber each bridge's subscriber gets each label."""
import json
import os
import queue
import struct
import sys
import tempfile
import threading
import time
from contextlib import closing
from pathlib import Path

import rospy

from ros.master import ros1_environment, start_master
from ros.peer.fastdds import Peer
from ros.robot import CLASSIFICATION, SECOND, nanoseconds
from support.background import Background
from support.daemon import PATIENCE, Daemon, split
from support.drives import KITCHEN

WARM_UP, LABELS, FPS = 10, 300, 50


def delays(daemon, next_label):
    """`next_label` returns the stamp and the time of arrival of a label that came through ROS."""
    direct, socket, stop = {}, daemon.subscribe("room").socket, threading.Event()

    def listen():
        while not stop.is_set():
            message, arrival = socket.recv(), time.monotonic()
            direct[message] = arrival

    listener = threading.Thread(target=listen)
    listener.start()
    try:
        bridged = dict([next_label() for _ in range(WARM_UP + LABELS)][WARM_UP:])
    finally:
        stop.set()
        listener.join()
    arrivals = {nanoseconds(split(message)[1]["stamp"]): at for message, at in direct.items()}
    return [1000 * (bridged[stamp] - arrivals[stamp]) for stamp in bridged if stamp in arrivals]


def through_ros2(daemon, build):
    with closing(Background(build / "roomd-ros2")), closing(Peer(build)) as peer:
        labels = peer.subscribe("/roomd/classification", CLASSIFICATION)
        return delays(daemon,
                      lambda: (nanoseconds(labels.next()["header"]["stamp"]), labels.arrival))


def through_ros1(daemon):
    labels = queue.SimpleQueue()

    def receive(message):
        arrival = time.monotonic()
        _, seconds, rest = struct.unpack_from("<III", message._buff)
        labels.put((seconds * SECOND + rest, arrival))

    node = Path(__file__).parents[2] / "clients/ros1/roomd-ros1"
    with closing(start_master()), closing(Background(node)):
        rospy.init_node("timer", argv=[], disable_signals=True)
        rospy.Subscriber("/roomd/classification", rospy.AnyMsg, receive, tcp_nodelay=True)
        try:
            return delays(daemon, lambda: labels.get(timeout=PATIENCE))
        finally:
            rospy.signal_shutdown("done")


def main(build, model):
    with tempfile.TemporaryDirectory() as home:
        os.environ.update(ros1_environment(home), XDG_RUNTIME_DIR=home, XDG_STATE_HOME=home,
                          XDG_CONFIG_HOME=home, ROS_DOMAIN_ID="0", ROS_NAMESPACE="/",
                          ROOMD_PUBLISH=f"ipc://{home}/roomd/pub", CYCLONEDDS_URI="")
        arguments = "--model", model, "--source", KITCHEN, "--fps", FPS, "--no-hints"
        with closing(Daemon([build / "roomd"], arguments)) as daemon:
            daemon.ask("status")
            print(json.dumps({"roomd-ros2": through_ros2(daemon, build),
                              "roomd-ros1": through_ros1(daemon)}))


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))

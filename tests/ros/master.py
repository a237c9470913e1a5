"""A real ROS 1 master on the loopback interface."""
import socket

from ros.network import require_private_network
from support.background import Background
from support.daemon import wait_until

PORT = 11311


def ros1_environment(home):
    """With neither ROS_IP nor ROS_HOSTNAME, nodes would name themselves by the host's name."""
    return {"ROS_MASTER_URI": f"http://127.0.0.1:{PORT}", "ROS_IP": "127.0.0.1",
            "ROS_HOME": str(home), "no_proxy": "127.0.0.1", "PYTHONUNBUFFERED": "1"}


def start_master(start=Background):
    require_private_network()
    master = start("rosmaster", "--core")

    def listens():
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", PORT)) == 0
    wait_until(listens, "the master")
    return master

"""A robot's network: an interface `wifi`, whose other end is in a namespace that stands for the
rest of the site. Neither leads anywhere else."""
import contextlib
import ctypes
import socket
import subprocess

from support.background import Background

ADDRESS, OTHER_ADDRESS, OUTSIDE = "192.0.2.1", "192.0.2.7", "192.0.2.2"
CLONE_NEWNET, ETH_P_IP = 0x40000000, 0x0800


def require_private_network():
    if not {name for _, name in socket.if_nameindex()} <= {"lo", "wifi", "site"}:
        raise RuntimeError("ROS traffic must not leave: run this under tests/rigs/loopback-run")


def ip(*commands):
    subprocess.run(["/bin/ip", "-batch", "-"], input="\n".join(commands), text=True, check=True)


def _enter(namespace):
    assert ctypes.CDLL(None).setns(namespace.fileno(), CLONE_NEWNET) == 0


class Network:
    def __init__(self):
        require_private_network()
        self.holder = Background("unshare", "--net", "sh", "-c", "echo ready; exec cat")
        self.holder.line("ready")
        ip(f"link add wifi type veth peer name site netns {self.holder.process.pid}")
        with self.outside():
            ip("link set lo up", f"address add {OUTSIDE}/24 dev site", "link set site up")

    def set_address(self, address):
        """None takes it away, as when Wi-Fi drops."""
        ip("link set wifi up", "address flush dev wifi",
           *([f"address add {address}/24 dev wifi"] if address else []))

    @contextlib.contextmanager
    def outside(self):
        """Sockets, threads and processes that are made meanwhile stay on the other machine."""
        with open("/proc/thread-self/ns/net") as home, \
                open(f"/proc/{self.holder.process.pid}/ns/net") as away:
            _enter(away)
            try:
                yield
            finally:
                _enter(home)

    @contextlib.contextmanager
    def capture(self):
        """Gives a list, which at the end holds every IP packet that left the robot."""
        with self.outside():
            wire = socket.socket(socket.AF_PACKET, socket.SOCK_DGRAM)
            wire.bind(("site", ETH_P_IP))
        with wire:
            packets = []
            yield packets
            with contextlib.suppress(BlockingIOError):
                while True:
                    packets.append(wire.recv(2048, socket.MSG_DONTWAIT))

    def close(self):
        self.holder.close()

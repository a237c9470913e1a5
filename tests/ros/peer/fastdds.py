"""A ROS 2 node's traffic, made by Fast DDS."""
import ctypes
import queue
import socket
import time
from ctypes import CFUNCTYPE, c_bool, c_char_p, c_int, c_size_t, c_void_p

from ros.peer import ros2_types

RECEIVED = CFUNCTYPE(None, c_void_p, c_size_t)
DISCOVERED = CFUNCTYPE(None, c_char_p, c_char_p, c_char_p)
SIGNATURES = {
    "peer_open": (c_void_p, [c_int, DISCOVERED]),
    "peer_close": (None, [c_void_p]),
    "peer_subscribe": (c_void_p, [c_void_p, c_char_p, c_char_p, c_bool, c_int, RECEIVED]),
    "peer_advertise": (c_void_p, [c_void_p, c_char_p, c_char_p, c_bool]),
    "peer_write": (c_bool, [c_void_p, c_char_p, c_size_t]),
}
DEADLINE = 60


def require_loopback_only():
    if [name for _, name in socket.if_nameindex()] != ["lo"]:
        raise RuntimeError("ROS traffic must not leave: run this under tests/rigs/loopback-run")


class Subscription:
    def __init__(self, kind):
        self.kind, self.payloads = kind, queue.SimpleQueue()
        self.callback = RECEIVED(self._receive)
        self.arrival = None  # of the last message taken

    def _receive(self, start, size):
        self.payloads.put((time.monotonic(), ctypes.string_at(start, size)))

    def next(self, wanted=lambda message: True, timeout=DEADLINE):
        """Skips messages that are not wanted. Raises queue.Empty after the timeout."""
        deadline = time.monotonic() + timeout
        while True:
            self.arrival, payload = self.payloads.get(timeout=max(deadline - time.monotonic(), 0))
            message = ros2_types.decode(self.kind, payload)
            if wanted(message):
                return message

    def drain(self):
        return [self.next() for _ in range(self.payloads.qsize())]


class Peer:
    def __init__(self, build, domain=0):
        require_loopback_only()
        self.library = ctypes.CDLL(f"{build}/tests/ros/fastdds.so")
        for name, (result, arguments) in SIGNATURES.items():
            function = getattr(self.library, name)
            function.restype, function.argtypes = result, arguments
        self.endpoints = {}  # of others: DDS topic -> (DDS type, user data)
        self.subscriptions = []
        self.discovered = DISCOVERED(lambda topic, *rest: self.endpoints.update(
            {topic.decode(): tuple(text.decode() for text in rest)}))
        self.handle = self.library.peer_open(domain, self.discovered)

    def close(self):
        if self.handle:
            self.library.peer_close(self.handle)
        self.handle = None

    def _names(self, topic, kind):
        return self.handle, f"rt{topic}".encode(), ros2_types.dds_name(kind).encode()

    def subscribe(self, topic, kind, latched=False):
        subscription = Subscription(kind)
        self.subscriptions.append(subscription)
        assert self.library.peer_subscribe(*self._names(topic, kind), latched, 10,
                                           subscription.callback)
        return subscription

    def advertise(self, topic, kind, reliable=True):
        """Returns a function that publishes a message."""
        writer = self.library.peer_advertise(*self._names(topic, kind), reliable)
        assert writer

        def publish(message):
            payload = ros2_types.encode(kind, message)
            assert self.library.peer_write(writer, payload, len(payload))
        return publish

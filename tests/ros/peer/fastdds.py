"""A ROS 2 node's traffic, made by Fast DDS."""
import ctypes
import queue
import time
from ctypes import CFUNCTYPE, c_bool, c_char_p, c_int, c_size_t, c_void_p

from ros.network import require_private_network
from ros.peer import ros2_types

RECEIVED = CFUNCTYPE(None, c_void_p, c_size_t)
DISCOVERED = CFUNCTYPE(None, c_char_p, c_char_p, c_char_p)
SIGNATURES = {
    "peer_open": (c_void_p, [c_int, c_char_p, c_char_p, DISCOVERED]),
    "peer_close": (None, [c_void_p]),
    "peer_subscribe": (c_void_p, [c_void_p, c_char_p, c_char_p, c_bool, c_char_p, RECEIVED]),
    "peer_advertise": (c_void_p, [c_void_p, c_char_p, c_char_p, c_bool, c_bool]),
    "peer_write": (c_bool, [c_void_p, c_char_p, c_size_t]),
}
DEADLINE = 60

# How rmw_fastrtps sets a participant up: its initial peer, and its only interface.
SUBNET, JAZZY_LOCALHOST, HUMBLE_LOCALHOST = (None, None), ("127.0.0.1", None), (None, "127.0.0.1")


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
    def __init__(self, build, domain=0, discovery=SUBNET):
        require_private_network()
        self.library = ctypes.CDLL(f"{build}/tests/ros/fastdds.so")
        for name, (result, arguments) in SIGNATURES.items():
            function = getattr(self.library, name)
            function.restype, function.argtypes = result, arguments
        self.endpoints = {}  # of others: DDS topic -> (DDS type, user data)
        self.subscriptions = []
        self.discovered = DISCOVERED(lambda topic, *rest: self.endpoints.update(
            {topic.decode(): tuple(text.decode() for text in rest)}))
        self.handle = self.library.peer_open(
            domain, *(text and text.encode() for text in discovery), self.discovered)

    def close(self):
        if self.handle:
            self.library.peer_close(self.handle)
        self.handle = None

    def _names(self, topic, kind):
        name = "rt" + topic if topic.startswith("/") else topic
        return self.handle, name.encode(), ros2_types.dds_name(kind).encode()

    def subscribe(self, topic, kind, latched=False, user_data=""):
        subscription = Subscription(kind)
        self.subscriptions.append(subscription)
        assert self.library.peer_subscribe(*self._names(topic, kind), latched, user_data.encode(),
                                           subscription.callback)
        return subscription

    def advertise(self, topic, kind, reliable=True, latched=False):
        """Returns a function that publishes a message."""
        writer = self.library.peer_advertise(*self._names(topic, kind), reliable, latched)
        assert writer

        def publish(message):
            payload = ros2_types.encode(kind, message)
            assert self.library.peer_write(writer, payload, len(payload))
        return publish

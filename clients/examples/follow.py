#!/usr/bin/python3
"""follow.py [ENDPOINT]: prints each change of room of a roomd on this machine, with plain pyzmq."""
import json
import sys
import time

import zmq

MAX_AGE = 2.0  # seconds

socket = zmq.Context().socket(zmq.SUB)
socket.setsockopt(zmq.CONFLATE, 1)  # keep only the newest message; needs a socket for each topic
socket.setsockopt(zmq.SUBSCRIBE, b"room ")
socket.connect(sys.argv[1] if len(sys.argv) > 1 else "ipc:///run/roomd/pub")

last = None
while True:
    now = "stale"
    if socket.poll(int(MAX_AGE * 1000)):
        message = json.loads(socket.recv().removeprefix(b"room "))
        captured = message["monotonic"]["sec"] + message["monotonic"]["nanosec"] / 1e9
        if time.monotonic() - captured < MAX_AGE:
            now = f"room {message['room']}" if message["room"] else message["state"]
    if now != last:
        print(now, flush=True)
    last = now

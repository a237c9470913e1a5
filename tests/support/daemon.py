"""Running a real roomd, and talking to it with plain pyzmq.

    def test_something(start_daemon, sim_model):
        daemon = start_daemon("--model", sim_model, "--source", "sim")
        label = daemon.subscribe("room").next()

A daemon uses the test's private XDG folders, so `roomctl` finds it with no options.
"""
import json
import os
import signal
import subprocess
import tempfile
import time
from pathlib import Path

import pytest
import zmq

PATIENCE = 60  # seconds; only a failing test waits this long


def wait_until(condition, what="the condition"):
    """Returns the first true result of `condition`."""
    deadline = time.monotonic() + PATIENCE
    while not (result := condition()):
        assert time.monotonic() < deadline, f"timed out waiting for {what}"
        time.sleep(0.01)
    return result


def connect(kind, endpoint, **options):
    socket = zmq.Context.instance().socket(kind)
    for name, value in {"linger": 0, "reconnect_ivl": 5, "rcvtimeo": PATIENCE * 1000,
                        **options}.items():
        setattr(socket, name, value)
    socket.connect(endpoint)
    return socket


def split(line):
    """The topic and the fields of a message, or of a line of --print."""
    topic, text = (line.decode() if isinstance(line, bytes) else line).split(" ", 1)
    return topic, json.loads(text)


class Subscriber:
    def __init__(self, endpoint, *topics, **options):
        self.socket = connect(zmq.SUB, endpoint, **options)
        for prefix in [f"{topic} " for topic in topics] or [""]:
            self.socket.subscribe(prefix)

    def next(self, wanted=lambda fields: True):
        """The fields, with their "topic", of the next message that is wanted."""
        deadline = time.monotonic() + PATIENCE
        while time.monotonic() < deadline:
            topic, fields = split(self.socket.recv())
            fields["topic"] = topic
            if wanted(fields):
                return fields
        raise AssertionError("timed out waiting for a message")

    def until_stopping(self):
        """Every message up to the daemon's last. Needs the topic `status`."""
        messages = [self.next()]
        while not messages[-1].get("stopping"):
            messages.append(self.next())
        return messages

    def close(self):
        self.socket.close()


class Daemon:
    """Other options are those of subprocess.Popen()."""

    def __init__(self, command, arguments, **options):
        arguments = list(map(str, arguments))
        environment = options.get("env", os.environ)

        def given(option, variable, default):
            if option in arguments:
                return arguments[arguments.index(option) + 1]
            return default.format(environment[variable])

        self.publish = given("--publish", "XDG_RUNTIME_DIR", "ipc://{}/roomd/pub")
        self.control = given("--control", "XDG_RUNTIME_DIR", "ipc://{}/roomd/ctl")
        self.state = Path(given("--state", "XDG_STATE_HOME", "{}/roomd"))
        self.subscribers = []
        self.errors = tempfile.TemporaryFile("a+")
        self.process = subprocess.Popen([*command, *arguments],
                                        **{"stderr": self.errors, **options})

    def log(self):
        return os.pread(self.errors.fileno(), 1 << 20, 0).decode(errors="replace")

    def exchange(self, *frames):
        """The reply, and its attachment or None."""
        with connect(zmq.REQ, self.control) as socket:
            socket.send_multipart(frames)
            wait_until(lambda: socket.poll(100) or self.process.poll() is not None, "a reply")
            assert socket.poll(100), f"roomd exited with {self.process.poll()}: {self.log()}"
            text, *rest = socket.recv_multipart()
        return json.loads(text), rest[0] if rest else None

    def request(self, command, *attachment, **arguments):
        text = json.dumps({"v": 1, "command": command, **arguments}).encode()
        return self.exchange(text, *attachment)

    def ask(self, command, *attachment, **arguments):
        """The reply to a request that must succeed."""
        reply, _ = self.request(command, *attachment, **arguments)
        assert reply["ok"], reply
        return reply

    def refusal(self, command, *attachment, **arguments):
        """The error of a request that must fail."""
        reply, _ = self.request(command, *attachment, **arguments)
        assert not reply["ok"], reply
        return reply["error"]

    def status_when(self, wanted):
        return wait_until(lambda: wanted(status := self.ask("status")) and status, "a status")

    def subscribe(self, *topics, **options):
        """To everything, if no topic is given. The options are socket attributes of pyzmq."""
        self.subscribers.append(Subscriber(self.publish, *topics, **options))
        return self.subscribers[-1]

    def stop(self, how=signal.SIGTERM):
        """Returns the exit status."""
        self.process.send_signal(how)
        return self.process.wait(PATIENCE)

    def close(self):
        status = self.stop()
        log = self.log()
        for thing in [*self.subscribers, self.errors, self.process.stdin, self.process.stdout]:
            if thing:
                thing.close()
        assert status in (0, 1, -signal.SIGKILL) and "Sanitizer" not in log, log


@pytest.fixture
def start_daemon(program):
    """Starts roomd with these arguments and, unless ready=False, waits until it answers."""
    daemons = []

    def start(*arguments, ready=True, **options):
        daemons.append(Daemon(program("roomd").command, arguments, **options))
        if ready:
            daemons[-1].ask("status")
        return daemons[-1]

    yield start
    for daemon in daemons:
        daemon.process.terminate()
    for daemon in daemons:
        daemon.close()

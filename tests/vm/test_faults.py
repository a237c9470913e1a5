"""Everything that goes wrong with a camera: roomd says so once, and recovers by itself."""
import json
import os
import signal
import subprocess
import time

import pytest

from devices import run
from support.daemon import wait_until
from support.sources import seconds


class Watched:
    def __init__(self, start_daemon, source):
        self.daemon = start_daemon("--source", source, "--no-hints")
        self.labels = self.daemon.subscribe("room")

    def becomes(self, state):
        return self.daemon.status_when(lambda status: status["camera"] == state)

    def recovery(self):
        """The seconds from now to the capture of a frame that gets its label."""
        now = time.monotonic()
        label = self.labels.next(lambda label: seconds(label["monotonic"]) > now)
        return seconds(label["monotonic"]) - now

    def cpu_seconds(self):
        with open(f"/proc/{self.daemon.process.pid}/stat") as file:
            return sum(map(int, file.read().split()[13:15])) / os.sysconf("SC_CLK_TCK")

    def survives(self, spoil, state, message, mend, lasting=1.2):
        """Up to three times, since the emulator itself may be held up for seconds."""
        for attempt in (1, 2, 3):
            spoil()
            status = self.becomes(state)
            assert message in " ".join(status["problems"])
            cpu = self.cpu_seconds()
            time.sleep(lasting)  # long enough for more attempts to open it
            is_idle = self.cpu_seconds() - cpu < lasting / 2
            assert self.daemon.ask("status")["frames"] == status["frames"]
            mend()
            is_quick = self.recovery() < 2
            assert self.daemon.log().count(message) == attempt
            if is_idle and is_quick:
                return
        pytest.fail(f"idle while waiting: {is_idle}; back within 2 s: {is_quick}")


@pytest.fixture
def watched(vivid, start_daemon):
    watched = Watched(start_daemon, vivid.node)
    watched.recovery()
    return watched


def test_a_flagged_buffer_is_skipped(vivid, watched):
    for count in (1, 2):
        vivid.set(inject_v4l2_buf_flag_error=1)
        watched.daemon.status_when(lambda status: status["damaged"] == count)
    watched.recovery()
    log = watched.daemon.log()
    assert log.count("damaged frames") == log.count("reading") == 1


def test_failing_calls_restart_the_stream(vivid, watched):
    def descriptors():
        return len(os.listdir(f"/proc/{watched.daemon.process.pid}/fd"))

    before = descriptors()
    fatal = {"inject_fatal_streaming_error": 1}
    for count, faults in enumerate([fatal, {"inject_vidioc_qbuf_error": 1},
                                    {"inject_vidioc_reqbufs_error": 1, **fatal},
                                    {"inject_vidioc_streamon_error": 1, **fatal}], 1):
        vivid.set(**faults)
        wait_until(lambda: watched.daemon.log().count("reading") == count + 1, "a restart")
        assert watched.daemon.log().count("failed to") == count
    watched.recovery()
    assert descriptors() == before


def test_a_stall(vivid, watched):
    watched.survives(lambda: vivid.set(percentage_of_dropped_buffers=100), "stalled",
                     "sends no frames", lambda: vivid.set(percentage_of_dropped_buffers=0), 4.5)


def test_a_disconnect(vivid, watched):
    holders = []  # vivid reconnects when its last user has gone

    def disconnect():
        holders.append(open(vivid.node))
        vivid.set(disconnect=1)

    watched.survives(disconnect, "absent", "is not there", lambda: holders.pop().close())


@pytest.mark.parametrize("name", ["node", "stable_path"])
def test_a_replug_under_another_number(vivid, start_daemon, roomctl, name):
    watched = Watched(start_daemon, getattr(vivid, name))
    watched.recovery()
    with open(vivid.node):  # keeps the number taken
        watched.survives(vivid.unplug, "absent", "is not there", vivid.plug)
    run("udevadm", "settle")  # roomd finds the node before it has its links
    [camera] = json.loads(roomctl("cameras", "--json").stdout)["cameras"]
    assert camera["node"] == "/dev/video1"
    assert name == "node" or camera["stable_paths"] == [vivid.stable_path]


def test_absent_at_the_start(vivid, start_daemon):
    vivid.unplug()
    watched = Watched(start_daemon, vivid.node)
    watched.survives(lambda: os.path.exists(vivid.node) and vivid.unplug(), "absent",
                     "is not there", vivid.plug)


def test_busy(vivid, start_daemon):
    with subprocess.Popen(["v4l2-ctl", "--stream-mmap"], stderr=subprocess.PIPE) as owner:
        try:
            assert owner.stderr.read(1) == b"<"  # its mark for a frame
            watched = Watched(start_daemon, vivid.node)
            assert "zmq:" in " ".join(watched.becomes("busy")["problems"])
            time.sleep(1.2)
            assert owner.poll() is None
        finally:
            owner.kill()
    watched.recovery()
    assert watched.daemon.log().count("in use") == 1


def test_stamps_are_the_drivers_unless_they_are_absurd(vivid, watched):
    def captured_while_held_up():
        watched.daemon.process.send_signal(signal.SIGSTOP)
        stopped = time.monotonic()
        time.sleep(0.35)
        resumed = time.monotonic()
        watched.daemon.process.send_signal(signal.SIGCONT)
        label = watched.labels.next(lambda label: seconds(label["monotonic"]) > stopped + 0.05)
        return seconds(label["monotonic"]) < resumed

    wait_until(captured_while_held_up, "a stamp from before its frame was read")
    vivid.set(wrap_timestamp=1, inject_fatal_streaming_error=1)  # from the next start, near 2**64
    wait_until(lambda: watched.daemon.log().count("reading") == 2, "a restart")
    assert watched.recovery() < 30
    assert abs(seconds(watched.labels.next()["stamp"]) - time.time()) < 30


def test_frames_that_waited_in_the_driver_are_not_published(vivid, watched):
    watched.daemon.process.send_signal(signal.SIGSTOP)
    stopped = time.monotonic()
    time.sleep(2)
    watched.daemon.process.send_signal(signal.SIGCONT)
    label = watched.labels.next(lambda label: seconds(label["monotonic"]) > stopped + 0.05)
    assert seconds(label["monotonic"]) > stopped + 1.8
    assert watched.daemon.ask("status")["camera"] == "ok"

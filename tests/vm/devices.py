"""The guest's two kinds of camera: vivid draws patterns and has faults, v4l2loopback shows ours."""
import fcntl
import itertools
import os
import struct
import subprocess
import threading
import time
from pathlib import Path

from support.daemon import wait_until

VIDIOC_S_FMT, VIDEO_OUTPUT, FIELD_NONE = 0xC0D05605, 2, 1


def run(*command, **options):
    result = subprocess.run(list(map(str, command)), capture_output=True, text=True, timeout=600,
                            **options)
    assert result.returncode == 0, f"{command}: {result.stdout}{result.stderr}"
    return result.stdout


class Vivid:
    """One capture node, which shows full-strength colour bars and no text."""
    node = "/dev/video0"
    stable_path = "/dev/v4l/by-path/platform-vivid.0-video-index0"
    driver = Path("/sys/bus/platform/drivers/vivid")

    def __init__(self, **options):
        options = {"n_devs": 1, "node_types": 1, "num_inputs": 1, "input_types": 0, **options}
        run("modprobe", "vivid", *(f"{name}={value}" for name, value in options.items()))
        run("udevadm", "settle")
        self.set(test_pattern=1, osd_text_mode=2)

    def set(self, **controls):
        self.configure("-c", ",".join(f"{name}={value}" for name, value in controls.items()))

    def configure(self, *arguments):
        return run("v4l2-ctl", "-d", self.node, *arguments)

    def unplug(self):
        (self.driver / "unbind").write_text("vivid.0")

    def plug(self):
        (self.driver / "bind").write_text("vivid.0")


class Loopback:
    """An MJPEG camera that repeats the frames last given to show(), or is silent."""
    node = "/dev/video9"

    def __init__(self, module, size):
        run("modprobe", "videodev")
        run("insmod", module, "video_nr=9", "max_buffers=8")
        run("udevadm", "settle")
        self.device = os.open(self.node, os.O_RDWR)
        fcntl.ioctl(self.device, VIDIOC_S_FMT, bytearray(struct.pack(
            "I4x2I4s3I176x", VIDEO_OUTPUT, *size, b"MJPG", FIELD_NONE, 0, size[0] * size[1] * 2)))
        self.show()
        self.closing = threading.Event()
        self.feeder = threading.Thread(target=self.feed)
        self.feeder.start()

    def show(self, *frames):
        self.frames = itertools.cycle(frames)

    def feed(self):
        while not self.closing.wait(1 / 15):
            if frame := next(self.frames, None):
                os.write(self.device, frame)

    def close(self):
        self.closing.set()
        self.feeder.join()
        os.close(self.device)


def unload(module):
    """Waits for whoever still has a node open."""
    wait_until(lambda: subprocess.run(["rmmod", module], capture_output=True).returncode == 0
               or time.sleep(0.2), f"{module} to unload")

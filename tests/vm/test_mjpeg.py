"""An MJPEG camera, through v4l2loopback."""
import re
import time

import numpy as np
import pytest
from PIL import Image

from support.sources import camera_settings, encoded, snapshot
from tours import grey, picture

SCENE = picture((320, 240))
WHOLE = encoded(SCENE)
CUT_OFF = WHOLE[:len(WHOLE) * 2 // 3]


def without_huffman_tables(jpeg):
    return re.sub(b"\xff\xc4.*?(?=\xff\xda)", b"", jpeg, count=1, flags=re.DOTALL)


def shows_the_scene(daemon):
    return np.abs(snapshot(daemon) - grey(SCENE)).max() < 12


@pytest.fixture
def start_on_a_still(loopback, start_daemon, tmp_path):
    settings = camera_settings(tmp_path, source=loopback.node, frozen_after=0)
    return lambda *arguments: start_daemon(*settings, *arguments)


def test_a_camera_that_repeats_a_frame_is_frozen_until_it_changes(loopback, start_daemon):
    random = np.random.RandomState(1)
    noisy = [encoded(Image.fromarray(levels.astype("u1")))
             for levels in grey(SCENE) // 2 + random.randint(0, 9, (7, 240, 320))]
    loopback.show(noisy[0])
    daemon = start_daemon("--source", loopback.node, "--no-hints")
    frames = daemon.status_when(lambda status: status["camera"] == "frozen")["frames"]
    time.sleep(6)  # roomd opens it again
    status = daemon.ask("status")
    assert status["camera"] == "frozen" and status["frames"] <= frames + 1
    loopback.show(*noisy)
    daemon.status_when(lambda status: status["camera"] == "ok")
    assert daemon.log().count("is frozen") == 1


def test_sound_frames_are_used_and_cut_off_ones_never(loopback, start_on_a_still):
    bare = without_huffman_tables(WHOLE)
    assert len(bare) < len(WHOLE) - 400
    loopback.show(bare, WHOLE + bytes(999), WHOLE[:-2] + b"stray" + WHOLE[-2:], WHOLE[:-2])
    daemon = start_on_a_still("--fps", 15)
    status = daemon.status_when(lambda status: status["frames"] >= 12)
    assert status["mode"].startswith("320x240 MJPG") and status["damaged"] == 0
    assert shows_the_scene(daemon)

    loopback.show(CUT_OFF, CUT_OFF + bytes(9999), CUT_OFF + b"\xff\xd9", WHOLE)
    daemon.status_when(lambda status: status["damaged"] >= 6)
    assert all(shows_the_scene(daemon) for _ in range(4))
    assert daemon.log().count("damaged frames") == 1

    loopback.show(CUT_OFF)
    status = daemon.status_when(lambda status: status["camera"] == "faulty")
    assert "cut off" in " ".join(status["problems"])
    later = daemon.status_when(lambda later: later["damaged"] > status["damaged"] + 5)
    assert later["frames"] == status["frames"]

    loopback.show(WHOLE)
    daemon.status_when(lambda status: status["camera"] == "ok")
    assert shows_the_scene(daemon)


def test_the_last_frame_of_a_silent_camera_is_not_published_again(loopback, start_on_a_still):
    loopback.show(WHOLE)
    daemon = start_on_a_still()
    daemon.status_when(lambda status: status["frames"])
    loopback.show()
    frames = daemon.status_when(lambda status: status["camera"] == "stalled")["frames"]
    time.sleep(1.5)  # roomd opens it again, and the driver offers that frame
    assert daemon.ask("status")["frames"] == frames, daemon.log()
    loopback.show(WHOLE)
    daemon.status_when(lambda status: status["frames"] > frames)

"""What roomd sees through the kernel's vivid driver."""
import json

import numpy as np
import pytest

from support.sources import camera_settings, seconds, snapshot

BARS = np.array([[1, 1, 1], [1, 1, 0], [0, 1, 1], [0, 1, 0], [1, 0, 1], [1, 0, 0], [0, 0, 1],
                 [0, 0, 0]]) * 255
LUMA, MOSAIC = BARS @ [0.299, 0.587, 0.114], BARS @ [0.25, 0.5, 0.25]
GREY = BARS @ [0.2126, 0.7152, 0.0722]  # as vivid weighs colours for grey formats
FULL_RANGE, LIMITED_RANGE = 1, 2


@pytest.fixture
def look(start_daemon, tmp_path):
    def check(camera, bars=LUMA, **keys):
        """Checks the bars in every row but the top, where TV has a signal, and returns the mode."""
        daemon = start_daemon(*camera_settings(tmp_path, source=camera.node, **keys))
        status = daemon.status_when(lambda status: status["camera"] != "starting")
        assert status["camera"] == "ok", status
        seen = snapshot(daemon)
        assert seen.shape == (240, 320)
        assert np.abs(seen[2:, 20::40] - bars).max() <= 6, (keys, seen[::60, 20::40])
        assert daemon.stop() == 0
        return status["mode"]
    return check


def test_pixel_formats(vivid, look):
    # The last two go through libv4lconvert.
    for code in "YUYV UYVY NV12 YU12 RGB3 BGR3 XR24 XB24 RX24 RGBP BX24".split():
        assert look(vivid, mode=code) == f"640x360 {code} at 15 fps"
    for code in "BA81 GRBG RG10 GB12 BYR2".split():
        assert code in look(vivid, MOSAIC, mode=code)


def test_the_quantization_range(vivid, look):
    for quantization, codes in [(FULL_RANGE, "YUYV GREY Y10 Y16"), (LIMITED_RANGE, "RGB3")]:
        vivid.set(quantization=quantization)
        for code in codes.split():
            assert code in look(vivid, LUMA if code in ("YUYV", "RGB3") else GREY, mode=code)


@pytest.mark.parametrize("multiplanar, codes", [(1, "YUYV NV12"), (2, "UYVY NM12 YM12")])
def test_padded_rows_in_one_plane_or_several(make_vivid, look, multiplanar, codes):
    vivid = make_vivid(multiplanar=multiplanar)
    for code in codes.split():
        vivid.configure("-v", f"width=640,height=360,pixelformat={code},bytesperline=1408")
        assert code in look(vivid, mode=code)
        assert "1408" in vivid.configure("-V"), "roomd was not given padded rows"


def test_a_camera_upside_down(vivid, look):
    vivid.set(sensor_flipped_horizontally=1, sensor_flipped_vertically=1)
    look(vivid, rotation=180)


def rates(labels):
    """By capture time, over up to 15 stretches: the emulator may be held up in any one."""
    for _ in range(15):
        times = [seconds(labels.next()["monotonic"]) for _ in range(16)]
        yield 15 / (times[-1] - times[0])


def test_five_labels_a_second(vivid, start_daemon, build):
    daemon = start_daemon("--source", vivid.node, "--model", build / "vm/sim.model")
    labels = daemon.subscribe("room")
    assert labels.next()["raw"]
    assert any(4.9 < rate < 5.1 for rate in rates(labels))


def test_a_range_of_sizes_and_no_rate_control(make_vivid, look, start_daemon):
    vivid = make_vivid(input_types=2)  # S-Video
    assert "YUYV at 25 fps" in look(vivid)
    labels = start_daemon("--source", vivid.node, "--no-hints").subscribe("room")
    assert any(4.7 < rate < 5.3 for rate in rates(labels))


def test_only_cameras_are_listed_and_used(make_vivid, start_daemon, roomctl, tmp_path):
    vivid = make_vivid(node_types=0x20001)  # with a metadata node, as webcams have
    daemon = start_daemon("--source", vivid.node, "--no-hints")
    mode = daemon.status_when(lambda status: status["camera"] == "ok")["mode"]
    [camera] = json.loads(roomctl("cameras", "--json").stdout)["cameras"]
    assert (camera["node"], camera["name"], camera["mode"]) == (vivid.node, "vivid", mode)
    assert "640x480 UYVY at 15 fps" in roomctl("cameras", "--modes").stdout
    assert daemon.stop() == 0 and daemon.log().count("reading") == 1

    for keys, cause in [({"source": "/dev/video1"}, "streams no video"),
                        ({"source": vivid.node, "mode": "MJPG"}, "has no mode MJPG")]:
        daemon = start_daemon(*camera_settings(tmp_path, **keys))
        status = daemon.status_when(lambda status: status["camera"] == "unsupported")
        assert cause in " ".join(status["problems"])
        daemon.stop()

"""Videos in tours, as ffmpeg writes them."""
import os
import subprocess

import numpy as np
import pytest

from tours import grey, make_images, picture

SCENE = grey(picture()) * 2 // 3


def ffmpeg(*arguments, frames=1, fps=30):
    """Encodes the scene, 2 levels brighter in each frame."""
    video = np.array([SCENE + 2 * frame for frame in range(frames)], "u1")
    subprocess.run(["ffmpeg", "-v", "error", "-f", "rawvideo", "-pix_fmt", "gray", "-s", "64x48",
                    "-r", str(fps), "-i", "-", *map(str, arguments)], input=video.tobytes(),
                   check=True)


def frames_shown(pixels):
    return [round((frame - SCENE).mean() / 2) for frame in pixels]


@pytest.fixture(scope="module")
def video(tmp_path_factory):
    path = tmp_path_factory.mktemp("video") / "drive.mp4"
    ffmpeg("-pix_fmt", "yuv420p", "-crf", 5, "-vf", "scale=1000:500,setdar=4/3", "-preset",
           "ultrafast", "-movflags", "faststart", path, frames=20)
    return path


def test_every_y4m_colour_space(tours, tmp_path):
    formats = ["gray", "gray10le", "gray16le", "yuv411p", "yuv420p", "yuvj420p", "yuv422p",
               "yuv444p", "yuva444p", "yuv420p10le", "yuv422p12le", "yuv444p16le"]
    ffmpeg(*[word for name in formats
             for word in ("-pix_fmt", name, "-strict", -1, tmp_path / f"{name}.y4m")], frames=7)
    pixels = tours.pixels(tmp_path).reshape(len(formats), 2, 48, 64)
    assert abs(pixels - [SCENE, SCENE + 12]).max() <= 2


def test_y4m_of_odd_size_without_a_rate_and_cut_off(tours, tmp_path):
    path = tmp_path / "a.y4m"
    frames = [b"FRAME\n" + bytes([luma] * 9 + [128] * 8) for luma in (16, 235, 100)]
    path.write_bytes(b"YUV4MPEG2 W3 H3 F0:0 A2:1\n" + b"".join(frames)[:-1])
    tour = tours.open(path)
    assert (tour.aspect, tour.seconds) == (2, [0, 0.2])
    assert tour.notices == [f"{path}: frame 2: cut off, and left out"]
    assert tours.pixels(path, size=(3, 3)).ravel().tolist() == [0] * 9 + [255] * 9


def test_a_video_is_thinned_and_keeps_its_levels_and_shape(tours, video):
    tour = tours.open(video)
    assert (tour.number, tour.name[1]) == ([0, 6, 12, 18], f"{video} frame 6")
    assert tour.seconds == pytest.approx([0, 0.2, 0.4, 0.6])
    assert (tour.aspect, tour.notices) == (pytest.approx(4 / 3), [])
    pixels = tours.pixels(video, "--crop", 4 / 3)
    assert frames_shown(pixels) == [0, 6, 12, 18]
    assert abs(pixels[0] - SCENE).mean() < 1.5


def test_rooms_mix_videos_and_images_under_any_name(tours, video, tmp_path):
    make_images(tmp_path, "hall/1.png", "hall/3.png")
    (tmp_path / "yard").mkdir()
    for name in ("hall/2.MOV", "yard/-i x:$(a) 100%d;'.mp4"):
        (tmp_path / name).symlink_to(video)
    tour = tours.open(tmp_path, env={**os.environ, "TMPDIR": str(tmp_path / "yard")})
    assert tour.room == ["hall"] * 6 + ["yard"] * 4
    assert [i for i, cut in enumerate(tour.cut) if cut] == [0, 1, 5, 6]
    assert min(np.diff(tour.seconds)) > 0.19
    assert len(os.listdir(tmp_path / "yard")) == 1


def test_a_phone_held_upright(tours, video, tmp_path):
    subprocess.run(["ffmpeg", "-v", "error", "-i", video, "-c", "copy", "-metadata:s:v",
                    "rotate=90", tmp_path / "a.mp4"], check=True)
    assert abs(tours.pixels(tmp_path, size=(48, 64))[0] - np.rot90(SCENE)).mean() < 1.5


def test_mistakes_are_explained(tours, video, tmp_path):
    path = tmp_path / "a.mp4"
    path.write_text("no video")
    assert "a.mp4: ffmpeg cannot read it: " in tours.error(path)
    path.write_bytes(video.read_bytes()[:-200])
    assert "damaged" in tours.open(path).notices[0]
    assert "TMPDIR" in tours.error(video, env={**os.environ, "TMPDIR": str(tmp_path / "none")})
    assert "ffmpeg, which is not installed" in tours.error(video, env={"PATH": str(tmp_path)})

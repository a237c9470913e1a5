"""Real files that trouble decoders: PngSuite, the EXIF orientations and webcam frames."""
import numpy as np
from PIL import Image

from tours import grey


def test_every_valid_png(tours, data):
    paths = sorted((data / "image-formats/png").glob("*.png"))
    assert len(paths) > 150
    for path in paths:
        image = Image.open(path)
        image.info.pop("transparency", None)
        expected = np.asarray(image) / 257 if image.mode == "I" else grey(image)
        assert abs(tours.pixels(path, size=image.size)[0] - expected).max() <= 2, path


def test_all_orientations_show_one_scene(tours, data):
    folder = data / "image-formats/exif"
    pixels = tours.pixels(folder)
    assert len(pixels) == 8 and tours.open(folder).aspect > 1
    assert max(abs(other - pixels[0]).mean() for other in pixels) < 2


def test_webcam_frames_without_huffman_tables(tours, data):
    for name in ("webcam-frame.jpg", "webcam-blank-wall.jpg"):
        image = Image.open(data / "image-formats" / name)
        assert abs(tours.pixels(image.filename, size=image.size)[0] - grey(image)).mean() < 1

"""Image files, against Pillow's reading of them."""
import struct
import zlib

import numpy as np
import pytest
from PIL import Image, ImageOps

from tours import grey, picture

FORMATS = [
    ("a.JPG", "RGB", {"quality": 95}),
    ("a.jpeg", "RGB", {"quality": 95, "progressive": True}),
    ("a.jpg", "L", {}),
    ("a.jpg", "CMYK", {"quality": 95}),
    ("really-png.jpg", "RGB", {"format": "PNG"}),
    *[("a.png", mode, {}) for mode in ("1", "L", "LA", "P", "RGB", "RGBA")],
    *[("a.bmp", mode, {}) for mode in ("1", "L", "P", "RGB", "RGBA")],
    ("a.webp", "RGB", {}),
    ("a.WEBP", "RGBA", {"lossless": True}),
    *[("a.tif", mode, {}) for mode in ("1", "L", "P", "RGB", "CMYK")],
    *[("a.tiff", "RGB", {"compression": kind}) for kind in ("tiff_lzw", "jpeg")],
    *[("a.pnm", mode, {}) for mode in ("1", "L", "RGB")],
]


@pytest.mark.parametrize("name, mode, options", FORMATS)
def test_format_is_read_and_refused_when_cut_off(tours, tmp_path, name, mode, options):
    path = tmp_path / name
    picture((61, 47)).convert(mode).save(path, **options)
    assert abs(tours.pixels(tmp_path, size=(61, 47))[0] - grey(Image.open(path))).max() <= 3
    path.write_bytes(path.read_bytes()[:-300 if ".tif" in name else -40])
    assert tours.error(tmp_path).startswith(f"{path}: ")


@pytest.mark.parametrize("content", [
    b"P1 # bitmap\n2 2\n10\n0 1\n",
    b"P2\n2 2\n# four bits\n15\n0 15\n15 0",
    b"P3 2 2 255 0 0 0 255 255 255 255 255 255 0 0 0\n",
    b"P5 2 2 63\n\0\x3f\x3f\0",
    b"P5 2 2 4095\n" + struct.pack(">4H", 0, 4095, 4095, 0),
    b"P6 2 2 65535\n" + struct.pack(">12H", *[100] * 3, *[65450] * 6, *[100] * 3),
])
def test_rare_pnm(tours, tmp_path, content):
    (tmp_path / "a.pnm").write_bytes(content)
    assert tours.pixels(tmp_path, size=(2, 2)).tolist() == [[[0, 255], [255, 0]]]


@pytest.mark.parametrize("extension", ["jpg", "png", "webp", "tif"])
def test_exif_orientation(tours, tmp_path, extension):
    for orientation in range(1, 9):
        exif, path = Image.Exif(), tmp_path / f"{orientation}.{extension}"
        exif[0x0112] = orientation
        picture((256, 192)).save(path, exif=exif)
        held = picture((256, 192))
        held.getexif()[0x0112] = orientation
        upright = ImageOps.exif_transpose(held)
        assert abs(tours.pixels(path)[0] - grey(upright.resize((64, 48)))).mean() < 2
        assert tours.open(path).aspect == pytest.approx(upright.width / upright.height)


def test_mixed_sizes_share_an_aspect_or_have_none(tours, tmp_path):
    picture((854, 480)).save(tmp_path / "1.jpg", icc_profile=bytes(300_000))
    picture((32, 18)).save(tmp_path / "2.png")
    assert tours.open(tmp_path).aspect == pytest.approx(16 / 9, rel=0.01)
    picture((48, 64)).save(tmp_path / "3.bmp")
    assert tours.open(tmp_path).aspect == 0
    assert np.ptp(tours.pixels(tmp_path), axis=0).mean() < 8


def test_a_reduced_jpeg_keeps_the_detail_of_its_crop(tours, tmp_path):
    stripes = np.tile(np.repeat([0, 200], 4).astype("u1"), (192, 64))
    Image.fromarray(stripes).save(tmp_path / "a.jpg", quality=95)
    assert tours.pixels(tmp_path, "--crop", 4 / 3).std() > 90


def test_a_huge_picture_is_refused_by_its_header(tours, tmp_path):
    path = tmp_path / "a.png"
    picture().save(path)
    content = bytearray(path.read_bytes())
    content[16:24] = struct.pack(">II", 30000, 30000)
    content[29:33] = struct.pack(">I", zlib.crc32(content[12:29]))
    path.write_bytes(content)
    assert "a.png: 30000x30000 is past the limit" in tours.error(tmp_path)


def save_16_bits(path, samples):
    height, width = samples.shape
    if path.suffix == ".pgm":
        path.write_bytes(b"P5 %d %d 65535\n" % (width, height) + samples.astype(">u2").tobytes())
    elif path.suffix == ".y4m":
        path.write_bytes(b"YUV4MPEG2 W%d H%d F5:1 Cmono16\nFRAME\n" % (width, height)
                         + samples.astype("<u2").tobytes())
    else:
        Image.fromarray(samples.astype("u2")).save(path)
    return path


@pytest.mark.parametrize("extension", ["png", "tif", "pgm", "y4m"])
def test_16_bits_give_the_picture_whatever_part_of_the_range_they_use(tours, tmp_path, extension):
    levels = grey(ImageOps.autocontrast(picture((160, 120)).convert("L")))
    for offset, gain in [(0, 257), (0, 64), (0, 16), (0, 4), (29300, 2)]:
        samples = offset + gain * levels
        samples[0, [0, 5]] = 0, 65535  # a dead and a hot pixel
        path = save_16_bits(tmp_path / f"a.{extension}", samples)
        assert abs(tours.pixels(path, size=(160, 120))[0] - levels).mean() < 4, gain


def test_16_bits_of_noise_are_not_stretched_into_a_texture(tours, tmp_path):
    noise = np.random.RandomState(1).normal(3000, 500, (120, 160))
    seen = tours.pixels(save_16_bits(tmp_path / "a.png", noise), size=(160, 120))
    assert seen.std() < 16


def tiff_of_16_bits(samples, order, is_planar, tile):
    """Pillow writes no tiles, planes or 16-bit colour."""
    height, width, channels = samples.shape
    down, across = tile or (height // 2, width)
    padded = np.pad(samples, [(0, -height % down), (0, -width % across), (0, 0)])
    blocks = [plane[y:y + down, x:x + across].astype(order + "u2").tobytes()
              for plane in (padded.transpose(2, 0, 1) if is_planar else [padded])
              for y in range(0, height, down) for x in range(0, width, across)]
    count, size = len(blocks), len(blocks[0])
    lists = 8 + count * size
    offsets, sizes = (count, lists), (count, lists + 4 * count)
    tags = {256: width, 257: height, 258: 16, 262: 2 if channels == 3 else 1, 277: channels,
            284: 1 + is_planar}
    tags = {tag: (1, value) for tag, value in tags.items()}
    tags.update({322: (1, across), 323: (1, down), 324: offsets, 325: sizes} if tile else
                {273: offsets, 278: (1, down), 279: sizes})
    return b"".join([
        b"II" if order == "<" else b"MM", struct.pack(order + "HI", 42, lists + 8 * count), *blocks,
        struct.pack(f"{order}{2 * count}IH", *range(8, lists, size), *[size] * count, len(tags)),
        *(struct.pack(order + "HHII", tag, 4, *tags[tag]) for tag in sorted(tags)), bytes(4)])


@pytest.mark.parametrize("channels, order, is_planar, tile", [
    (1, ">", False, (32, 48)), (3, "<", False, None), (3, ">", True, None),
    (3, "<", True, (32, 48))])
def test_every_layout_of_a_16_bit_tiff(tours, tmp_path, channels, order, is_planar, tile):
    levels = grey(ImageOps.autocontrast(picture((160, 120)).convert("L")))
    samples = np.dstack([16 * levels] * channels)
    (tmp_path / "a.tif").write_bytes(tiff_of_16_bits(samples, order, is_planar, tile))
    assert abs(tours.pixels(tmp_path, size=(160, 120))[0] - levels).mean() < 4


def test_a_depth_tiff_is_refused_by_name(tours, tmp_path):
    Image.fromarray(np.ones((48, 64), "f4")).save(tmp_path / "a.tif")
    assert "a.tif: a TIFF of floating-point numbers, such as a depth image" in tours.error(tmp_path)

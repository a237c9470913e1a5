"""Giving a daemon a source, and looking at what it makes of it."""
import io
import struct

import numpy
from PIL import Image


def camera_settings(folder, **keys):
    """The arguments for a daemon with these keys under [camera]."""
    path = folder / "camera.conf"
    path.write_text("[camera]\n" + "".join(f"{key} = {value}\n" for key, value in keys.items()))
    return "--config", path, "--no-hints"


def frame_message(encoding, picture, size=(0, 0), stride=0, flags=0, stamp=0, version=1):
    """As docs/cameras.md lays it out."""
    return struct.pack("<4sI16sIIIIq", b"RMDF", version, encoding.encode(), *size, stride, flags,
                       stamp) + picture


def encoded(image, kind="JPEG"):
    file = io.BytesIO()
    image.save(file, kind, quality=92)
    return file.getvalue()


def snapshot(daemon):
    """The next picture that the pipeline sees."""
    reply, png = daemon.request("snapshot", format="png")
    assert reply["ok"], reply
    return numpy.asarray(Image.open(io.BytesIO(png))).astype(int)


def nanoseconds(time):
    return time["sec"] * 10**9 + time["nanosec"]


def seconds(time):
    return nanoseconds(time) / 1e9

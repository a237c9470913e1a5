"""Drives through the simulated flat as rows of a tour, for tests that cut and change them."""
import json
from types import SimpleNamespace

import numpy
import pytest
from PIL import Image


@pytest.fixture(scope="session")
def flat(program, tmp_path_factory):
    """Rows of path, room, x, y and heading: the drive that `sim_model` was taught, and another."""
    def export(name):
        folder = tmp_path_factory.mktemp("drive")
        pixels = folder / "pixels"
        shown = program("tests/tools/show_tour")(name, "--pixels", pixels).stdout
        frames = numpy.fromfile(pixels, numpy.uint8).reshape(-1, 240, 320)
        rows = [{"path": folder / f"{number}.pgm", "room": frame["room"],
                 **dict(zip(("x", "y", "heading"), frame["pose"]))}
                for number, frame in enumerate(json.loads(shown)["frames"])]
        for row, frame in zip(rows, frames, strict=True):
            Image.fromarray(frame).save(row["path"])
        return rows
    return SimpleNamespace(taught=export("sim"), other=export("sim:seed=2,light=cloudy"))


def without_poses(rows):
    return [{"path": row["path"], "room": row["room"]} for row in rows]


def with_odometry(rows, scale=1.0):
    """It starts at the origin, and does not notice a step of over a metre."""
    position, heading, result = 0j, 0.0, []
    for before, row in zip(rows[:1] + rows, rows):
        step = complex(row["x"] - before["x"], row["y"] - before["y"])
        if abs(step) <= 1:
            position += scale * step * numpy.exp(1j * (heading - before["heading"]))
            heading += row["heading"] - before["heading"]
        result.append({**row, "odom_x": position.real, "odom_y": position.imag,
                       "odom_heading": heading})
    return result


def redrawn(rows, folder, draw):
    """`draw` turns a frame's number and pixels into other pixels."""
    folder.mkdir()
    for number, row in enumerate(rows):
        pixels = draw(number, numpy.array(Image.open(row["path"]).convert("L"), numpy.float32))
        Image.fromarray(pixels.clip(0, 255).astype("u1")).save(folder / f"{number}.pgm")
    return [{**row, "path": folder / f"{number}.pgm"} for number, row in enumerate(rows)]

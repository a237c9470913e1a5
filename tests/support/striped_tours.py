"""Tiny tours that train in a moment. Each room is noisy stripes at an angle of its own, within a
right angle so that no room mirrors another."""
import csv

import numpy
from PIL import Image

SIZE = "128x96"


def write_view(path, angle, random):
    rows, columns = numpy.mgrid[:96, :128]
    along = columns * numpy.cos(angle) + rows * numpy.sin(angle)
    view = 128 + 70 * numpy.sin(along * random.uniform(0.25, 0.3) + random.uniform(0, 6))
    view += random.normal(0, 8, view.shape)
    Image.fromarray(view.clip(0, 255).astype("uint8")).save(path)


def write_rows(path, rows):
    with open(path, "w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)
    return path


def read_rows(path):
    with open(path, newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def frames_of(tour):
    """The rows, with paths that hold wherever they are written."""
    return [{**row, "path": tour.parent / row["path"]} for row in read_rows(tour)]


def write_tour(path, rooms, frames=20, seed=1):
    """A room's look depends on its place in `rooms`, so reordering them makes labels wrong."""
    random, rows = numpy.random.default_rng(seed), []
    for place, room in enumerate(rooms):
        for _ in range(frames):
            image = path.with_name(f"{path.stem}-{len(rows)}.pgm")
            write_view(image, numpy.pi / 2 * place / (len(rooms) - 1), random)
            rows.append({"path": str(image), "room": room})
    return write_rows(path, rows)

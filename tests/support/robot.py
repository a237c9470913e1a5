"""A roomd whose every frame the test chooses: views of textured walls, fed through a pipe."""
import csv
import functools
import subprocess

import numpy
import pytest

WALL_LENGTH = 4096
# A recipe that trains in a moment.
SMALL = ("--size", "96x72")


@functools.cache
def wall(pattern, height):
    """Patterns differ in the direction of their stripes; a noisy phase keeps views apart."""
    random = numpy.random.default_rng(pattern)
    y, x = numpy.mgrid[:height, :WALL_LENGTH]
    along = [x, y, (x + y) * 0.7, (x - y) * 0.7][pattern]
    patches = random.normal(size=(height // 16 + 1, WALL_LENGTH // 16))[y // 16, x // 16]
    return (128 + 70 * numpy.sin(along / 2.5 + patches / 2) + 12 * patches).astype(numpy.uint8)


class Robot:
    def __init__(self, start_daemon, *arguments, size=(160, 120), hints=False, **options):
        arguments = ("--source", "-", "--fast", *arguments, *([] if hints else ["--no-hints"]))
        self.daemon = start_daemon(*arguments, stdin=subprocess.PIPE, bufsize=0, **options)
        self.width, self.height = size
        self.position = self.frames = 0
        self.daemon.process.stdin.write(b"YUV4MPEG2 W%d H%d F5:1 Cmono XCOLORRANGE=FULL\n" % size)

    def view(self, pattern):
        self.position = (self.position + 7) % (WALL_LENGTH - self.width)
        return wall(pattern, self.height)[:, self.position:self.position + self.width]

    def send(self, picture):
        self.daemon.process.stdin.write(b"FRAME\n" + picture.astype(numpy.uint8).tobytes())
        self.frames += 1

    def show(self, pictures):
        """Returns the status once all are labelled."""
        for picture in pictures:
            self.send(picture)
        return self.daemon.status_when(lambda status: status["frames"] == self.frames)

    def drive(self, pattern, frames):
        return self.show(self.view(pattern) for _ in range(frames))

    def teach(self, rooms, frames=30):
        """One tour through `rooms`, a dictionary of names and patterns."""
        for room, pattern in rooms.items():
            self.daemon.ask("teach", room=room)
            self.drive(pattern, frames)
        return self.daemon.ask("teach-stop")["stopped"]

    def rooms(self):
        return {room["name"]: room["frames"] for room in self.daemon.ask("taught")["rooms"]}


def rows_of(tour_csv):
    with open(tour_csv, encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


@pytest.fixture
def start_robot(start_daemon):
    return functools.partial(Robot, start_daemon)

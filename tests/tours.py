"""Opening tours as roomd does, through tests/tools/show_tour."""
import json
from types import SimpleNamespace

import numpy as np
import pytest
from PIL import Image


class Tours:
    def __init__(self, tool, scratch):
        self.tool, self.scratch = tool, scratch

    def open(self, *arguments, **options):
        """The rooms, notices and aspect, and a list for each field of the frames."""
        tour = json.loads(self.tool(*arguments, **options).stdout)
        frames = tour.pop("frames")
        return SimpleNamespace(**tour, **{key: [f[key] for f in frames] for key in frames[0]})

    def pixels(self, *arguments, size=(64, 48)):
        self.tool("--pixels", self.scratch, "--width", size[0], "--height", size[1], *arguments)
        return np.fromfile(self.scratch, "u1").reshape(-1, size[1], size[0]).astype(int)

    def error(self, *arguments, **options):
        return self.tool("--pixels", self.scratch, *arguments, status=1, **options).stderr


@pytest.fixture
def tours(program, private_folders):
    return Tours(program("tests/tools/show_tour"), private_folders / "pixels")


def picture(size=(64, 48)):
    """Smooth colours with no symmetry."""
    coarse = np.random.RandomState(1).randint(0, 256, (4, 5, 3), "u1")
    return Image.fromarray(coarse).resize(size, Image.Resampling.BICUBIC)


def grey(image):
    return np.asarray(image.convert("L")).astype(int)


def make_images(folder, *names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        Image.new("L", (8, 6)).save(folder / name)

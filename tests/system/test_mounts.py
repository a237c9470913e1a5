"""Rooms taught on one heading are named on every other, by a camera that looks up or all round."""
import json

import numpy as np
import pytest
from PIL import Image

ROOMS = ["hall", "kitchen"]
WIDTH, HEIGHT = 96, 72


def ceiling_view(scene, degrees):
    left, top = (scene.width - WIDTH) // 2, (scene.height - HEIGHT) // 2
    return scene.rotate(degrees, Image.BILINEAR).crop((left, top, left + WIDTH, top + HEIGHT))


def panorama_view(scene, degrees):
    pixels = np.asarray(scene.resize((WIDTH, HEIGHT), Image.BILINEAR))
    return Image.fromarray(np.roll(pixels, WIDTH * degrees // 360, 1))


@pytest.mark.parametrize("mount, view", [("up", ceiling_view), ("panorama", panorama_view)])
def test_rooms_are_named_on_any_heading(program, tours, tmp_path, mount, view):
    headings = [0, 60, 90, 200]
    for room in ROOMS:
        scenes = tours.pixels(f"sim:room={room},frames=20", size=(160, 120)).astype("u1")
        for degrees in headings:
            folder = tmp_path / str(degrees) / room
            folder.mkdir(parents=True)
            for number, scene in enumerate(scenes):
                view(Image.fromarray(scene), degrees).save(folder / f"{number}.pgm")
    roomctl, model = program("roomctl"), tmp_path / "mount.model"
    roomctl("train", tmp_path / "0", "-o", model, "--mount", mount, "--size", f"{WIDTH}x{HEIGHT}",
            "--set", "words=128", "--set", "branches=4")
    for degrees in headings[1:]:
        scores = json.loads(roomctl("eval", model, tmp_path / str(degrees), "--json").stdout)
        assert all(room["named"] > 0.6 and room["best_right"] > 0.8 for room in scores["rooms"])

"""A model keeps the part of the picture that it was trained on, and every command uses it."""
import json

import numpy as np
import pytest
from PIL import Image

from support.daemon import split

SIZE = (96, 72)


def test_training_eval_classify_and_the_daemon_see_the_same_eye(program, tours, tmp_path):
    """In the test drive, the left half shows the other room."""
    rooms = ["hall", "kitchen"]
    views = [tours.pixels(f"sim:room={room},frames=12", size=SIZE).astype("u1") for room in rooms]
    for drive, swapped in [("taught", 0), ("test", 1)]:
        for index, room in enumerate(rooms):
            (tmp_path / drive / room).mkdir(parents=True)
            for number, eye in enumerate(views[index]):
                other = views[index ^ swapped][number]
                pair = np.hstack([other, other, eye])
                Image.fromarray(pair).save(tmp_path / drive / room / f"{number}.pgm")
    roomctl, model = program("roomctl"), tmp_path / "right.model"
    roomctl("train", tmp_path / "taught", "-o", model, "--crop", "66.667%, 0, 33.333%, 100%",
            "--size", "96x72", "--set", "words=64", "--set", "branches=4", "--set", "places=0",
            "--set", "reject=blind")
    summary = json.loads(roomctl("inspect", model, "--json").stdout)
    assert summary["aspect"] == pytest.approx(4 / 3, rel=0.01)

    scores = json.loads(roomctl("eval", model, tmp_path / "test", "--json").stdout)
    assert [room["raw_right"] for room in scores["rooms"]] == [1, 1]
    classified = roomctl("classify", model, tmp_path / "test/kitchen/3.pgm").stdout
    assert classified.split("\t")[1] == "kitchen"

    def replayed(*arguments):
        output = program("roomd")("--model", model, "--source", tmp_path / "test", "--fast",
                                  "--print", "--no-hints", *arguments, text=False).stdout
        return [fields["raw"] for topic, fields in map(split, output.splitlines())
                if topic == "room"]

    assert replayed() == ["hall"] * 12 + ["kitchen"] * 12
    assert replayed("--crop", "0,0,33.333,100") == ["kitchen"] * 12 + ["hall"] * 12


@pytest.mark.parametrize("option, value", [("--crop", "middle"), ("--crop", "50,0,60,100"),
                                           ("--crop", "0,0,0.5,1"), ("--mount", "down")])
def test_a_bad_crop_or_mount_is_refused_with_the_choices(program, tmp_path, option, value):
    model = tmp_path / "flat.model"
    for command in (["roomd", "--source", "sim"], ["roomctl", "train", "sim", "-o", model]):
        run = program(command[0])(*command[1:], option, value, status=None)
        assert run.returncode and f"{option[2:]} takes" in run.stderr and value in run.stderr

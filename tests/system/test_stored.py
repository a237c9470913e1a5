"""Files in every released format still open and work. All show the first frames of `sim`."""
import json
import shutil
from pathlib import Path

import pytest

from support.daemon import split

STORED = Path(__file__).parent.parent / "stored"


@pytest.mark.parametrize("name", ["format-1-default.model", "format-1-paper.model",
                                  "format-2-default.model"])
def test_a_stored_model_knows_its_rooms(roomctl, name):
    found = json.loads(roomctl("eval", STORED / name, "sim:frames=260", "--no-hints",
                               "--json").stdout)["mean"]
    assert found["taught"] == 260 and found["raw_right"] > 0.8


def test_a_stored_map_gives_poses(roomctl):
    """This also fails if keypoints change so that the stored ones no longer match."""
    found = json.loads(roomctl("eval", STORED / "format-2-default.model", "sim:frames=60",
                               "--json").stdout)["mean"]
    assert found["located"] > 0.8 and found["median_error"] < 0.2


@pytest.fixture
def state(tmp_path):
    return shutil.copytree(STORED / "format-1-state", tmp_path / "state")


def test_a_stored_place_memory_gives_hints(program, state):
    """This also fails if features change so that the stored ones no longer match."""
    printed = program("roomd")("--source", "sim:frames=6", "--fast", "--print", "--state", state)
    matches = [fields["match"] for topic, fields in map(split, printed.stdout.splitlines())
               if topic == "hint"]
    assert [(match["run"], match["frame"], match["room"]) for match in matches] == [
        ("bf5990dd3c789032", frame, "hall") for frame in range(6)]
    assert matches[0]["stamp"] == {"sec": 1798917662, "nanosec": 32487666}


def test_a_stored_tour_is_listed_and_read(start_robot, tours, state):
    [tour] = start_robot("--state", state).daemon.ask("taught")["tours"]
    assert (tour["name"], tour["started"]) == ("1", 1798917663)
    assert tour["rooms"] == [{"name": "Küche", "frames": 5}, {"name": "hall", "frames": 3}]
    assert tours.open(tour["file"]).number == list(range(8))

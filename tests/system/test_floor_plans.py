"""--rooms: labels from the polygons of a GeoJSON file."""
import csv
import json
import sys

import pytest

from support.floor_plans import feature, ring, write_features
from support.robot import wall

TINY = ("--size", "64x64", "--set", "words=64", "--set", "branches=1", "--set", "keyframes=0")


@pytest.fixture
def label(roomctl, tmp_path):
    """Trains on a frame at each x from 0.5 to 11.5, with y 1. Gives each room's frames and the
    notes; or with another status, only the messages."""
    def run(features, status=0, **columns):
        with open(tmp_path / "tour.csv", "w") as file:
            writer = csv.writer(file)
            writer.writerow(["path", "x", "y", *columns])
            for frame in range(12):
                view = wall(frame // 3, 64)[:, 9 * frame:9 * frame + 64]
                (tmp_path / f"{frame}.pgm").write_bytes(b"P5 64 64 255\n" + view.tobytes())
                writer.writerow([f"{frame}.pgm", frame + 0.5, 1,
                                 *(cells[frame] for cells in columns.values())])
        rooms = write_features(tmp_path / "rooms.geojson", features)
        done = roomctl("train", tmp_path, "--rooms", rooms, "-o", tmp_path / "model", "--json",
                       *TINY, status=status)
        if status != 0:
            return done.stderr
        learnt = json.loads(done.stdout)["rooms"]
        return {room["name"]: room["labelled_frames"] for room in learnt}, done.stderr
    return run


def test_frames_get_the_room_that_holds_them(label):
    rooms, notes = label([
        feature("hall", ring(0, 0, 3.5, 2), ring(1, 0.5, 2, 1.5)),  # a hole, and a shared wall
        feature(101, [ring(3.5, 0, 5, 2)], [ring(6, 0, 7, 2)[:-1]], kind="MultiPolygon"),
        feature("den", ring(7, 0, 10, 2)), feature("nook", ring(9, 0, 11, 2)),
        feature("HALL", ring(11, 0, 12, 2)), feature("attic", ring(0, 5, 3, 8)),
        feature("dock", 1, 1, kind="Point")], room=["typed"] * 12)
    assert {name.lower(): frames for name, frames in rooms.items()} == {
        "hall": 3, "101": 3, "den": 2, "nook": 1}
    for expected in ["'den' and 'nook' overlap by about 2.0", "no frame falls in 'attic'\n",
                     "2 lie in no room and 1 in several", "no polygons: 1"]:
        assert expected in notes


def test_rooms_of_other_maps_are_other_rooms(label):
    floors = ["ground"] * 5 + ["first"] * 7
    plan = [feature(f"{floor} hall", ring(0, 0, 12, 2), map=floor) for floor in set(floors)]
    rooms, notes = label(plan, map=floors)
    assert rooms == {"ground hall": 5, "first hall": 7} and "overlap" not in notes
    assert "column map" in label(plan, status=1)
    assert "'cellar'" in label(plan, status=1, map=["cellar"] * 12)
    assert 'property "map"' in label([feature("hall", ring(0, 0, 12, 2))], status=1, map=floors)


@pytest.mark.parametrize("scale, shift", [(100, 0), (20, 0), (1e-5, 48), (1, 500)])
def test_outlines_in_another_unit_or_frame_are_refused(label, scale, shift):
    plan = [feature(name, ring(*(scale * side + shift for side in sides)))
            for name, sides in [("a", (0, 0, 0.3, 4)), ("b", (0.3, 0, 6, 4)), ("c", (6, 0, 12, 4))]]
    message = label(plan, status=1)
    assert "rooms.geojson" in message and "poses x 0.5 to 11.5" in message


@pytest.mark.parametrize("rooms, scale, shift, advice", [
    (12, 1, 0, None),  # a drive need not enter every room
    (4, 1 / 0.3048, 0, "read as feet:"),
    (4, 1, 2, "moved by about -2.0 m in x and 0.0 m in y:"),
    (4, 1 / 0.3048, 2, "read as feet and moved by about -2.0 m in x")])
def test_outlines_in_feet_or_shifted_get_a_note(label, rooms, scale, shift, advice):
    plan = [feature(room, ring(scale * (3 * room + shift), 0, scale * (3 * room + 3 + shift),
                               scale * 2)) for room in range(rooms)]
    if advice:
        assert f"far better if {advice}" in label(plan, status=None)
    else:
        assert "far better" not in label(plan)[1]


@pytest.mark.parametrize("features, cause", [
    ([], "no Polygon"), ([feature("", ring(0, 0, 1, 1))], 'feature 1: a polygon needs'),
    ([feature("a", *ring(0, 0, 1, 1))], "'a': a Polygon's coordinates"),
    ([feature("a", [[0, 0], [1, "1"], [1, 0]])], "pair of numbers"),
    ([feature("a")], "no corners")])
def test_a_bad_file_is_refused_with_its_cause(label, features, cause):
    assert cause in label(features, status=1)


def test_import_says_what_it_needs_and_train_points_to_it(roomctl, tmp_path):
    (tmp_path / "bag").mkdir()
    (tmp_path / "bag/drive.mcap").touch()
    for bag in ("bag", "bag/drive.mcap"):
        assert "roomctl import" in roomctl("train", tmp_path / bag, "-o", tmp_path / "model",
                                           status=1).stderr
    python = tmp_path / "python3"
    for path in ("", tmp_path):  # no Python, and one without its site's packages
        python.write_text(f'#!/bin/sh\nexec {sys.executable} -S "$@"\n')
        python.chmod(0o755)
        message = roomctl("import", tmp_path / "bag", "-o", tmp_path / "tour", status=1,
                          env={"PATH": str(path or tmp_path / "bag")}).stderr
        assert "rosbags" in message and not (tmp_path / "tour").exists()

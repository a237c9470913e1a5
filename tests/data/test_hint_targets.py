"""Precision and recall of the daemon's hints on real loops, scored here with no help from roomd."""
import json
import math

import numpy
import pytest
from support.daemon import split
from support.striped_tours import frames_of, read_rows, write_rows


@pytest.fixture(scope="module")
def store_model(roomctl, data, tmp_path_factory):
    """Hints take only the frame's shape from a model, so a few unlabelled frames will do."""
    folder = tmp_path_factory.mktemp("store")
    frames = [{"path": row["path"]} for row in frames_of(data / "egocart" / "tour4.csv")[::50]]
    roomctl("train", write_rows(folder / "tour.csv", frames), "-o", folder / "store.model")
    return folder / "store.model"


@pytest.fixture
def hints_on(program, store_model, tmp_path):
    """Replays the frames as one stream. Maps each hinted frame to its match."""
    def replay(frames, fps):
        tour = write_rows(tmp_path / "stream.csv", [{"path": row["path"]} for row in frames])
        printed = program("roomd")("--model", store_model, "--source", tour, "--fps", fps,
                                   "--fast", "--print").stdout
        return {fields["frame"]: fields["match"]["frame"]
                for topic, fields in map(split, printed.splitlines()) if topic == "hint"}
    return replay


@pytest.mark.parametrize("name, recall", [("rtabmap-office", 0.8), ("lip6-outdoor", 0.85)])
def test_listed_loops(hints_on, roomctl, store_model, data, name, recall):
    tour, loops = data / name / "tour.csv", data / name / "loops.csv"
    pairs = {(int(row["frame"]), int(row["match"])) for row in read_rows(loops)}
    hints = hints_on(frames_of(tour), 1)
    right, revisits = len(pairs & hints.items()), len({frame for frame, _ in pairs})
    assert right >= 0.995 * len(hints) and right >= recall * revisits

    reported = json.loads(
        roomctl("eval", store_model, tour, "--fps", 1, "--pairs", loops, "--json").stdout)["hints"]
    assert (reported["hints"], reported["right"], reported["revisits"]) == (
        len(hints), right, revisits)


def test_a_second_tour_of_the_store(hints_on, data):
    first, second = (frames_of(data / "egocart" / f"tour{number}.csv") for number in (4, 6))
    poses = numpy.array([[float(row[key]) for key in ("x", "y", "heading")]
                         for row in first + second])

    def near(pose, others, metres, degrees):
        east, north, turn = (others - pose).T
        return (numpy.hypot(east, north) <= metres) & (
            numpy.cos(turn) >= math.cos(math.radians(degrees)))

    hints = hints_on(first + second, 5)
    right = {frame for frame, match in hints.items() if near(poses[frame], poses[match], 2, 45)}
    revisits = {frame for frame in range(len(first), len(poses))
                if near(poses[frame], poses[:len(first)], 1, 30).any()}
    assert len(right) >= 0.995 * len(hints)
    assert len(right & revisits) >= 0.95 * len(revisits)


def test_heading_for_a_distant_view_is_not_standing(program, data):
    printed = program("roomd")("--source", data / "lip6-outdoor" / "tour.csv", "--fps", 1,
                               "--fast", "--print").stdout
    _, status = split(printed.splitlines()[-1])
    assert status["hints"]["outcomes"]["standing"] == 0


def test_no_hint_joins_two_sets(hints_on, data):
    tours = "egocart/tour1.csv", "rtabmap-office/tour.csv", "lip6-outdoor/tour.csv"
    frames = [{**row, "set": tour} for tour in tours for row in frames_of(data / tour)[:600]]
    hints = hints_on(frames, 1)
    assert hints and all(frames[frame]["set"] == frames[match]["set"]
                         for frame, match in hints.items())


def test_few_hints_join_two_floors_of_the_tower(hints_on, data):
    frames = frames_of(data / "tower" / "walk.csv")
    hints = hints_on(frames, 1)
    floors = [row["room"] for row in frames]
    assert sum(floors[frame] != floors[match] for frame, match in hints.items()) <= 10

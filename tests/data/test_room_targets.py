"""Accuracy on real tours: trained on EgoCart's tour 4, tested on three other drives."""
import json
import math

import numpy
import pytest
from PIL import Image, ImageFilter
from support import scoring
from support.flat import redrawn, with_odometry
from support.striped_tours import frames_of, read_rows, write_rows

LEFT_OUT = {"zone02", "zone05", "zone09"}


@pytest.fixture(scope="module")
def store(data):
    return data / "egocart"


@pytest.fixture(scope="module")
def drives(store):
    return [store / f"tour{number}.csv" for number in (0, 1, 6)]


@pytest.fixture(scope="module")
def train(roomctl, tmp_path_factory):
    def run(tour, *options):
        model = tmp_path_factory.mktemp("model") / "trained.model"
        roomctl("train", tour, "-o", model, *options)
        return model
    return run


@pytest.fixture(scope="module")
def score(roomctl):
    """By the room filter alone."""
    return lambda *arguments: json.loads(roomctl("eval", *arguments, "--no-hints", "--json").stdout)


@pytest.fixture(scope="module")
def match(roomctl):
    """With the map, as by default."""
    return lambda *arguments: json.loads(roomctl("eval", *arguments, "--json").stdout)


@pytest.fixture(scope="module")
def default_model(train, store):
    return train(store / "tour4.csv")


@pytest.fixture(scope="module")
def models_without_some_zones(train, store, tmp_path_factory):
    rows = [row for row in frames_of(store / "tour4.csv") if row["room"] not in LEFT_OUT]
    tour = write_rows(tmp_path_factory.mktemp("tour") / "taught.csv", rows)
    return [train(tour, "--seed", seed) for seed in (1, 2, 3)]


def test_rooms_and_poses(match, default_model, drives):
    mean = match(default_model, *drives)["mean"]
    assert mean["best_right"] >= 0.935 and mean["calibration_error"] <= 0.05
    assert mean["named"] >= 0.92 and mean["right_when_named"] >= 0.955
    assert mean["changes_per_true_change"] <= 1.15 and mean["median_delay"] <= 2
    assert mean["located"] >= 0.87 and mean["median_error"] <= 0.22
    assert mean["located_within_1m"] >= 0.98 and mean["located_within_2m"] >= 0.997
    assert 0.9 <= mean["inside_ellipse"] <= 0.99


def test_odometry_with_a_scale_error(match, default_model, store, tmp_path):
    rows = [{**row, **{key: float(row[key]) for key in ("x", "y", "heading")}}
            for row in frames_of(store / "tour1.csv")]
    tour = write_rows(tmp_path / "wheels.csv", with_odometry(rows, 0.9))
    mean = match(default_model, tour)["mean"]
    assert mean["within_1m"] >= 0.99 and mean["within_half_m_10deg"] >= 0.93
    assert mean["named"] >= 0.98


def test_a_longer_lens(match, default_model, store, tmp_path):
    def zoomed(_, pixels):
        return numpy.asarray(Image.fromarray(pixels).resize((256, 144), box=(37, 14, 219, 117)))
    rows = redrawn(frames_of(store / "tour6.csv")[1000:1600], tmp_path / "zoomed", zoomed)
    mean = match(default_model, write_rows(tmp_path / "zoomed.csv", rows))["mean"]
    assert mean["named"] >= 0.8 and mean["located"] >= 0.75
    assert mean["located_within_1m"] >= 0.98 and mean["median_error"] <= 0.3


def test_aisles_that_were_not_taught_are_not_taken_for_their_like(train, match, store):
    """Tour 6 leaves out many of the aisles and directions that the others drive."""
    tours = [store / f"tour{number}.csv" for number in (0, 1, 4)]
    for tour in match(train(store / "tour6.csv"), *tours)["tours"]:
        assert tour["located"] >= 0.5 and tour["located_within_2m"] >= 0.99


def test_a_robot_that_is_carried_twice_keeps_no_pose(program, default_model, store, tmp_path):
    """After the first time it still counts as parked, with its view hidden. Then it is put down all
    along the tour, in taught views and in others."""
    tour = frames_of(store / "tour0.csv")
    before = frames_of(store / "tour1.csv")[1195:1200] + tour[1508:1528]
    drives = [before + tour[start:start + 10] for start in range(8, 1400, 40)]
    rows = [{**row, "time": 20 * number + frame / 5}
            for number, drive in enumerate(drives) for frame, row in enumerate(drive)]
    poses = scoring.replay(program("roomd"), default_model,
                           write_rows(tmp_path / "carried.csv", rows))["pose"]
    assert scoring.share(pose["state"] == "located" for pose in poses[24::35]) == 1
    wrong = [pose["state"] == "located"
             and math.dist((pose["x"], pose["y"]), (float(row["x"]), float(row["y"]))) > 2
             for pose, row in zip(poses, rows, strict=True)]
    assert numpy.reshape(wrong, (-1, 35)).sum(axis=1).max() <= 5


def test_no_pose_or_room_in_other_buildings(match, default_model, data):
    tours = data / "tower" / "walk.csv", data / "rtabmap-office" / "tour.csv"
    for tour in match(default_model, *tours, "--fps", 1)["tours"]:
        assert tour["located"] == 0
        assert (tour["null_when_untaught"] or tour["null_when_unlabelled"]) == 1


def test_floors_of_the_tower_from_single_pictures(train, roomctl, data):
    model, queries = train(data / "tower" / "gallery.csv"), frames_of(data / "tower" / "query.csv")
    lines = roomctl("classify", model, "--json", *(row["path"] for row in queries)).stdout
    assert scoring.share(json.loads(line)["best"] == row["room"]
                         for line, row in zip(lines.splitlines(), queries, strict=True)) >= 0.83


def test_the_room_filter_alone(score, default_model, drives):
    mean = score(default_model, *drives)["mean"]
    assert mean["best_right"] >= 0.91
    assert mean["named"] >= 0.85 and mean["right_when_named"] >= 0.94
    assert mean["changes_per_true_change"] <= 1.15 and mean["median_delay"] <= 2
    assert mean["calibration_error"] <= 0.05


def test_simulated_dim_light(score, match, default_model, store, tmp_path):
    rows, random = read_rows(store / "tour6.csv"), numpy.random.default_rng(1)
    for number, row in enumerate(rows):
        blurred = Image.open(store / row["path"]).convert("L").filter(ImageFilter.GaussianBlur(0.7))
        light = numpy.asarray(blurred) / 255
        dim = 120 * light ** 1.4 + random.normal(0, 1.7, light.shape)
        row["path"] = tmp_path / f"{number}.pgm"
        Image.fromarray(dim.round().clip(0, 255).astype("u1")).save(row["path"])
    day, dusk = score(default_model, store / "tour6.csv",
                      write_rows(tmp_path / "dusk.csv", rows))["tours"]
    assert dusk["best_right"] >= day["best_right"] - 0.015
    assert dusk["named"] >= 0.75 and dusk["right_when_named"] >= 0.92
    assert match(default_model, tmp_path / "dusk.csv")["mean"]["named"] >= 0.87


def test_other_places_are_unknown_and_bare_corridors_are_not_blind(score, default_model, data):
    tours = [data / name / "tour.csv" for name in ("rtabmap-office", "lip6-outdoor")]
    for tour in score(default_model, *tours, "--fps", 1)["tours"]:
        assert tour["null_when_unlabelled"] >= 0.99
        assert tour["blind"] < 0.03  # two of the office's frames show a wall and nothing else


@pytest.mark.parametrize("zones, step", [((2, 6), 2), ((0, 1), 1), ((2, 4, 12), 1),
                                         ((4, 5, 7, 8, 15), 8)])
def test_a_small_model_names_no_other_room(train, score, match, data, store, tmp_path, zones, step):
    rows = [row for row in frames_of(store / "tour4.csv")
            if int(row["room"].removeprefix("zone")) in zones]
    model = train(write_rows(tmp_path / "few.csv", rows[::step]))
    office = score(model, data / "rtabmap-office" / "tour.csv", "--fps", 1)["mean"]
    assert office["null_when_unlabelled"] >= 0.9
    assert match(model, store / "tour6.csv")["mean"]["null_when_untaught"] >= 0.95


def test_a_robot_switched_on_in_an_untaught_room_seldom_names_it(train, match, store, tmp_path):
    rows = [row for row in frames_of(store / "tour4.csv") if row["room"] in ("zone05", "zone09")]
    model = train(write_rows(tmp_path / "two.csv", rows))
    starts = [{**row, "time": 20 * number}
              for number, row in enumerate(frames_of(store / "tour6.csv")[::8])]
    mean = match(model, write_rows(tmp_path / "starts.csv", starts))["mean"]
    assert mean["null_when_untaught"] >= 0.9


def test_untaught_zones_are_mostly_unknown(score, match, models_without_some_zones, drives):
    # One model's figure moves by points with its seed, and even with how OpenBLAS rounds.
    nulls = [score(model, *drives)["mean"]["null_when_untaught"]
             for model in models_without_some_zones]
    assert numpy.mean(nulls) >= 0.72
    assert match(models_without_some_zones[0], *drives)["mean"]["null_when_untaught"] >= 0.85


def test_the_daemons_messages_and_eval_agree(score, program, models_without_some_zones, drives):
    model = models_without_some_zones[0]
    for tour, reported in zip(drives, score(model, *drives)["tours"], strict=True):
        messages = scoring.room_messages(program("roomd"), model, tour)
        labels = [row["room"] for row in read_rows(tour)]
        scoring.assert_same_measures(reported, scoring.measures(messages, labels))


def test_few_labels(train, score, store, drives):
    model = train(store / "tour4.csv", "--label-fraction", 0.01)
    assert score(model, *drives)["mean"]["best_right"] >= 0.65


def test_the_paper_recipe(train, score, store, drives):
    model = train(store / "tour4.csv", "--recipe", "paper")
    assert score(model, *drives)["mean"]["raw_right"] >= 0.79


def test_textures_at_angles_that_were_not_taught(train, score, data):
    model = train(data / "outex10" / "upright.csv", "--recipe", "crl", "--size", "128x128",
                  "--set", "invariance=rotation")
    assert score(model, data / "outex10" / "rotated.csv")["mean"]["raw_right"] >= 0.96

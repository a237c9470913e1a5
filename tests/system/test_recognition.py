"""How the room filter alone behaves on drives through the simulated flat that it was not taught."""
import json
import random
from types import SimpleNamespace

import pytest
from PIL import Image
from support.flat import without_poses
from support.scoring import room_messages, share
from support.striped_tours import write_rows

SMALL = ("--size", "128x96")


@pytest.fixture(scope="module")
def drives(flat):
    return SimpleNamespace(taught=without_poses(flat.taught), other=without_poses(flat.other))


@pytest.fixture
def replay(program, sim_model, tmp_path):
    def run(rows, *options, model=sim_model):
        tour = write_rows(tmp_path / "replay.csv", rows)
        return room_messages(program("roomd"), model, tour, *options)
    return run


@pytest.fixture
def train(roomctl, tmp_path):
    def run(rows, *options):
        model = tmp_path / "trained.model"
        roomctl("train", write_rows(tmp_path / "taught.csv", rows), "-o", model, *SMALL, *options)
        return model
    return run


def right(messages, rows, field="best"):
    return share(message[field] == row["room"] for message, row in zip(messages, rows, strict=True))


def first_stay(rows, room):
    start = next(number for number, row in enumerate(rows) if row["room"] == room)
    return rows[start + 5:start + 35]


def test_scores_agree_with_best_and_confidence(replay, drives):
    messages = replay(drives.other)
    assert right(messages, drives.other, "room") > 0.85
    for message in messages:
        scores = message["scores"]
        assert scores[message["best"]] == max(scores.values())
        assert scores[message["best"]] == pytest.approx(max(message["confidence"], 1 / len(scores)),
                                                        abs=1e-3)
        assert sum(scores.values()) == pytest.approx(1, abs=1e-2)


@pytest.mark.parametrize("fps", [1, 5, 20])
def test_a_carried_robot_recovers_within_two_seconds(replay, drives, fps):
    before, after = first_stay(drives.other, "kitchen"), first_stay(drives.other, "bedroom")
    before, after = ([stay[number * 5 // fps] for number in range(6 * fps)]
                     for stay in (before, after))
    rooms = [message["room"] for message in replay(before + after, "--fps", fps)]
    assert rooms[len(before) - 1] == "kitchen"
    assert set(rooms[len(before) + 2 * fps:len(before) + 4 * fps]) == {"bedroom"}


def test_a_covered_lens_is_blind_and_slowly_forgets(replay, drives, tmp_path):
    seen = first_stay(drives.other, "kitchen")
    Image.new("L", (320, 240), 9).save(tmp_path / "covered.png")
    messages = replay(seen + [{"path": tmp_path / "covered.png", "room": ""}] * 100 + seen)
    covered = messages[len(seen):-len(seen)]
    assert {(message["state"], message["room"]) for message in covered} == {("blind", None)}
    assert covered[0]["best"] == "kitchen" and covered[0]["changed"]
    assert covered[-1]["confidence"] < 0.4
    assert messages[-len(seen) + 10]["room"] == "kitchen"


def test_an_untaught_room_is_mostly_unknown(train, replay, drives):
    model = train([row for row in drives.taught if row["room"] != "bedroom"])
    frames = list(zip(replay(drives.other, model=model), drives.other))
    assert share(m["room"] is None for m, row in frames if row["room"] == "bedroom") > 0.6
    assert share(m["room"] == row["room"] for m, row in frames if row["room"] != "bedroom") > 0.7


def test_fifty_unordered_photos_are_enough(train, replay, drives):
    photos = drives.taught[::9] + drives.taught[-1:]
    random.Random(1).shuffle(photos)
    messages = replay(drives.other, model=train(photos))
    assert len(photos) == 50
    assert right(messages, drives.other) > 0.8
    assert right(messages, drives.other, "room") > 0.6


def test_labels_spread_to_unlabelled_frames(train, replay, drives):
    def accuracy(spread):
        model = train(drives.taught, "--label-fraction", 0.03, "--set", f"spread_labels={spread}")
        return right(replay(drives.other, model=model), drives.other)
    assert accuracy("yes") > accuracy("no") + 0.03


@pytest.mark.parametrize("options", [
    "--recipe bovw", "--recipe crl --set pyramid=1x1+1x4", "--set channels=sift,crl",
    "--set scales=2 --set smoothing=1", "--recipe crl --set invariance=shift,zoom,rotation"])
def test_other_channels_and_scales_learn(train, replay, drives, options):
    model = train(drives.taught[::6], *options.split())
    assert right(replay(drives.taught[3::6], model=model), drives.taught[3::6], "raw") > 0.55


def test_every_kernel_level_gives_the_same_messages(program, replay, drives, monkeypatch):
    outcomes = []
    for level in program("tests/tools/time_stages")("--levels").stdout.split():
        monkeypatch.setenv("ROOMD_CPU", level)
        outcomes.append([(message["raw"], message["scores"])
                         for message in replay(drives.other[::8])])
    assert outcomes[0] and all(outcome == outcomes[0] for outcome in outcomes)


@pytest.mark.parametrize("setting", ["kernel=chi2", "dimensions=3", "gamma=0"])
def test_taught_frames_are_named_whatever_the_settings(train, replay, drives, setting):
    taught = first_stay(drives.taught, "kitchen") + first_stay(drives.taught, "lounge")
    assert right(replay(taught, model=train(taught, "--set", setting)), taught, "room") > 0.7


def test_blind_frames_take_no_part_in_training(train, roomctl, drives, tmp_path):
    Image.new("L", (320, 240)).save(tmp_path / "black.png")
    dark = [{"path": tmp_path / "black.png", "room": room} for room in ("kitchen", "lounge")] * 40
    seen = first_stay(drives.taught, "kitchen") + first_stay(drives.taught, "lounge")
    model = train(dark + seen, "--label-fraction", 0.1)
    rooms = json.loads(roomctl("inspect", model, "--json").stdout)["rooms"]
    assert [room["labelled_frames"] for room in rooms] == [3, 3]
    refusal = roomctl("train", write_rows(tmp_path / "dark.csv", dark), "-o", model, status=1)
    assert "every frame is dark" in refusal.stderr


def test_a_model_that_could_not_be_checked_is_not_sure(train, replay, drives):
    photos = [first_stay(drives.taught, room)[0] for room in ("hall", "kitchen", "lounge")]
    assert max(m["confidence"] for m in replay(drives.other[::4], model=train(photos))) < 0.8


def test_an_unlabelled_tour_does_not_teach_other_rooms(train, replay, drives):
    labelled = [row for row in drives.taught if row["room"] != "bedroom"]
    model = train(labelled + [{**row, "room": ""} for row in drives.taught])
    frames = zip(replay(drives.other, model=model), drives.other)
    assert share(m["room"] is None for m, row in frames if row["room"] == "bedroom") > 0.5

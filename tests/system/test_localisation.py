"""Poses, and the rooms that the map confirms, from the daemon's messages in the simulated flat."""
import json
import math
import resource

import numpy
import pytest
from PIL import Image

from support import scoring
from support.flat import redrawn, with_odometry, without_poses
from support.scoring import share
from support.striped_tours import SIZE, write_rows, write_tour

WALL = numpy.kron(numpy.random.default_rng(1).integers(0, 256, (20, 100)), numpy.ones((12, 12)))
QUICK = ("--set", "invariance=shift,motion", "--set", "dimensions=128")


@pytest.fixture
def replay(program, sim_model, tmp_path):
    def run(rows, *options, model=sim_model):
        tour = write_rows(tmp_path / "replay.csv", rows)
        return scoring.replay(program("roomd"), model, tour, *options)
    return run


@pytest.fixture(scope="module")
def train(roomctl, tmp_path_factory):
    def run(*tours, options=QUICK):
        folder = tmp_path_factory.mktemp("model")
        paths = [write_rows(folder / f"{number}.csv", rows) for number, rows in enumerate(tours)]
        roomctl("train", *paths, "-o", folder / "site.model", *options)
        return folder / "site.model"
    return run


def errors(poses, rows):
    """Metres, and infinite while lost."""
    return numpy.array([math.dist((pose["x"], pose["y"]), (row["x"], row["y"]))
                        if pose["state"] == "located" else math.inf
                        for pose, row in zip(poses, rows, strict=True)])


def elsewhere(number, pixels):
    """A drive along a wall of another building."""
    return WALL[:, 8 * number:8 * number + 320]


def test_another_drive_is_located(replay, flat):
    rows = flat.other[:250]
    found = scoring.pose_measures(replay(rows)["pose"],
                                  [(row["x"], row["y"], row["heading"]) for row in rows])
    assert found["located"] > 0.8 and found["located_within_1m"] > 0.98
    assert found["median_error"] < 0.15 and found["inside_ellipse"] > 0.9


def test_repeating_textures_seen_from_off_the_route_are_still_located(roomctl, sim_model):
    """Many of their matches are wrong, as in a look-alike place."""
    tours = [f"sim:seed={seed},light={light},room=kitchen,frames=75"
             for seed in (2, 3) for light in ("day", "cloudy", "night")]
    found = json.loads(roomctl("eval", sim_model, *tours, "--json").stdout)["mean"]
    assert found["located"] > 0.2 and found["located_within_1m"] > 0.85


@pytest.mark.parametrize("zoom", [1.15, 1.4])
@pytest.mark.parametrize("start", [20, 120, 220])
def test_another_lens_is_not_taken_for_another_place(replay, flat, tmp_path, zoom, start):
    def zoomed(_, pixels):
        picture, margin = Image.fromarray(pixels), (1 - 1 / zoom) / 2
        box = numpy.outer([margin, 1 - margin], picture.size).ravel()
        return numpy.asarray(picture.resize(picture.size, box=tuple(box)))
    rows = redrawn(flat.taught[start:start + 30], tmp_path / "zoomed", zoomed)
    missed = errors(replay(rows)["pose"], rows)
    assert numpy.median(missed) < 0.15


@pytest.mark.parametrize("sensors", [list, with_odometry])
def test_a_kidnapped_robot_is_found_again(replay, flat, sensors):
    rows = sensors(flat.taught[20:50] + flat.taught[200:230] + flat.taught[100:130])
    missed = errors(replay(rows)["pose"], rows).reshape(3, 30) > 0.5
    assert not missed[:, 5:].any()


@pytest.mark.parametrize("sensors", [list, with_odometry])
def test_no_pose_or_room_in_another_building(replay, flat, tmp_path, sensors):
    messages = replay(sensors(flat.taught[:30]
                              + redrawn(flat.taught[30:120], tmp_path / "away", elsewhere)))
    assert messages["pose"][29]["state"] == "located"
    assert {pose["state"] for pose in messages["pose"][33:]} == {"lost"}
    assert {room["room"] for room in messages["room"][35:]} == {None}


def test_odometry_carries_the_pose_through_the_dark_and_survives_a_reset(replay, flat, tmp_path):
    dark = redrawn(flat.taught[100:130], tmp_path / "dark", lambda _, pixels: 0 * pixels)
    rows = (with_odometry(flat.taught[:100] + dark + flat.taught[130:150], scale=1.1)
            + with_odometry(flat.taught[150:180]))
    poses = replay(rows)["pose"]
    assert errors(poses, rows)[5:].max() < 0.6
    assert poses[129]["fix_age"] >= 5.9 and poses[129]["covariance"][0] > poses[99]["covariance"][0]


@pytest.mark.parametrize("fps", [5, 30])
def test_a_blind_robot_with_no_odometry_is_lost_before_it_is_far_off(replay, flat, tmp_path, fps):
    dark = redrawn(flat.taught[40:55], tmp_path / "dark", lambda _, pixels: 0 * pixels)
    slow = flat.taught[35:40] + flat.taught[40:41] * 8 + dark
    rows = [{**slow[number * 5 // fps], "time": number / fps}
            for number in range(len(slow) * fps // 5)]
    missed = errors(replay(rows, "--fps", fps)["pose"], rows)
    assert missed[12 * fps // 5] < 0.3 and missed[numpy.isfinite(missed)].max() < 1
    assert math.isinf(missed[-1])


@pytest.mark.parametrize("sensors", [list, with_odometry])
def test_no_pose_after_a_covered_lens_opens_in_another_building(replay, flat, tmp_path, sensors):
    dark = redrawn(flat.taught[40:42], tmp_path / "dark", lambda _, pixels: 0 * pixels)
    away = redrawn(flat.taught[42:60], tmp_path / "away", elsewhere)
    poses = replay(sensors(flat.taught[20:40] + dark + away))["pose"]
    assert poses[21]["state"] == "located"
    assert {pose["state"] for pose in poses[24:]} == {"lost"}


def test_a_taught_window_in_an_untaught_room_gives_no_pose(train, replay, flat):
    """The kitchen and the bathroom have the lounge's windows."""
    model = train(flat.taught[:100])
    for rows in (flat.taught[80:280], with_odometry(flat.taught[80:330])):
        missed = errors(replay(rows, model=model)["pose"], rows)
        assert missed[:40].max() < 0.3 and missed[numpy.isfinite(missed)].max() < 1


def test_one_view_proves_no_more_for_being_seen_again(replay, flat):
    rows = [{**row, "time": 20 * place + look / 5}
            for place, row in enumerate(flat.other[::4]) for look in range(4)]
    located = numpy.isfinite(errors(replay(rows)["pose"], rows)).reshape(-1, 4)
    assert 0.3 < located[:, 0].mean() < 1
    assert (located[:, 0] == located[:, -1]).all()


def test_a_parked_robot_that_is_carried_back_keeps_no_pose(replay, flat, tmp_path):
    away = redrawn(flat.taught[:1], tmp_path / "away", elsewhere)
    poses = replay(away * 15 + flat.taught[40:41] * 20 + away * 5)["pose"]
    assert [pose["state"] for pose in poses[34:]] == ["located"] + ["lost"] * 5


def test_a_parked_robot_keeps_its_room_as_people_pass(replay, flat, tmp_path):
    random = numpy.random.default_rng(1)
    person = numpy.asarray(Image.open(flat.taught[250]["path"]))[:, :110]

    def crowd(number, pixels):
        wide = numpy.pad(pixels, ((0, 0), (110, 110)))
        wide[:, number * 25 % 430:][:, :110] = person
        pixels = wide[:, 110:-110]
        return pixels + random.normal(0, 2, pixels.shape)

    rows = flat.taught[10:30] + redrawn(flat.taught[30:31] * 100, tmp_path / "crowd", crowd)
    assert share(room["room"] == rows[-1]["room"] for room in replay(rows)["room"][20:]) > 0.95


def test_hints_carry_the_relative_pose(replay, flat):
    rows = flat.taught[:150] + flat.other[:120]
    hints = [hint for hint in replay(with_odometry(rows))["hint"] if hint["relative"]]
    assert len(hints) > 30
    misses = []
    for hint in hints:
        now, then, relative = rows[hint["frame"]], rows[hint["match"]["frame"]], hint["relative"]
        step = complex(now["x"] - then["x"], now["y"] - then["y"])
        truth = step * numpy.exp(-1j * then["heading"])
        misses.append(abs(truth - complex(relative["x"], relative["y"])))
    assert numpy.percentile(misses, 90) < 0.15


def test_poses_that_the_pictures_contradict_are_left_out(train, replay, roomctl, flat):
    rows = [dict(row) for row in flat.taught[:330]]
    for row in rows[60:100]:
        row["x"] += 30
    for row in rows[200:250]:
        row["heading"] += 1.5
    model = train(rows)
    built = json.loads(roomctl("inspect", model, "--json").stdout)["map"]
    assert 0.15 < built["poses_left_out"] / built["keyframes"] < 0.45
    missed = errors(replay(flat.taught[:330], model=model)["pose"], flat.taught[:330])
    assert share(missed[110:190] < 0.3) > 0.8 and missed[numpy.isfinite(missed)].max() < 1.5


@pytest.fixture(scope="module")
def floors(train, flat, tmp_path_factory):
    """Two floors with one corridor, each entered from a lobby of its own. Returns the model, and
    the way through each floor on another day."""
    folder, random = tmp_path_factory.mktemp("floors"), numpy.random.default_rng(1)

    def floor(name, day):
        def draw(number, pixels):
            blend = 1 if name == "1" else numpy.clip((number - 40) / 10, 0, 1)
            return blend * pixels + (1 - blend) * pixels[::-1] + random.normal(0, 2, pixels.shape)
        rows = redrawn(flat.taught[:170], folder / (day + name), draw)
        return [{**row, "map": name, "room": ("lobby" if number < 50 else "corridor") + name}
                for number, row in enumerate(rows)]

    return train(floor("1", "a"), floor("2", "a")), {name: floor(name, "b") for name in "12"}


@pytest.mark.parametrize("options", [(), ("--no-hints",)])
@pytest.mark.parametrize("name", "12")
def test_identical_floors(replay, floors, name, options):
    model, drives = floors
    unnamed, corridor = without_poses(drives[name]), "corridor" + name
    through_lobby = replay(unnamed, *options, model=model)["room"][70:]
    assert {room["best"] for room in through_lobby} == {corridor}
    assert share(room["room"] == corridor for room in through_lobby) > (0 if options else 0.9)
    cold = replay(unnamed[80:], *options, model=model)
    assert all(room["room"] is None and room["confidence"] < 0.7 for room in cold["room"])
    assert all(pose["state"] == "lost" for pose in cold["pose"])
    told = replay(drives[name][80:], *options, model=model)
    assert {room["best"] for room in told["room"]} == {corridor}
    assert options or {pose["map"] for pose in told["pose"][5:]} == {name}


def test_a_frame_with_no_past_is_judged_as_classify_judges_it(replay, roomctl, train, sim_model,
                                                              flat):
    """After a start, a gap or a new map name, the room filter does not answer alone. A pose in a
    map with no name would outlast the last of these, so that model has none."""
    for column, model in ("time", sim_model), ("map", train(without_poses(flat.taught))):
        rows = [{**row, column: 20 * number} for number, row in enumerate(flat.other[::15])]
        lines = roomctl("classify", model, "--json", *(row["path"] for row in rows)).stdout
        for room, line in zip(replay(rows, model=model)["room"], lines.splitlines(), strict=True):
            answer = json.loads(line)
            assert room["room"] == answer["room"]
            assert room["confidence"] == pytest.approx(answer["confidence"], abs=0.01)


@pytest.mark.parametrize("blind_frames", [0, 1, 3])
def test_the_first_view_that_is_located_has_the_room_of_its_pose(replay, flat, tmp_path,
                                                                 blind_frames):
    """Many of these views look through a door into the next room."""
    dark = redrawn(flat.other[:blind_frames], tmp_path / "dark", lambda _, pixels: 0 * pixels)
    rows = [{**row, "time": 20 * start + number / 5} for start, lit in enumerate(flat.other[::5])
            for number, row in enumerate(dark + [lit])]
    messages = replay(rows)
    lit = list(zip(rows, messages["room"], messages["pose"]))[blind_frames::blind_frames + 1]
    assert share(room["room"] == row["room"] for row, room, pose in lit
                 if pose["state"] == "located") > 0.98


def test_a_parked_robot_grows_no_surer_for_starting_afresh(replay, flat, tmp_path):
    away = redrawn(flat.taught[:1], tmp_path / "away", elsewhere)
    rooms = replay([{**away[0], "map": name} for name in "a" * 30 + "b" * 10])["room"]
    assert max(room["confidence"] for room in rooms[30:]) < rooms[29]["confidence"] + 0.1


@pytest.mark.parametrize("columns, unnamed", [(list, 0.85), (without_poses, 0.6)])
def test_a_model_of_two_rooms_seldom_names_another(train, replay, flat, columns, unnamed):
    """Without poses, seeing a taught room through its door cannot be told from being in it."""
    taught = {"kitchen", "hall"}
    model = train(columns([row for row in flat.taught if row["room"] in taught]), options=())
    pairs = list(zip(replay(flat.other, model=model)["room"], flat.other))
    assert share(room["room"] == row["room"] for room, row in pairs if row["room"] in taught) > 0.6
    assert share(room["room"] is None for room, row in pairs if row["room"] not in taught) > unnamed


def test_rooms_with_nothing_to_match_are_still_named(roomctl, program, tmp_path):
    rooms, model = ["a", "b", "c"], tmp_path / "stripes.model"
    roomctl("train", write_tour(tmp_path / "taught.csv", rooms), "-o", model, "--size", SIZE)
    driven = write_tour(tmp_path / "driven.csv", rooms, seed=2)
    assert share(room["room"] == rooms[room["frame"] // 20]
                 for room in scoring.replay(program("roomd"), model, driven)["room"]) > 0.8


@pytest.mark.parametrize("mebibytes", [200, 340])
def test_training_ends_when_the_address_space_is_short(roomctl, tmp_path, mebibytes):
    def limit():
        resource.setrlimit(resource.RLIMIT_AS, (mebibytes << 20,) * 2)
    result = roomctl("train", "sim:frames=100", "-o", tmp_path / "short.model", status=None,
                     preexec_fn=limit, timeout=60)
    assert result.returncode == 0 or (result.returncode == 1 and "memory" in result.stderr)

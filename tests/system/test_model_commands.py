"""roomctl train, inspect, classify, eval and experiment, as a user or a script meets them."""
import json
import os
import pty
import shutil
import signal
import subprocess

import pytest
from PIL import Image

from support import scoring
from support.striped_tours import SIZE, read_rows, write_rows, write_tour

ROOMS = ["<b>Küche</b>", "hall", "寝室"]
QUICK = ["--size", SIZE, "--recipe", "paper"]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("stripes")


@pytest.fixture(scope="module")
def first(folder):
    return write_tour(folder / "first.csv", ROOMS)


@pytest.fixture(scope="module")
def second(folder):
    return write_tour(folder / "second.csv", ROOMS, seed=2)


@pytest.fixture(scope="module")
def model(roomctl, folder, first):
    roomctl("train", first, "--size", SIZE, cwd=folder)
    return folder / "roomd.model"


def run_json(roomctl, *arguments):
    return json.loads(roomctl(*arguments, "--json").stdout)


def test_train_gives_programs_its_result_and_progress(roomctl, first, tmp_path):
    path = tmp_path / "m"
    result = roomctl("train", first, *QUICK, "--label-fraction", 0.5, "--seed", 7, "-o", path,
                     "--json")
    trained = json.loads(result.stdout)
    assert [(room["name"], room["labelled_frames"]) for room in trained["rooms"]] == [
        (name, 10) for name in ROOMS]
    assert (trained["recipe"], trained["seed"], trained["width"]) == ("paper", 7, 128)
    assert trained == {**run_json(roomctl, "inspect", path), "path": str(path), "poor": None,
                       "failing_rooms": []}
    steps = [json.loads(line) for line in result.stderr.splitlines()]
    assert len({step["stage"] for step in steps}) > 1
    assert all(0 <= step["done"] <= step["total"] for step in steps)


def test_train_names_the_rooms_that_it_confuses(roomctl, first, tmp_path):
    rows = read_rows(first)
    twins = [{**row, "room": "twin"} for row in rows if row["room"] == "hall"]
    tour = write_rows(tmp_path / "twins.csv", rows + twins)
    result = roomctl("train", tour, "--size", SIZE, "-o", tmp_path / "m")
    assert any("hall" in line and "twin" in line for line in result.stdout.splitlines())
    assert "held-out stretches" in result.stdout
    assert "\r" not in result.stderr


@pytest.mark.skipif(not os.path.exists("/dev/pts/ptmx"), reason="no terminals, as in a bare chroot")
def test_a_terminal_gets_bars_that_fit_it(roomctl, model, second):
    ours, theirs = pty.openpty()
    roomctl("eval", model, second, stderr=theirs)
    shown = os.read(ours, 1 << 16).decode()
    os.close(ours)
    os.close(theirs)
    assert "#] 100%" in shown
    assert max(len(line.replace("\033[K", "")) for line in shown.split("\r")) < 80


def test_help_lists_every_recipe_and_key(roomctl, model):
    text = roomctl("train", "--help").stdout
    for recipe in ["default", "paper", "sph", "bovw", "crl"]:
        assert f"\n  {recipe} " in text
    for key in run_json(roomctl, "inspect", model)["settings"]:
        assert f"  {key}=" in text


@pytest.mark.parametrize("arguments, status, cause", [
    ("train sim --set no_such_key=1", 2, "no_such_key"),
    ("train sim --recipe tasty", 2, "tasty"),
    ("train sim --size 320", 2, "320"),
    ("train sim --label-fraction 0", 2, "--label-fraction"),
    ("train sim -o no/folder", 1, "no/folder"),
    ("train sim -o .", 1, "is a folder"),
    ("train absent.csv", 1, "absent.csv"),
    ("train TOUR -o TOUR", 1, "overwritten"),
    ("train -o TOUR sim", 1, "is a tour"),
    ("inspect TOUR", 1, "first.csv"),
    ("classify MODEL", 2, "IMAGE"),
    ("eval TOUR MODEL", 1, "first.csv"),
    ("eval MODEL sim --report no/folder", 1, "no/folder"),
    ("eval MODEL sim --report MODEL", 1, "overwritten"),
    ("eval MODEL --report TOUR sim", 1, "is a tour"),
    ("eval MODEL sim --pairs absent.csv", 1, "absent.csv"),
    ("eval MODEL sim --pairs absent.csv --no-hints", 2, "--no-hints"),
    ("experiment shuffled sim", 2, "shuffled"),
    ("experiment video-vs-video sim", 2, "two"),
    ("experiment random sim --fractions 0.5,0.1", 2, "rising"),
    ("experiment random sim --fractions 1", 2, "to test"),
    ("experiment random sim --gammas 0,1", 2, "--gammas"),
    ("experiment random sim --recipes sph,", 2, "recipe"),
    ("experiment random sim --recipes default", 2, "--label-fraction"),
    ("experiment random TOUR --fractions 0.99", 1, "to test"),
    ("experiment video-vs-video TOUR sim:room=kitchen", 1, "in common"),
    ("experiment random sim --report no/folder", 1, "no/folder"),
])
def test_a_fault_is_named_before_the_long_work(roomctl, model, first, tmp_path, arguments, status,
                                               cause):
    words = [{"MODEL": model, "TOUR": first}.get(word, word) for word in arguments.split()]
    result = roomctl(*words, status=status, cwd=tmp_path)
    assert result.stderr.startswith("roomctl") and cause in result.stderr
    assert result.stdout == "" and not os.listdir(tmp_path)


@pytest.mark.parametrize("command, name", [
    ("train sim -o", "unplugged.CSV"),
    ("train sim -o", "cut off.mp4"),
    ("train sim -o", "places.db"),
    ("train -o", "roomd.conf"),
    ("eval MODEL sim --pairs FILE --report", "pairs.txt"),
    ("eval MODEL sim --report", "other.model"),
    ("experiment random sim --report", "other.model"),
])
def test_a_forgotten_output_name_costs_no_file(roomctl, model, tmp_path, command, name):
    path = tmp_path / name
    path.write_text("frame,match\n5,1\n")
    words = [{"MODEL": model, "FILE": path}.get(word, word) for word in command.split()]
    assert "would be overwritten" in roomctl(*words, path, status=1).stderr
    assert path.read_text() == "frame,match\n5,1\n"


@pytest.mark.parametrize("tours", [["sim"], []])
def test_a_newer_model_at_the_output_is_found_before_training(roomctl, model, tmp_path, tours):
    newer = bytearray(model.read_bytes())
    newer[8] += 1  # the format's number
    path = tmp_path / "newer.model"
    path.write_bytes(newer)
    [complaint] = roomctl("train", *tours, "-o", path, status=1).stderr.splitlines()
    assert f"{path}: this model is from a newer roomd" in complaint
    assert path.read_bytes() == newer


@pytest.mark.parametrize("name, before", [("a.HTM", "old"), ("a", ""), ("a", "<!DOCTYPE html>")])
def test_a_report_replaces_an_earlier_one(roomctl, model, second, tmp_path, name, before):
    (tmp_path / name).write_text(before)
    roomctl("eval", model, second, "--report", tmp_path / name)
    assert "Timeline" in (tmp_path / name).read_text()


def test_train_counts_the_frames_that_it_leaves_out(roomctl, first, tmp_path):
    Image.new("L", (128, 96)).save(tmp_path / "dark.png")
    dark = [{"path": tmp_path / "dark.png", "room": room} for room in ["hall", "hall", ""]]
    tour = write_rows(tmp_path / "dim.csv", read_rows(first) + dark)
    notes = roomctl("train", tour, *QUICK, "-o", tmp_path / "m").stderr
    assert "blank: 2 of the labelled frames" in notes
    assert "Note" not in roomctl("train", first, *QUICK, "-o", tmp_path / "m").stderr


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL, "one room"])
def test_an_earlier_model_survives(roomctl, model, first, tmp_path, ending):
    path = shutil.copy(model, tmp_path)
    if ending == "one room":
        tour = write_rows(first.with_name("one.csv"), read_rows(first)[:20])
        roomctl("train", tour, "-o", path, status=1)
    else:
        with subprocess.Popen([*roomctl.command, "train", "sim:frames=5000", "-o", path],
                              stderr=subprocess.PIPE) as training:
            training.stderr.readline()
            training.send_signal(ending)
            assert training.wait() == -ending
    assert os.listdir(tmp_path) == [model.name]
    assert (tmp_path / model.name).read_bytes() == model.read_bytes()


def test_classify_judges_each_image_alone(roomctl, model, second):
    rows = read_rows(second) * 2
    lines = roomctl("classify", model, *(row["path"] for row in rows)).stdout.splitlines()
    assert [line.split("\t")[0] for line in lines] == [row["path"] for row in rows]
    assert lines[:60] == lines[60:]
    assert sum(line.split("\t")[1] == row["room"] for line, row in zip(lines, rows)) > 80
    assert roomctl("classify", model, rows[20]["path"]).stdout.splitlines() == [lines[20]]


def test_classify_shows_blind_views_and_goes_on_past_a_bad_file(roomctl, model, tmp_path):
    dark = os.fsdecode(b"dark\t\033[2J\xff.png")
    Image.new("L", (64, 48)).save(tmp_path / dark)
    result = roomctl("classify", model, "absent.png", dark, status=1, cwd=tmp_path)
    assert "absent.png" in result.stderr
    assert result.stdout.split("\t")[:2] == [r"dark\x09\x1b[2J\xff.png", "(blind)"]
    answer = run_json(roomctl, "classify", model, tmp_path / dark)
    assert (answer["state"], answer["room"]) == ("blind", None)


@pytest.mark.parametrize("path", [[], ["--no-hints"]])
def test_eval_gives_the_figures_of_the_daemons_messages(roomctl, program, model, second, tmp_path,
                                                        path):
    """With times to thin by, and frames that are wrong, untaught, unlabelled and dark."""
    Image.new("L", (128, 96)).save(tmp_path / "dark.png")
    rows = [{**row, "time": index / 10} for index, row in enumerate(read_rows(second) * 3)]
    for index, room in [(30, ROOMS[0]), (70, "attic"), (110, "")]:
        rows[index:index + 8] = [{**row, "room": room} for row in rows[index:index + 8]]
    rows[150:154] = [{**row, "path": tmp_path / "dark.png"} for row in rows[150:154]]
    tours = [second, write_rows(tmp_path / "mixed.csv", rows)]

    found = run_json(roomctl, "eval", model, *tours, "--fps", 4, *path)

    for tour, reported in zip(tours, found["tours"], strict=True):
        messages = scoring.replay(program("roomd"), model, tour, "--fps", 4, *path)["room"]
        labels = [row["room"] for row in read_rows(tour)]
        scoring.assert_same_measures(reported, scoring.measures(messages, labels))
    mixed = found["tours"][1]
    assert mixed["frames"] < len(rows) and mixed["blind"] and mixed["untaught"]
    assert found["mean"]["raw_right"] == pytest.approx(
        sum(tour["raw_right"] for tour in found["tours"]) / 2)
    assert [room["name"] for room in found["rooms"] if not room["taught"]] == ["attic"]
    assert found["hints"] is None and found["mean"]["located"] is None


def test_eval_matches_rooms_whatever_their_case(roomctl, model, second, tmp_path):
    shouted = [{**row, "room": f" {row['room'].upper()} "} for row in read_rows(second)]
    found = run_json(roomctl, "eval", model, write_rows(tmp_path / "shouted.csv", shouted))
    assert found["rooms"] == run_json(roomctl, "eval", model, second)["rooms"]
    assert found["mean"]["raw_right"] > 0.9


def test_eval_says_which_tour_each_column_is(roomctl, model, second, tmp_path):
    for name in ["monday", "a/twin", "b/twin"]:
        (tmp_path / name).mkdir(parents=True)
        write_rows(tmp_path / name / "tour.csv", read_rows(second)[:3])
    lines = roomctl("eval", model, "monday/", "a/twin", "b/twin/", cwd=tmp_path).stdout.splitlines()
    assert lines[0].split() == ["monday", "Tour", "2", "Tour", "3", "Mean"]
    assert [line for line in lines if " is " in line] == ["Tour 2 is a/twin", "Tour 3 is b/twin/"]


def test_eval_says_when_given_training_frames(roomctl, model, first, second, tmp_path):
    report = tmp_path / "report.html"
    text = roomctl("eval", model, first, second, "--report", report).stdout
    assert "trained on 60 of these 120 frames" in text
    assert "trained on 60 of these 120 frames" in report.read_text()
    assert "trained on" not in roomctl("eval", model, second).stdout


def test_a_model_without_rooms_names_none(roomctl, first, second, tmp_path):
    tour = write_rows(tmp_path / "bare.csv", [{"path": row["path"]} for row in read_rows(first)])
    path = tmp_path / "m"
    assert "names no rooms" in roomctl("train", tour, "--size", SIZE, "-o", path).stdout
    found = run_json(roomctl, "eval", path, tour, second, "--report", tmp_path / "report.html")
    assert found["mean"]["null_when_unlabelled"] == found["mean"]["null_when_untaught"] == 1
    assert "\t(unknown)\t" in roomctl("classify", path, read_rows(second)[0]["path"]).stdout


def test_eval_scores_hints_against_poses_or_pairs(roomctl, sim_model, tmp_path):
    tours = ["sim:frames=130,seed=2"] * 2
    by_pose = run_json(roomctl, "eval", sim_model, *tours)["hints"]
    assert by_pose["truth"] == "poses" and by_pose["precision"] > 0.9 and by_pose["recall"] > 0.3
    wrong = write_rows(tmp_path / "pairs.csv",
                       [{"frame": 130 + i, "match": (i + 65) % 130} for i in range(130)])
    by_pair = run_json(roomctl, "eval", sim_model, *tours, "--pairs", wrong)["hints"]
    assert (by_pair["truth"], by_pair["hints"], by_pair["right"]) == ("pairs", by_pose["hints"], 0)
    assert run_json(roomctl, "eval", sim_model, "sim:frames=5", "--no-hints")["hints"] is None


def test_an_experiment_is_repeatable_and_draws_its_curves(roomctl, first, second, tmp_path):
    command = ["experiment", "random", first, second, "--size", SIZE, "--fractions", "0.25,0.5",
               "--repeats", 2]
    found = run_json(roomctl, *command, "--report", tmp_path / "curves.html")
    assert found == run_json(roomctl, *command)
    assert [(result["recipe"], result["fraction"]) for result in found["results"]] == [
        (recipe, fraction) for recipe in ["bovw", "sph", "paper"] for fraction in [0.25, 0.5]]
    assert all(result["accuracy"] > 0.9 for result in found["results"])
    assert (tmp_path / "curves.html").read_text().count("<svg") == 2


def test_an_experiment_keeps_the_values_that_are_set(roomctl, first):
    found = run_json(roomctl, "experiment", "random", first, "--size", SIZE, "--recipes", "paper",
                     "--fractions", 0.5, "--repeats", 1, "--set", "c=5", "--set", "gamma=0.25")
    assert [(result["cost"], result["gamma"]) for result in found["results"]] == [(5, 0.25)]


def test_video_vs_video_tests_on_the_other_tour_only(roomctl, first, second, tmp_path):
    """The third tour's labels are shifted, so only a leak could get them right."""
    shifted = write_tour(tmp_path / "shifted.csv", ROOMS[1:] + ROOMS[:1], seed=3)
    found = run_json(roomctl, "experiment", "video-vs-video", first, second, shifted,
                     "--size", SIZE, "--recipes", "paper", "--fractions", "0.5,1", "--repeats", 1)
    for result in found["results"]:
        assert len({(trial["train"], trial["test"]) for trial in result["trials"]}) == 6
        for trial in result["trials"]:
            expected = str(shifted) not in (trial["train"], trial["test"])
            assert trial["accuracy"] == pytest.approx(expected, abs=0.1)


def test_gamma_zero_is_the_baseline_and_chance_stays_chance(roomctl, first, second, tmp_path):
    rows = read_rows(first) + read_rows(second)
    noise = write_rows(tmp_path / "noise.csv",
                       [{**row, "room": "ab"[index % 2]} for index, row in enumerate(rows)])
    sph, paper = run_json(roomctl, "experiment", "random", noise, "--size", SIZE,
                          "--recipes", "sph,paper", "--fractions", 0.5)["results"]
    assert paper["by_gamma"][0] == pytest.approx(sph["accuracy"])
    assert sph["by_gamma"] is None and sph["deviation"] > 0
    assert 0.25 < paper["accuracy"] < 0.7

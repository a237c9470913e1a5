"""From an empty robot to room labels: teach, list, rename, remove, train and roll back."""
import json
import shutil
import signal

import numpy
import pytest
from PIL import Image

from support.daemon import wait_until
from support.robot import SMALL, rows_of

AWKWARD = ['../<b>Küche</b>, "alt"', "=1+1; 居間"]


def room_now(robot, pattern):
    return robot.drive(pattern, 8)["latest"]["best"]


def test_teach_train_and_roll_back(start_robot, roomctl):
    robot = start_robot()
    assert "no room has been taught" in roomctl("train", status=1).stderr
    for pattern, room in enumerate(AWKWARD):
        assert room in roomctl("teach", room).stdout
        robot.drive(pattern, 40)
    assert "Recorded 40 frames" in roomctl("teach", "--stop").stdout
    assert "Installed" in roomctl("train", *SMALL).stdout
    assert [room_now(robot, pattern) for pattern in (0, 1)] == AWKWARD
    labels = robot.daemon.subscribe("room")
    while not labels.socket.poll(10):
        robot.drive(0, 1)
    label = labels.next()
    assert sorted(label["scores"]) == sorted(AWKWARD) and label["best"] in AWKWARD
    assert sum(label["scores"].values()) == pytest.approx(1, abs=1e-3)
    first = robot.daemon.ask("status")
    assert first["problems"] == []

    roomctl("teach", "cupboard")  # in one short go, and left running
    robot.drive(2, 6)
    second = json.loads(roomctl("train", *SMALL, "--json").stdout)
    assert second["installed"] and room_now(robot, 2) == "cupboard"
    assert "already" in roomctl("train", *SMALL).stdout

    assert first["model"] in roomctl("rollback").stdout
    robot.daemon.stop(signal.SIGKILL)
    daemon = start_robot().daemon
    assert daemon.ask("status")["model"] == first["model"]
    assert daemon.ask("rollback")["model"] == second["model"]


def test_a_poor_model_needs_force(start_robot, roomctl):
    robot = start_robot()
    for _ in range(2):
        robot.position = 0
        robot.teach({"left": 0})
        robot.position = 0
        robot.teach({"right": 0})
    result = roomctl("train", *SMALL, "--json", status=1)
    assert not json.loads(result.stdout)["installed"]
    assert "is taken for" in result.stderr and "--force" in result.stderr
    assert robot.daemon.ask("status")["model"] is None
    roomctl("train", *SMALL, "--force")
    assert robot.daemon.ask("status")["rooms"] == ["left", "right"]


def test_a_named_model_is_never_written_to(start_robot, roomctl, sim_model):
    before = sim_model.read_bytes()
    robot = start_robot("--model", sim_model)
    named = robot.daemon.ask("status")["model"]
    robot.teach({"a": 0, "b": 1})
    assert "restarts" in roomctl("train", *SMALL).stderr
    assert room_now(robot, 1) == "b" and sim_model.read_bytes() == before
    assert robot.daemon.ask("rollback")["model"] == named


@pytest.mark.parametrize("size, saved", [((256, 144), (427, 240)), ((120, 160), (320, 427))])
def test_frames_keep_the_cameras_whole_view(start_robot, sim_model, size, saved):
    robot = start_robot("--model", sim_model, size=size)
    robot.daemon.ask("teach", room="hall")
    picture = robot.view(2)
    robot.show([picture])
    robot.daemon.ask("teach-stop")
    with Image.open(robot.daemon.state / "tours" / "1" / "000000.jpg") as image:
        assert image.size == saved
        assert numpy.abs(numpy.asarray(image.resize(size), int) - picture).mean() < 8


def test_blind_and_duplicate_frames_are_skipped_and_times_show_the_gaps(start_robot, roomctl):
    robot = start_robot()
    noise = numpy.random.default_rng(1).normal(0, 4, (5, 120, 160))
    still = robot.view(0)
    robot.daemon.ask("teach", room="hall")
    robot.show([still, *(still + noise).clip(0, 255), *numpy.zeros((3, 120, 160)), robot.view(0)])
    wait_until(lambda: "3 blind and 5 duplicates" in roomctl("status").stdout, "the counts")
    stopped = robot.daemon.ask("teach-stop")["stopped"]
    assert (stopped["frames"], stopped["duplicates"], stopped["blind"]) == (2, 5, 3)
    rows = rows_of(robot.daemon.ask("taught")["tours"][0]["file"])
    assert [(row["room"], float(row["time"])) for row in rows] == [("hall", 0), ("hall", 1.8)]


def test_recording_stops_by_itself(start_robot):
    robot = start_robot()
    assert robot.daemon.ask("teach", room="hall")["teaching"]["seconds_left"] > 60
    robot.daemon.ask("teach", room="hall", seconds=60.1)  # of the replay's own time
    robot.drive(0, 330)
    assert robot.daemon.ask("teach-stop")["stopped"] is None
    assert robot.rooms()["hall"] == 301

    robot.daemon.ask("teach", room="nothing seen", seconds=0.1)
    robot.daemon.status_when(lambda status: status["teaching"] is None)
    assert [path.name for path in (robot.daemon.state / "tours").iterdir()] == ["1"]
    last = robot.daemon.ask("status")["last_recording"]
    assert (last["room"], last["ended"], last["error"]) == ("nothing seen", "time", None)


def test_frames_reach_the_disk_without_a_stop(start_robot):
    robot = start_robot()
    robot.daemon.ask("teach", room="hall")
    robot.drive(0, 7)
    robot.daemon.status_when(lambda status: status["teaching"]["frames"] == 7)
    robot.daemon.stop(signal.SIGKILL)
    assert start_robot().rooms() == {"hall": 7}


def test_the_quota_stops_recording_and_not_the_labels(start_robot, roomctl, tmp_path):
    (tmp_path / "conf").write_text("quota_mebibytes = 1")
    robot = start_robot("--config", tmp_path / "conf")
    roomctl("teach", "hall")
    robot.drive(0, 150)
    status = robot.daemon.status_when(lambda status: status["teaching"] is None)
    assert "quota" in status["problems"][-1] and status["last_recording"]["ended"] == "quota"
    assert "quota" in roomctl("teach", "--stop", status=1).stderr
    assert "quota" in roomctl("teach", "hall", status=1).stderr
    assert 1 <= robot.daemon.ask("taught")["bytes"] / 2**20 < 1.1
    roomctl("tours", "remove", "1")
    robot.teach({"hall": 0}, frames=2)
    assert len(list(robot.daemon.state.rglob("*.jpg"))) == 2, "undo gives up its space"
    assert "no change" in roomctl("undo", status=1).stderr


def test_rooms_and_tours_are_listed_renamed_and_removed(start_robot, roomctl):
    robot = start_robot()
    robot.teach({"Hall": 0, AWKWARD[0]: 1}, frames=3)
    robot.teach({" hALL ": 0, "den": 2}, frames=4)
    robot.teach({"den": 2}, frames=5)
    assert robot.rooms() == {"Hall": 7, AWKWARD[0]: 3, "den": 9}
    assert roomctl("rooms").stdout.splitlines()[1].split() == ["Hall", "7", "2"]

    roomctl("rooms", "rename", "hall", "hall")
    roomctl("rooms", "rename", AWKWARD[0], "HALL")
    assert robot.rooms() == {"hall": 10, "den": 9}
    assert "9 frames" in roomctl("rooms", "remove", "den").stdout
    assert len(list(robot.daemon.state.glob("tours/[0-9]/*.jpg"))) == robot.rooms()["hall"] == 10
    assert "no room" in roomctl("rooms", "remove", "den", status=1).stderr

    roomctl("tours", "rename", "1", "../morning")
    assert "already" in roomctl("tours", "rename", "2", "../Morning", status=1).stderr
    assert [line.split()[0] for line in roomctl("tours").stdout.splitlines()[1:3]] == [
        "../morning", "2"]
    assert "no tour" in roomctl("tours", "remove", "..", status=1).stderr
    roomctl("teach", "hall")
    assert "--stop" in roomctl("tours", "remove", "2", status=1).stderr
    roomctl("teach", "--stop")
    roomctl("tours", "remove", "../morning")
    assert robot.rooms() == {"hall": 4}


def test_erasing_a_tour_takes_its_subfolders_and_follows_no_link(start_robot, roomctl, tmp_path):
    robot = start_robot()
    robot.teach({"hall": 0}, frames=2)
    tours, elsewhere = robot.daemon.state / "tours", tmp_path / "elsewhere"
    shutil.copytree(tours / "1", elsewhere, ignore=shutil.ignore_patterns("tour.json"))
    shutil.copytree(elsewhere, tours / "1" / ".thumbnails" / "small")
    (tours / "1" / "link").symlink_to(elsewhere)
    (tours / "linked").symlink_to(elsewhere)
    for name in ("1", "linked"):
        roomctl("tours", "erase", name)
    assert list(tours.iterdir()) == [] and len(rows_of(elsewhere / "tour.csv")) == 2
    assert robot.teach({"den": 1}, frames=2)["frames"] == 2


def test_a_torn_row_is_survived_and_a_newer_tour_is_left_alone(start_robot, roomctl):
    robot = start_robot()
    robot.teach({"hall": 0, "den": 1}, frames=3)
    folder = robot.daemon.state / "tours" / "1"
    whole = (folder / "tour.csv").read_bytes()
    row = b'"000006.jpg","den",,1.5,2,,,,,'
    for length in range(1, len(row) + 1):
        (folder / "tour.csv").write_bytes(whole + row[:length])
        assert robot.rooms() == {"hall": 3, "den": 3}, row[:length]

    (folder / "tour.json").write_text('{"v": 2, "name": "1"}')
    (folder / "tour.csv").write_bytes(whole)
    for command in (["train"], ["rooms", "rename", "hall", "b"], ["tours", "rename", "1", "b"]):
        assert "newer release" in roomctl(*command, status=1).stderr
    assert (folder / "tour.csv").read_bytes() == whole


def test_a_model_that_was_written_over_comes_back_with_a_rollback(start_robot, roomctl, sim_model,
                                                                  tmp_path):
    robot = start_robot()
    robot.teach({"hall": 0, "den": 1}, frames=5)
    roomctl("train", *SMALL, "--force", "-o", tmp_path / "small.model")
    small, other = (tmp_path / "small.model").read_bytes(), sim_model.read_bytes()
    daemon, installed = robot.daemon, robot.daemon.state / "roomd.model"
    for copied, request in [(other, ["reload"]), (other[:-9], ["reload"]),
                            (b"", ["install", other]), (other, ["install", other])]:
        daemon.ask("install", small)
        (daemon.state / "previous.model").unlink(missing_ok=True)
        installed.write_bytes(copied)
        daemon.request(*request)
        daemon.ask("rollback")
        assert installed.read_bytes() == small


def test_one_room_that_is_always_wrong_is_named_and_needs_force(start_robot, roomctl):
    robot = start_robot()
    robot.teach({"hall": 0, "den": 1}, frames=60)
    robot.position = 0
    robot.teach({"hall again": 0}, frames=12)
    result = roomctl("train", *SMALL, "--json", status=1)
    assert json.loads(result.stdout)["failing_rooms"] == ["hall again"]
    assert "'hall again' is right in only" in result.stderr
    assert robot.daemon.ask("status")["model"] is None


def test_a_given_rate_wins_over_the_daemons(start_robot, roomctl, tmp_path):
    robot = start_robot("--fps", 20)
    robot.teach({"hall": 0, "den": 1}, frames=20)
    listed = robot.daemon.state / "tours/1/tour.csv"
    listed.write_text("path,room,time\n" + "".join(
        f"{row['path']},{row['room']},{index / 20}\n" for index, row in enumerate(rows_of(listed))))
    for options, frames in [([], 40), (["--fps", 5], 10)]:
        result = roomctl("train", *SMALL, "--json", "-o", tmp_path / "m", *options)
        assert json.loads(result.stdout)["frames"] == frames

"""Mending what was taught: stretches, undo, erasing, and whether the model is up to date."""
import fcntl
import io
import json
import os
import pty
import random
import shutil
import signal
from pathlib import Path

import pytest
from PIL import Image

from support.robot import SMALL, rows_of


def stretches(robot, tour="1"):
    return [(stretch["room"], stretch["first"], stretch["last"])
            for stretch in robot.daemon.ask("stretches", tour=tour)["stretches"]]


def taught_files(robot):
    tours = robot.daemon.state / "tours"
    return {path.relative_to(tours): path.read_bytes() for path in tours.glob("[0-9]*/*")}


def test_a_stretch_is_listed_renamed_trimmed_and_dropped(start_robot, roomctl):
    robot = start_robot()
    robot.teach({"lounge": 0, "Kitchen": 1, "hall": 2}, frames=10)
    assert roomctl("stretches", "1").stdout.splitlines()[2].split() == [
        "2", "Kitchen", "10", "19", "1.8"]
    _, jpeg = robot.daemon.request("picture", tour="1", frame=29)
    assert Image.open(io.BytesIO(jpeg)).size == (160, 120)
    assert "no frame 30" in robot.daemon.refusal("picture", tour="1", frame=30)

    roomctl("stretches", "1", "rename", "1", "kitchen", "--first", 7)
    assert stretches(robot) == [("lounge", 0, 6), ("Kitchen", 7, 19), ("hall", 20, 29)]
    assert "7 to 19" in roomctl("stretches", "1", "trim", "2", "--last", 20, status=1).stderr
    roomctl("stretches", "1", "trim", "2", "--first", 9, "--last", 11)
    rows = rows_of(robot.daemon.state / "tours/1/tour.csv")
    assert [row["path"] for row in rows if row["room"] == "Kitchen"] == [
        "000009.jpg", "000010.jpg", "000011.jpg"]

    listed = robot.daemon.ask("stretches", tour="1")["revision"]
    robot.daemon.ask("drop-stretch", tour="1", stretch=1, revision=listed)
    assert "changed" in robot.daemon.refusal("drop-stretch", tour="1", stretch=1, revision=listed)
    assert stretches(robot) == [("Kitchen", 0, 2), ("hall", 3, 12)]


def test_any_change_is_undone_to_the_byte(start_robot):
    robot = start_robot()
    for rooms in ({"a": 0, "b": 1, "c": 2}, {"b": 1}, {"c": 2, "a": 0}):
        robot.teach(rooms, frames=4)
    before, pick = taught_files(robot), random.Random(1).choice
    for tour in "12":  # of several rooms, and of one
        room, to = pick("abc"), pick("xy")
        for command, arguments in [
                ("rename-room", dict(room=room, to=to)), ("rename-room", dict(room="a", to="b")),
                ("remove-room", dict(room=room)), ("remove-tour", dict(tour=tour)),
                ("rename-tour", dict(tour=tour, to=to)),
                ("drop-stretch", dict(tour=tour, stretch=1)),
                ("rename-stretch", dict(tour=tour, stretch=1, to=to, last=1)),
                ("trim-stretch", dict(tour=tour, stretch=1, first=1, last=2))]:
            change = robot.daemon.ask(command, **arguments)["undo"]
            assert taught_files(robot) != before
            assert robot.daemon.ask("undo")["undone"] == change
            assert taught_files(robot) == before, change
    assert robot.daemon.ask("taught")["undo"] is None


def test_undo_outlasts_a_refusal_a_recording_and_a_crash(start_robot, roomctl):
    robot = start_robot()
    robot.teach({"hall": 0, "den": 1}, frames=2)
    robot.teach({"den": 1}, frames=3)
    roomctl("tours", "remove", "2")
    listed = robot.daemon.state / "tours/1/tour.csv"
    listed.write_text(listed.read_text().replace("time\n", "time,remark\n"))
    assert "remark" in roomctl("rooms", "rename", "hall", "b", status=1).stderr
    assert robot.teach({"attic": 2}, frames=4)["tour"] == "3"
    robot.daemon.stop(signal.SIGKILL)
    robot = start_robot()
    assert "removal of tour '2'" in roomctl("undo").stdout
    assert robot.rooms() == {"hall": 2, "den": 5, "attic": 4}


def test_undo_never_overwrites_a_tour_that_was_copied_in(start_robot, roomctl):
    robot = start_robot()
    robot.teach({"hall": 0}, frames=2)
    robot.teach({"den": 1}, frames=2)
    roomctl("tours", "remove", "2")
    tours = robot.daemon.state / "tours"
    shutil.copytree(tours / "1", tours / "2")
    before = taught_files(robot)
    assert "in the way" in roomctl("undo", status=1).stderr and taught_files(robot) == before
    (tours / "2").rename(tours / "copy")
    roomctl("undo")
    assert robot.rooms() == {"hall": 4, "den": 2}


def test_a_merge_is_confirmed(start_robot, roomctl):
    robot = start_robot()
    robot.teach({"Hall": 0, "den": 1}, frames=2)
    assert robot.daemon.ask("rename-room", room="den", to="hall", merge=False)[
        "would_merge"] == "Hall"
    keyboard, terminal = pty.openpty()
    for answer, status, rooms in [(b"\n", 1, {"Hall": 2, "den": 2}), (b"y\n", 0, {"Hall": 4})]:
        os.write(keyboard, answer)
        roomctl("rooms", "rename", "den", "hall", stdin=terminal, status=status)
        assert robot.rooms() == rooms
    os.close(keyboard)
    os.close(terminal)


def test_tours_that_share_a_name_are_told_apart(start_robot, roomctl):
    robot = start_robot()
    robot.teach({"hall": 0}, frames=2)
    shutil.copytree(robot.daemon.state / "tours/1", robot.daemon.state / "tours/copy")
    assert "several" in roomctl("tours", "remove", "1", status=1).stderr
    assert [tour["name"] for tour in robot.daemon.ask("taught")["tours"]] == ["1 (1)", "1 (copy)"]
    roomctl("tours", "remove", "1 (copy)")
    assert sorted(path.name for path in robot.daemon.state.glob("tours/[!.]*")) == ["1"]


@pytest.mark.parametrize("hints, was_removed", [(True, False), (False, True)])
def test_an_erased_room_is_only_left_where_the_message_says(start_robot, roomctl, tmp_path, hints,
                                                            was_removed):
    stored = Path(__file__).parent.parent / "stored"
    state = shutil.copytree(stored / "format-1-state", tmp_path / "state")
    shutil.copy(stored / "format-1-default.model", state / "previous.model")
    (state / "stdin").mkdir()
    shutil.copy(state / "places.db", state / "stdin")
    robot = start_robot("--state", state, hints=hints)
    if was_removed:
        roomctl("rooms", "remove", "hall")
        assert "no room" in roomctl("rooms", "erase", "hal", status=1).stderr
        assert robot.daemon.ask("taught")["undo"]
    said = roomctl("rooms", "erase", "Hall").stdout
    assert f"{0 if was_removed else 3} taught frames, and 12 keyframes" in said
    holders = [path for path in state.rglob("*") if path.is_file() and b"hall" in path.read_bytes()]
    assert holders == [state / "previous.model"] and str(holders[0]) in said
    assert len(list(state.rglob("*.jpg"))) == 5 and robot.rooms() == {"Küche": 5}


def test_erasing_a_room_points_out_unnamed_drives(start_robot, roomctl):
    robot = start_robot()
    robot.teach({"hall": 0, "den": 1}, frames=2)
    assert "unnamed" not in roomctl("rooms", "erase", "den").stdout
    robot.daemon.ask("teach")
    robot.drive(0, 3)
    robot.daemon.ask("teach-stop")
    assert "3 frames of unnamed drives" in roomctl("rooms", "erase", "hall").stdout


def test_nothing_changes_during_a_backup(start_robot):
    robot = start_robot()
    robot.teach({"hall": 0}, frames=2)
    folder = os.open(robot.daemon.state / "tours", os.O_RDONLY)
    fcntl.flock(folder, fcntl.LOCK_SH)
    assert "backup" in robot.daemon.refusal("remove-tour", tour="1")
    os.close(folder)


def test_status_says_whether_the_running_model_learnt_what_is_taught(start_robot, roomctl,
                                                                     sim_model, tmp_path):
    def changed():
        return robot.daemon.ask("status")["taught_changed"]

    robot = start_robot()
    robot.daemon.ask("install", sim_model.read_bytes())
    assert not changed()
    robot.teach({"hall": 0, "den": 1}, frames=8)
    assert changed()
    (robot.daemon.state / "tours/1/000003.jpg").unlink()  # which must not stop training
    result = roomctl("train", *SMALL, "--json", "-o", tmp_path / "candidate")
    assert "000003.jpg" in result.stderr and changed()
    installed = robot.daemon.ask("install", (tmp_path / "candidate").read_bytes())
    assert installed["model"] == json.loads(result.stdout)["model"] and not changed()
    for command, expected in [(["rooms", "rename", "den", "study"], True), (["undo"], False),
                              (["tours", "rename", "1", "morning"], False), (["rollback"], True)]:
        roomctl(*command)
        assert changed() == expected, command
    robot.daemon.stop()
    robot = start_robot()
    assert changed() and "roomctl train" in roomctl("status").stdout

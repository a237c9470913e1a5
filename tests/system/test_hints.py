"""Hints and the place memory, through the real daemon and roomctl."""
import json
import resource
import shutil
import signal
import sqlite3
import struct
import subprocess
from contextlib import closing
from pathlib import Path

import pytest
from support.daemon import split, wait_until

SHORT = "sim:frames=40"
OTHER_DAY = "sim:frames=40,seed=2,light=cloudy"


@pytest.fixture
def replay(program):
    """Returns the messages of one run, by topic."""
    def run(source, *arguments, **options):
        printed = program("roomd")("--source", source, "--fast", "--print", *arguments, **options)
        messages = {topic: [] for topic in ("room", "pose", "hint", "keyframe", "status")}
        for topic, fields in map(split, printed.stdout.splitlines()):
            messages[topic].append(fields)
        return messages
    return run


@pytest.fixture
def places(roomctl):
    return lambda *arguments: json.loads(roomctl("places", "--json", *arguments).stdout)


def identity(keyframe):
    return keyframe["run"], keyframe["frame"]


def configuration(folder, **keys):
    path = folder / "roomd.conf"
    path.write_text("[hints]\n" + "".join(f"{key} = {value}\n" for key, value in keys.items()))
    return "--config", path


def test_a_lap_closes_alike_every_time_and_leaves_no_file(replay, private_folders):
    runs = [replay("sim:frames=460") for _ in range(2)]
    hints = [[(hint["frame"], hint["match"]["frame"], hint["score"], hint["shift"])
              for hint in run["hint"]] for run in runs]
    assert hints[0] == hints[1]
    assert {frame for frame, *_ in hints[0]} >= set(range(445, 460))
    assert all(frame - match >= 20 * 5 for frame, match, *_ in hints[0])

    status = runs[0]["status"][-1]
    assert status["keyframes"] == len(runs[0]["keyframe"])
    assert status["hints"]["outcomes"]["hint"] == len(hints[0])
    assert sum(status["hints"]["outcomes"].values()) == 460
    assert not list(private_folders.rglob("places.db*"))


def test_tomorrow_is_told_about_today_whatever_the_model(replay, places, sim_model, tmp_path):
    state = "--state", tmp_path
    today = replay(SHORT, *state, "--model", sim_model)
    keyframes = {identity(event["keyframe"]): event["keyframe"] for event in today["keyframe"]}
    assert places(*state)["keyframes"] == len(keyframes)
    assert {room["name"] for room in places(*state)["rooms"]} == {
        keyframe["room"] for keyframe in keyframes.values()} != {None}

    hints = replay(OTHER_DAY, *state)["hint"]
    assert hints[0]["frame"] == 0 and len(hints) >= 36
    assert all(hint["match"] == keyframes[identity(hint["match"])] for hint in hints)


def test_events_tell_a_client_what_the_memory_holds(replay, tmp_path):
    held = set()
    for source in SHORT, "sim:frames=30,room=kitchen":
        run = replay(source, "--state", tmp_path, *configuration(tmp_path, max_keyframes=12))
        for event in run["keyframe"]:
            {"added": held.add, "removed": held.remove}[event["event"]](identity(event["keyframe"]))
    with closing(sqlite3.connect(tmp_path / "places.db")) as database:
        assert set(database.execute("SELECT run, frame FROM keyframes")) == held
    assert len(held) == 12


def test_saved_keyframes_survive_a_kill(start_daemon, replay, places, tmp_path):
    state = "--state", tmp_path
    daemon = start_daemon("--source", "sim:frames=100000", "--fast", *state)
    saved = wait_until(lambda: places()["keyframes"], "a batch")
    daemon.stop(signal.SIGKILL)
    assert places(*state)["keyframes"] >= saved
    after = replay("sim:frames=10", *state)
    assert len(after["hint"]) == 10 and after["status"][-1]["hints"]["storage"] == "ok"


def test_a_parked_robot_saves_its_last_keyframe_unprompted(start_robot, places, tmp_path):
    robot = start_robot("--state", tmp_path, hints=True)
    robot.show([robot.view(0)])
    wait_until(lambda: places()["keyframes"] == 1, "the save")


def test_a_lower_cap_deletes_nothing_and_shrinking_does(replay, roomctl, places, tmp_path):
    state = "--state", tmp_path
    replay(SHORT, *state)
    saved = places(*state)["keyframes"]
    replay("sim:frames=1", *state, *configuration(tmp_path, max_keyframes=10))
    assert places(*state)["keyframes"] == saved > 12
    assert places(*state, "--shrink", 12) == {"deleted": saved - 12}
    assert places(*state)["keyframes"] == 12


def test_a_format_1_memory_takes_over_the_bridges_poses(replay, tmp_path):
    state = shutil.copytree(Path(__file__).parent.parent / "stored" / "format-1-state",
                            tmp_path / "state")
    names = "SELECT run, frame, stamp, room FROM keyframes"
    with closing(sqlite3.connect(state / "places.db")) as database:
        before = database.execute(names).fetchall()
    with closing(sqlite3.connect(state / "poses.sqlite")) as database, database:
        database.execute("UPDATE poses SET run = ?, covariance = ? WHERE frame = 5",
                         (before[0][0], struct.pack("<36d", *range(36))))
    replay("sim:frames=1", "--state", state)
    with closing(sqlite3.connect(state / "places.db")) as database:
        assert database.execute(names).fetchall() == before
        [(*pose, covariance)] = database.execute(
            "SELECT frame, map, x, y, heading, covariance FROM keyframes WHERE x NOT NULL")
    assert pose == [5, "flat", 1.5, 2.0, pytest.approx(0.5)]
    assert struct.unpack("<9d", covariance) == (0, 1, 5, 6, 7, 11, 30, 31, 35)
    assert [path.name for path in state.glob("poses*")] == ["poses.sqlite.imported"]


def test_damaged_poses_of_the_bridge_stop_nothing(program, places, tmp_path):
    (tmp_path / "poses.sqlite").write_text("not a database")
    run = program("roomd")("--source", "sim:frames=5", "--fast", "--state", tmp_path)
    assert "poses.sqlite" in run.stderr and places("--state", tmp_path)["keyframes"]
    assert (tmp_path / "poses.sqlite").read_text() == "not a database"


def test_a_full_disk_stops_only_storage(replay, tmp_path):
    def fill_disk():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))

    run = replay("sim:frames=150,room=kitchen", "--state", tmp_path,
                 *configuration(tmp_path, recent_seconds=5), preexec_fn=fill_disk)
    status = run["status"][-1]
    assert status["hints"]["storage"] == "failed" and "places.db" in str(status["problems"])
    assert len(run["room"]) == 150 and run["hint"]


def test_clearing_with_and_without_the_daemon(start_daemon, replay, roomctl, places, tmp_path):
    state = "--state", tmp_path
    for daemon_options in None, (), ("--no-hints",):
        replay("sim:frames=5", *state)
        assert "keyframes" in roomctl("places", *state).stdout and places(*state)["keyframes"]
        if daemon_options is None:
            roomctl("places", "--clear", *state)
        else:
            daemon = start_daemon("--source", "-", *state, *daemon_options, stdin=subprocess.PIPE)
            roomctl("places", "--clear")
            assert daemon.ask("status")["keyframes"] == 0
            daemon.stop()
        assert places(*state)["keyframes"] == 0


def test_clearing_a_replays_memory_spares_the_robots_and_says_so(start_robot, replay, roomctl,
                                                                 places):
    robot = start_robot(hints=True)
    replay("sim:frames=5", "--state", robot.daemon.state)
    saved = places()["keyframes"]
    assert "--state" in roomctl("places", "--clear", status=1).stderr
    assert places()["keyframes"] == saved > 0
    roomctl("places", "--clear", "--state", robot.daemon.state)
    assert places()["keyframes"] == 0


def test_status_shows_why_there_is_no_hint(start_robot, roomctl):
    robot = start_robot(hints=True)
    robot.show([robot.view(0) * 0] * 3)
    wait_until(lambda: "No hint   3 featureless\n" in roomctl("status").stdout, "the reason")


def test_clients_hear_of_a_clearing(start_daemon, roomctl, tmp_path):
    daemon = start_daemon("--source", "sim", "--state", tmp_path)
    events = daemon.subscribe("keyframe")
    events.next()
    roomctl("places", "--clear", "--state", tmp_path)
    events.next(lambda event: event["event"] == "cleared")
    assert events.next()["event"] == "added"


def test_a_newer_file_is_refused_and_kept(replay, roomctl, tmp_path):
    replay("sim:frames=5", "--state", tmp_path)
    with closing(sqlite3.connect(tmp_path / "places.db")) as database:
        database.execute("PRAGMA user_version = 99")
    before = (tmp_path / "places.db").read_bytes()
    assert "newer" in str(replay("sim:frames=5", "--state", tmp_path)["status"][-1]["problems"])
    for arguments in (), ("--clear",):
        assert "newer" in roomctl("places", "--state", tmp_path, *arguments, status=1).stderr
    assert (tmp_path / "places.db").read_bytes() == before

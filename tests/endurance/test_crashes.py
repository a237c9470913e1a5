"""kill -9, a full disk and a power cut: every file opens, and nothing acknowledged is lost."""
import contextlib
import json
import random
import shutil
import signal
import sqlite3
import subprocess
import threading
import time
from collections import Counter

import pytest
from PIL import Image

from support.daemon import wait_until
from support.robot import SMALL, rows_of


def check_files(state, roomctl):
    """Opens everything as it lies. Returns the frames of each room, and the models' checksums."""
    rooms = Counter()
    for tour in state.glob("tours/[0-9]*"):
        assert json.loads((tour / "tour.json").read_text())["name"]
        for row in rows_of(tour / "tour.csv"):
            with Image.open(tour / row["path"]) as image:
                image.load()
            rooms[row["room"]] += 1
    for database in state.glob("*.db"):
        with contextlib.closing(sqlite3.connect(database)) as places:
            assert places.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
    return rooms, {path.stem: json.loads(roomctl("inspect", "--json", path).stdout)["model"]
                   for path in state.glob("*.model")}


class Story:
    """What a user does until the daemon dies, and what the daemon has acknowledged of it."""

    def __init__(self, roomctl, models):
        self.roomctl, self.models = roomctl, models
        self.chance = random.Random(1)
        self.frames = Counter()  # of each room: at least so many are on the disk
        self.model = None  # acknowledged, and then either installed or the previous one
        self.changing = False  # a request that swaps the models is unanswered
        self.acknowledged = Counter()

    def teach(self, robot):
        pattern = self.chance.randrange(3)
        room = f"room {pattern}"
        before = robot.rooms().get(room, 0)
        robot.daemon.ask("teach", room=room)
        self.frames[room] = before + robot.drive(pattern, 3)["teaching"]["frames"]
        if self.chance.random() < 0.5:
            self.frames[room] = before + robot.daemon.ask("teach-stop")["stopped"]["frames"]
        self.acknowledged["teach"] += 1

    def change_model(self, change):
        self.changing = True
        self.model = change()["model"]
        self.changing = False

    def train(self, robot):
        arguments = ("train", *SMALL, "--force", "--json", "--seed", self.chance.randrange(999))

        def run():
            with subprocess.Popen([*self.roomctl.command, *map(str, arguments)],
                                  stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as trainer:
                wait_until(lambda: trainer.poll() is not None or robot.daemon.process.poll())
                trainer.kill()
                assert trainer.wait() == 0
                return json.load(trainer.stdout)

        self.change_model(run)
        self.acknowledged["train"] += 1

    def reload(self, robot):
        self.change_model(lambda: robot.daemon.ask("install", self.chance.choice(self.models)))
        robot.send(robot.view(0))
        assert robot.daemon.ask("reload")["model"] == self.model
        if self.chance.random() < 0.5:
            self.change_model(lambda: robot.daemon.ask("rollback"))
        self.acknowledged["reload"] += 1

    def check(self, state):
        rooms, models = check_files(state, self.roomctl)
        assert not self.frames - rooms
        assert self.model == models["roomd"] or (self.changing and self.model == models["previous"])
        self.model, self.changing = models["roomd"], False
        return rooms

    def forget_later_tours(self, robot):
        """Keeps training and checking quick."""
        for tour in robot.daemon.ask("taught")["tours"][1:-3]:
            robot.daemon.ask("remove-tour", tour=tour["name"])
        self.frames = Counter(robot.rooms())


def repeat_until_killed(robot, activity, seconds):
    killed = threading.Event()
    killer = threading.Timer(seconds, lambda: (killed.set(), robot.daemon.process.kill()))
    killer.start()
    try:
        while True:
            activity(robot)
    except (AssertionError, BrokenPipeError):
        if not killed.is_set():
            raise
    finally:
        killer.join()
    assert robot.daemon.process.wait() == -signal.SIGKILL


def test_kill_at_random_moments(start_robot, roomctl, small_models, full_length, tmp_path):
    story = Story(roomctl, small_models)
    robot = start_robot("--state", tmp_path, hints=True)
    robot.teach({"room 0": 0, "room 1": 1}, frames=10)
    robot.daemon.ask("install", small_models[0])
    longest = {}
    for activity in story.train, story.teach, story.reload:
        began = time.monotonic()
        activity(robot)
        longest[activity] = max(0.3, 1.5 * (time.monotonic() - began))
    story.acknowledged.clear()
    for turn in range(200 if full_length else 24):
        activity = list(longest)[turn % 3]
        story.forget_later_tours(robot)
        repeat_until_killed(robot, activity, story.chance.uniform(0, longest[activity]))
        rooms = story.check(robot.daemon.state)
        robot = start_robot("--state", tmp_path, hints=True)
        assert robot.daemon.ask("status")["model"] == story.model
        assert robot.rooms() == rooms
        assert not list(robot.daemon.state.glob("*.part"))
    print(f"acknowledged between kills: {dict(story.acknowledged)}")
    assert story.acknowledged["teach"] and story.acknowledged["reload"]


@pytest.mark.parametrize("kibibytes_free", [0, 4, 8, 20, 60, 300])
def test_a_full_disk(mount, start_robot, roomctl, small_models, kibibytes_free):
    state = mount("disk", "-t", "tmpfs", "-o", "size=32m", "none")
    robot = start_robot("--state", state, hints=True)
    daemon = robot.daemon
    robot.teach({"hall": 0, "den": 1}, frames=10)
    models = [daemon.ask("install", model)["model"] for model in small_models]
    ballast = state / "ballast"
    ballast.write_bytes(bytes(shutil.disk_usage(state).free - kibibytes_free * 1024))

    reply, _ = daemon.request("teach", room="attic")
    robot.drive(2, 60)
    cause = daemon.refusal("teach-stop") if reply["ok"] else reply["error"]
    assert "No space left" in cause
    kept = int(cause.split("after ")[1].split()[0]) if reply["ok"] else 0
    assert "No space left" in daemon.refusal("install", small_models[0])
    assert robot.drive(0, 5)["model"] == models[1]
    assert check_files(state, roomctl) == (Counter(hall=10, den=10, attic=kept),
                                           {"previous": models[0], "roomd": models[1]})

    assert daemon.ask("rollback")["model"] == models[0], "going back takes no space"
    assert daemon.ask("remove-tour", tour="1")["frames"] == 20, "nor does making space"
    ballast.unlink()
    assert robot.teach({"cellar": 3}, frames=5)["frames"] == 5


def test_a_power_cut_loses_at_most_the_last_second(mount, start_daemon, roomctl, small_models,
                                                   tmp_path):
    """What has reached a loop device's file is what a disk would hold."""
    memory = mount("memory", "-t", "tmpfs", "none")  # a busy disk would slow the commits
    disk, after_cut = memory / "disk.img", tmp_path / "after.img"
    subprocess.run(["mkfs.ext4", "-q", disk, "64M"], check=True)
    daemon = start_daemon("--source", "sim:frames=100000", "--state",
                          mount("before", "-o", "loop", disk) / "state")
    model = daemon.ask("install", small_models[0])["model"]
    daemon.ask("teach", room="hall")
    acknowledged = daemon.status_when(lambda status: status["teaching"]["frames"] >= 8)
    time.sleep(0.4)  # most of the way to the next commit
    daemon.process.send_signal(signal.SIGSTOP)
    written = len(list(daemon.state.glob("tours/1/*.jpg")))
    shutil.copy(disk, after_cut)
    daemon.stop(signal.SIGKILL)

    rooms, models = check_files(mount("after", "-o", "loop", after_cut) / "state", roomctl)
    assert models == {"roomd": model}
    assert rooms["hall"] >= max(acknowledged["teaching"]["frames"], written - 5)

"""roomd.service under real systemd, used by a member of its group."""
import functools
import json
import os
import shutil
import signal
import stat
import subprocess
import time
from pathlib import Path

import pytest
from PIL import Image

from devices import run
from support.daemon import Subscriber, wait_until
from support.robot import SMALL, wall
from support.sources import encoded

CONFIG = Path("/etc/roomd/roomd.conf")
TCP = "tcp://127.0.0.1:5591"  # the guest has no network but its loopback
ROOMS = {"kitchen": 0, "hall": 1}


@pytest.fixture(scope="module")
def installed(top, build):
    for program in ("roomd", "roomctl"):
        shutil.copy(build / program, "/usr/bin")
    shutil.copy(top / "systemd/roomd.service", "/run/systemd/system")
    run("systemd-sysusers", top / "systemd/roomd.sysusers")
    run("systemd-sysusers", "--inline", "u pilot -", "m pilot roomd", "u stranger -")
    CONFIG.parent.mkdir(exist_ok=True)


@pytest.fixture
def start_service(installed):
    def start(config):
        CONFIG.write_text(config)
        run("systemctl", "start", "roomd")
    yield start
    run("systemctl", "stop", "roomd")
    print(run("journalctl", "-u", "roomd", "-o", "cat"))
    assert unit_property("Result") == "success"
    shutil.rmtree("/var/lib/roomd")


def unit_property(name):
    return run("systemctl", "show", "-P", name, "roomd").strip()


def as_user(user):
    """With the strictest umask, and nothing in the environment to say where the daemon is."""
    return {"user": user, "group": user, "extra_groups": ["roomd"] if user == "pilot" else [],
            "umask": 0o077, "cwd": "/", "env": {"PATH": "/usr/bin", "HOME": "/nonexistent"}}


def pilot(*arguments):
    return run("roomctl", *arguments, **as_user("pilot"))


def status_when(wanted):
    return wait_until(lambda: wanted(status := json.loads(pilot("status", "--json"))) and status)


@functools.cache
def views(pattern, start):
    return [encoded(Image.fromarray(wall(pattern, 120)[:, x:x + 160]).resize((320, 240)))
            for x in range(start, start + 1500, 23)]


def test_teach_train_recognise_reload_and_outlive_a_hang(loopback, start_service):
    loopback.show(*views(0, 0))
    start_service(f"[camera]\nsource = {loopback.node}\n[hints]\nenabled = no\n"
                  f"[sockets]\npublish = ipc:///run/roomd/pub, {TCP}\n")
    status_when(lambda status: status["camera"] == "ok")
    for room, pattern in ROOMS.items():
        loopback.show(*views(pattern, 0))
        pilot("teach", room)
        status_when(lambda status: status["teaching"]["frames"] >= 20)
        pilot("teach", "--stop")
    # Emulated floating point is hundreds of times slower.
    pilot("train", *SMALL, "--recipe", "paper", "--set", "words=16", "--set", "step=4")
    model = status_when(lambda status: status["model"])["model"]

    def recognises():
        labels = Subscriber(TCP, "room")
        for room, pattern in ROOMS.items():
            loopback.show(*views(pattern, 2000))
            pilot("wait", "--room", room, "--timeout", 60)
            labels.next(lambda label: label["room"] == room)
            assert [labels.next()["best"] for _ in range(3)] == [room] * 3
        labels.close()

    recognises()
    stranger = subprocess.run(["roomctl", "status"], capture_output=True, text=True,
                              **as_user("stranger"))
    assert stranger.returncode == 1 and "group" in stranger.stderr

    model_file = Path(status_when(bool)["model_file"])
    good = model_file.read_bytes()
    model_file.write_bytes(good[:-9])
    assert subprocess.run(["systemctl", "reload", "roomd"], capture_output=True).returncode != 0
    assert status_when(bool)["model"] == model
    model_file.write_bytes(good)
    run("systemctl", "reload", "roomd")

    assert unit_property("NRestarts") == "0"
    os.kill(int(unit_property("MainPID")), signal.SIGSTOP)
    wait_until(lambda: unit_property("NRestarts") == "1" and unit_property("SubState") == "running")
    assert "Watchdog timeout" in run("journalctl", "-u", "roomd")
    assert status_when(bool)["model"] == model
    recognises()


def test_the_stock_settings_wait_for_a_camera(make_vivid, start_service, top):
    start_service((top / "config/roomd.conf").read_text())
    run("systemd-analyze", "verify", "--man=no", "--recursive-errors=no", "roomd.service")
    status_when(lambda status: status["camera"] == "absent")
    vivid = make_vivid()
    assert status_when(lambda status: status["camera"] == "ok")["hints"]["storage"] == "ok"

    os.chmod(vivid.node, 0o600)
    vivid.set(inject_fatal_streaming_error=1)
    status = status_when(lambda status: status["camera"] == "forbidden")
    assert "group 'video'" in " ".join(status["problems"])
    # Longer than the watchdog waits.
    status_when(lambda later: later["uptime"] > status["uptime"] + 11)
    os.chmod(vivid.node, 0o660)
    assert status_when(lambda later: later["camera"] == "ok")["run"] == status["run"]
    warnings = run("journalctl", "-u", "roomd", "-p", "warning..warning")
    # The stream's failure shows in whichever call comes next, and each has its own words.
    _, failure, later = warnings.partition(f"{vivid.node} failed to")
    assert failure and later.count("may not be opened") == 1


def test_a_node_that_udev_has_yet_to_set_up_is_no_cause_for_advice(vivid, start_service):
    node, real = Path("/dev/camera"), os.stat(vivid.node)
    start_service(f"[camera]\nsource = {node}\n[hints]\nenabled = no\n")

    def complaints():
        run("journalctl", "--sync")
        return run("journalctl", "-u", "roomd").count(f"{node} may not be opened")

    def is_quiet_about_a_slow_plug():
        """Repeated until true, since the emulator itself may be held up for seconds."""
        status_when(lambda status: status["camera"] == "absent")
        before = complaints()
        os.mknod(node, stat.S_IFCHR | 0o600, real.st_rdev)
        time.sleep(1.2)  # long enough for two attempts to open it
        os.chown(node, 0, real.st_gid)
        node.chmod(0o660)
        status_when(lambda status: status["camera"] == "ok")
        node.unlink()
        run("systemctl", "restart", "roomd")  # or it would find the camera under its other name
        return complaints() == before

    assert any(is_quiet_about_a_slow_plug() for _ in range(3))

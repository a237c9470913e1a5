"""Fixtures that every Python test may use.

ROOMD_BUILD names the build folder, ROOMD_RUNNER is put before each program (such as qemu-user),
and ROOMD_DATA names the folder of real data.
"""
import fcntl
import os
import shlex
import signal
import subprocess
from pathlib import Path

import pytest

pytest_plugins = ["tours", "support.console", "support.daemon", "support.flat", "support.robot"]

TOP = Path(__file__).resolve().parent.parent
BUILD = Path(os.environ.get("ROOMD_BUILD", TOP / "build")).resolve()
SIM_ROOMS = ["bathroom", "bedroom", "hall", "kitchen", "lounge"]


class Program:
    """A built program. Calling it runs it to its end and checks the exit status."""

    def __init__(self, name):
        self.command = [*shlex.split(os.environ.get("ROOMD_RUNNER", "")), str(BUILD / name)]

    def __call__(self, *arguments, status=0, timeout=600, **options):
        """`status=None` accepts any. Other options are those of subprocess.run()."""
        options = {"text": True, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **options}
        result = subprocess.run([*self.command, *map(str, arguments)], timeout=timeout, **options)
        assert status in (None, result.returncode), f"exit {result.returncode}: {result.stderr}"
        return result


@pytest.fixture(scope="session", autouse=True)
def signals_reach_programs():
    """Under nohup or `&`, programs would inherit ignored signals. A handler is not inherited."""
    for number in (signal.SIGHUP, signal.SIGINT):
        if signal.getsignal(number) == signal.SIG_IGN:
            signal.signal(number, lambda *_: None)


@pytest.fixture(scope="session")
def top():
    return TOP


@pytest.fixture(scope="session")
def build():
    return BUILD


@pytest.fixture(scope="session")
def program():
    """program("tests/tools/NAME") gives something to call like `roomctl`."""
    return Program


@pytest.fixture(scope="session")
def roomctl():
    return Program("roomctl")


@pytest.fixture(autouse=True)
def private_folders(tmp_path_factory, monkeypatch):
    """Keeps each test away from the user's own daemon and state. The path is short, as sockets
    need, and outside tmp_path, which stays the test's own."""
    home = tmp_path_factory.mktemp("xdg")
    for variable, name in [("XDG_RUNTIME_DIR", "run"), ("XDG_STATE_HOME", "state"),
                           ("XDG_CONFIG_HOME", "config")]:
        (home / name).mkdir(mode=0o700)
        monkeypatch.setenv(variable, str(home / name))
    for variable in ("RUNTIME_DIRECTORY", "STATE_DIRECTORY", "NOTIFY_SOCKET", "JOURNAL_STREAM"):
        monkeypatch.delenv(variable, raising=False)
    return home


@pytest.fixture(scope="session")
def sim_rooms():
    return list(SIM_ROOMS)


@pytest.fixture(scope="session")
def sim_model(roomctl, tmp_path_factory):
    """The default recipe trained on the tour `sim`. Shared by all tests: copy it to change it."""
    base = tmp_path_factory.getbasetemp()
    # The workers of a parallel run have one parent folder, and the first to come trains for all.
    path = (base.parent if "PYTEST_XDIST_WORKER" in os.environ else base) / "sim.model"
    with open(path.with_suffix(".lock"), "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not path.exists():
            roomctl("train", "sim", "-o", path)
    return path


@pytest.fixture(scope="session")
def data():
    """The real images, which are not part of the project. Skips the test without them."""
    folder = Path(os.environ.get("ROOMD_DATA", TOP.parent / "shared" / "data")).resolve()
    if not folder.is_dir():
        pytest.skip(f"no real data in {folder}: set ROOMD_DATA")
    return folder

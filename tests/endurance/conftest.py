"""Long and rough use of the daemon. ROOMD_ENDURANCE=full runs it at full length.

The disk tests mount small file systems of their own, so they need root.
"""
import contextlib
import os
import subprocess

import pytest

from support.robot import SMALL


@pytest.fixture(scope="session")
def full_length():
    return os.environ.get("ROOMD_ENDURANCE") == "full"


@pytest.fixture(scope="session")
def small_models(roomctl, tmp_path_factory):
    """The bytes of two quick models with different working sizes."""
    folder = tmp_path_factory.mktemp("models")
    for name, size in [("a", SMALL), ("b", ("--size", "96x96"))]:
        roomctl("train", "sim:frames=150", *size, "-o", folder / name)
    return [(folder / name).read_bytes() for name in "ab"]


@pytest.fixture
def mount(tmp_path):
    """mount(NAME, ARGUMENTS...) gives the folder. Ask for it before any fixture that uses it."""
    if os.geteuid():
        pytest.skip("mounting needs root")
    with contextlib.ExitStack() as mounts:
        def run(name, *arguments):
            folder = tmp_path / name
            folder.mkdir()
            subprocess.run(["mount", *arguments, folder], check=True)
            mounts.callback(subprocess.run, ["umount", folder], check=True)
            return folder
        yield run

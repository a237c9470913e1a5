"""Importing bags, and backups, beside a plain copy of the same bytes."""
import json
import os
import shutil
import subprocess
import time
from pathlib import Path
from typing import Iterator

from harness import TOP, Bench, Usage

# A minute of 640x480 colour at 30 frames a second is 1.5 GiB.
BAG_FRAMES = int(os.environ.get("ROOMD_BAG_FRAMES", 1800))
TAUGHT_FRAMES = 20000


def copy_seconds(source: Path, target: Path) -> float:
    """Of cp, and of the sync that the commands also wait for."""
    os.sync()
    started = time.monotonic()
    subprocess.run(["cp", "-r", "--reflink=never", source, target], check=True)
    os.sync()
    seconds = time.monotonic() - started
    subprocess.run(["rm", "-r", target], check=True)
    return seconds


def beside(usage: Usage, copying: float) -> str:
    return (f"{usage.wall:.1f} s, {usage.wall / copying:.2f} of cp's time; "
            f"{usage.cpu:.1f} s of CPU; {usage.mebibytes:.0f} MiB")


def import_rows(bench: Bench) -> Iterator[tuple[str, str]]:
    if subprocess.run(["python3", "-c", "import rosbags"], stderr=subprocess.DEVNULL).returncode:
        yield "import", "not timed: the python3 in PATH has no rosbags"
        return
    folder = bench.folder / "bags"
    for storage, frames in [("mcap", 30), ("mcap", BAG_FRAMES), ("sqlite3", BAG_FRAMES),
                            ("ros1", BAG_FRAMES)]:
        folder.mkdir()
        bag = folder / "drive.bag"
        spec = {"path": str(bag), "storage": storage, "frames": frames, "fps": 30,
                "size": [640, 480], "cameras": {"/camera": "rgb8"}}
        subprocess.run(["python3", TOP / "tests/bags/write_bag.py", json.dumps(spec)], check=True)
        copying = copy_seconds(bag, folder / "copy")
        usage = bench.run("roomctl", "import", bag, "-o", folder / "tour")
        yield f"import, {storage}, {frames * 640 * 480 * 3 / 2**30:.2f} GiB", beside(usage, copying)
        shutil.rmtree(folder)


def backup_rows(bench: Bench) -> Iterator[tuple[str, str]]:
    folder = bench.folder / "backups"
    state, archive = folder / "state", folder / "backup.tar"
    shutil.copytree(TOP / "tests/stored/format-1-state", state)
    shutil.copy(TOP / "tests/stored/format-1-default.model", state / "roomd.model")
    for frames in (0, TAUGHT_FRAMES):
        for frame in range(frames):
            (state / f"tours/1/1{frame:06}.jpg").write_bytes(os.urandom(20000))
        copying = copy_seconds(state, folder / "copy")
        usage = bench.run("roomctl", "backup", archive, "--state", state)
        size = f"{archive.stat().st_size / 2**20:.1f} MiB"
        yield f"backup, {size}", beside(usage, copying)
        usage = bench.run("roomctl", "restore", archive, "--state", folder / f"restored{frames}")
        yield f"restore, {size}", beside(usage, copying)
    shutil.rmtree(folder)


def rows(bench: Bench) -> Iterator[tuple[str, str]]:
    yield from import_rows(bench)
    yield from backup_rows(bench)

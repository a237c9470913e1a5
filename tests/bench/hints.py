"""Rooms and hints together: CPU time a frame and resident memory of the whole daemon."""
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path
from typing import Iterator

from harness import Bench

FULL = 20000


def fill(bench: Bench, state: Path) -> Path:
    """Copies of one tour's keyframes. They all answer each query, so they cost more than real
    variety would."""
    bench.run("roomd", "--model", bench.model(), "--source", bench.training_tour, "--fast",
              "--state", state)
    path = state / "places.db"
    with closing(sqlite3.connect(path)) as database, database:
        while (count := database.execute("SELECT count(*) FROM keyframes").fetchone()[0]) < FULL:
            for table, columns in [("keyframes", "worth, run, frame, stamp, room"),
                                   ("summaries", "gist, words"),
                                   ("keypoints", "kinds, positions, descriptors")]:
                database.execute(f"INSERT INTO {table} (id, {columns}) SELECT id + ?, {columns}"
                                 f" FROM {table} ORDER BY id LIMIT ?", (count, FULL - count))
    return path


def rows(bench: Bench) -> Iterator[tuple[str, str]]:
    usage = bench.replay(bench.model())
    yield "starting with no keyframes", bench.beside_baseline(bench.frame_ms(usage))
    yield "  resident memory", f"{usage.mebibytes:.1f} MiB"

    state = bench.folder / "places"
    path = fill(bench, state)
    yield f"the file of {FULL} keyframes", f"{path.stat().st_size / 2**20:.0f} MiB"
    # One run only: a second would find every view known, and write nothing.
    usage = bench.run("roomd", "--model", bench.model(), "--source", bench.y4m, "--fast",
                      "--state", state)
    yield (f"with {FULL} keyframes, loading and evicting included",
           bench.beside_baseline(bench.frame_ms(usage)))
    yield "  resident memory", f"{usage.mebibytes:.1f} MiB"
    shutil.rmtree(state)

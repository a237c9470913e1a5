"""The speed targets: CPU time of the whole daemon for a frame, as a share of the baseline."""
import json
import shutil
import sqlite3
import subprocess
import time
from contextlib import closing
from pathlib import Path
from typing import Iterator

import numpy

from harness import REPEATS, Y4M_FRAME_BYTES, Bench, Usage

FULL = 20000
PARKED_FRAMES = 1500
Rows = Iterator[tuple[str, str]]


def read_video(path: Path) -> tuple[bytes, list[bytes]]:
    """The header, and each frame's pixels."""
    header, body = path.read_bytes().split(b"\n", 1)
    return header + b"\n", [body[start + len("FRAME\n"):start + Y4M_FRAME_BYTES]
                            for start in range(0, len(body), Y4M_FRAME_BYTES)]


def write_video(path: Path, header: bytes, frames: list[bytes]) -> Path:
    path.write_bytes(header + b"".join(b"FRAME\n" + frame for frame in frames))
    return path


def share(bench: Bench, usage: Usage, video: Path, target: float) -> str:
    milliseconds = 1000 * usage.cpu / (video.stat().st_size // Y4M_FRAME_BYTES)
    return f"{bench.beside_baseline(milliseconds)} (target {target})"


def fast(bench: Bench, video: Path) -> list[object]:
    return ["--model", bench.model(), "--source", video, "--fast"]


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


def everything_rows(bench: Bench) -> Rows:
    header, taught = read_video(bench.video(bench.training_tour, "training"))
    both = write_video(bench.folder / "both.y4m", header, taught + read_video(bench.y4m)[1])
    yield ("rooms, poses and hints, over both tours",
           share(bench, bench.least("roomd", *fast(bench, both)), both, 0.25))
    yield "  over the test tour alone", share(bench, bench.replay(bench.model()), bench.y4m, 0.25)

    state = bench.folder / "places"
    path = fill(bench, state)
    size = path.stat().st_size
    # One run only: a second would find every view known, and write nothing.
    usage = bench.run("roomd", *fast(bench, both), "--state", state)
    yield f"both tours with {FULL} keyframes, loading included", share(bench, usage, both, 0.30)
    yield "  resident memory", f"{usage.mebibytes:.1f} MiB (target 64)"
    yield "  their file", f"{size / 2**20:.0f} MiB"
    shutil.rmtree(state)
    both.unlink()


def light_rows(bench: Bench) -> Rows:
    yield "--no-hints", share(bench, bench.replay(bench.model(), "--no-hints"), bench.y4m, 0.055)
    usage = bench.replay(bench.model(), "--no-hints", ROOMD_CPU="portable")
    yield "--no-hints, with neither AVX2 nor NEON", share(bench, usage, bench.y4m, 0.25)


def parked_rows(bench: Bench) -> Rows:
    """A short drive, and then one view with a sensor's noise."""
    header, frames = read_video(bench.y4m)
    view = numpy.frombuffer(frames[20], numpy.uint8)
    random = numpy.random.default_rng(1)
    still = [(view + random.normal(0, 2, view.size)).round().clip(0, 255).astype("u1").tobytes()
             for _ in range(PARKED_FRAMES)]
    video = write_video(bench.folder / "parked.y4m", header, frames[:20] + still)
    yield ("a parked robot, everything on",
           share(bench, bench.least("roomd", *fast(bench, video)), video, 0.08))
    video.unlink()


def many_rooms_rows(bench: Bench) -> Rows:
    """The training tour, cut into equal stretches that are each a room."""
    frames = read_video(bench.video(bench.training_tour, "training"))[1]
    folder = bench.folder / "stretches"
    folder.mkdir()
    for number, frame in enumerate(frames):
        (folder / f"{number}.pgm").write_bytes(b"P5 320 240 255\n" + frame)
    cpu = {}
    for rooms in (16, 256):
        (folder / "tour.csv").write_text("path,room\n" + "".join(
            f"{number}.pgm,room{number * rooms // len(frames)}\n" for number in range(len(frames))))
        model = folder / f"{rooms}.model"
        bench.run("roomctl", "train", folder / "tour.csv", "-o", model, "--set", "keyframes=0")
        cpu[rooms] = bench.replay(model, "--no-hints").cpu
    yield "a frame with 256 rooms, against 16", f"{cpu[256] / cpu[16]:.2f} times (target 2)"
    yield "  that model, without keyframes", f"{model.stat().st_size / 2**20:.1f} MiB (target 16)"
    shutil.rmtree(folder)


def seconds_to_first_pose(bench: Bench) -> float:
    command = [bench.build / "roomd", *fast(bench, bench.y4m), "--print"]
    started = time.monotonic()
    with subprocess.Popen(list(map(str, command)), stdout=subprocess.PIPE,
                          stderr=subprocess.DEVNULL, text=True) as daemon:
        assert daemon.stdout
        messages = (line.split(" ", 1) for line in daemon.stdout)
        located = any(topic == "pose" and json.loads(fields)["state"] == "located"
                      for topic, fields in messages)
        seconds = time.monotonic() - started
        daemon.terminate()
    return seconds if located else float("inf")


def start_rows(bench: Bench) -> Rows:
    seconds = min(seconds_to_first_pose(bench) for _ in range(REPEATS))
    yield "start to the first located pose", f"{1000 * seconds:.0f} ms (target 100)"


def large_map_rows(bench: Bench) -> Rows:
    slowdown = bench.replay(bench.tenfold_model()).cpu / bench.replay(bench.model()).cpu
    yield "a map from the tour ten times over: a frame", f"{slowdown:.2f} times (target 1.5)"
    training = bench.trainings["tenfold"].cpu / bench.trainings["default"].cpu
    yield "  training", f"{training:.2f} times (target 12)"


def rows(bench: Bench) -> Rows:
    for section in (everything_rows, light_rows, parked_rows, start_rows, many_rooms_rows,
                    large_map_rows):
        yield from section(bench)

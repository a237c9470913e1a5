"""Poses, live: the first after a start, and what asking for one takes."""
import statistics
import subprocess
import time
from typing import Callable, Iterator

from harness import Bench

REPEATS = 9


def time_to_first_pose(command: list[str]) -> float:
    began = time.monotonic()
    with subprocess.Popen([*command, "--print"], stdout=subprocess.PIPE,
                          stderr=subprocess.DEVNULL) as daemon:
        assert daemon.stdout
        next(line for line in daemon.stdout if line.startswith(b"pose "))
        elapsed = time.monotonic() - began
        daemon.terminate()
    return elapsed


def median_ms(measure: Callable[[], float]) -> float:
    return 1000 * statistics.median(measure() for _ in range(REPEATS))


def rows(bench: Bench) -> Iterator[tuple[str, str]]:
    model = bench.model()
    command = [str(bench.build / "roomd"), "--model", str(model), "--source", str(bench.y4m)]
    bare = median_ms(lambda: bench.run("roomd", "--version").wall)
    start = median_ms(lambda: time_to_first_pose(command))
    yield "Start to first pose", f"{start:.0f} ms, {start / bare:.1f} times roomd --version"

    bare = median_ms(lambda: bench.run("roomctl", "--version").wall)
    with subprocess.Popen([*command, "--state", str(bench.folder / "locating")],
                          stderr=subprocess.DEVNULL) as daemon:
        try:
            bench.run("roomctl", "wait", "--located", "--timeout", 60)
            for words in (["locate", "--timeout", "60"], ["status", "--prometheus"],
                          ["install", str(model)]):
                taken = median_ms(lambda: bench.run("roomctl", *words).wall)
                yield f"roomctl {words[0]}", (f"{taken:.0f} ms, {taken / bare:.1f} times "
                                              "roomctl --version")
        finally:
            daemon.terminate()

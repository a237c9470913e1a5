"""Delay that a ROS bridge adds to a label, beyond a plain ZeroMQ subscriber's (wall time)"""
import json
import os
import statistics
import subprocess
import sys
from typing import Iterator

from harness import TOP, Bench


def rows(bench: Bench) -> Iterator[tuple[str, str]]:
    model = bench.folder / "flat.model"
    bench.run("roomctl", "train", "sim", "-o", model)
    measured = subprocess.run(
        [TOP / "tests/rigs/loopback-run", sys.executable, "-m", "ros.delays", bench.build, model],
        env={**os.environ, "PYTHONPATH": str(TOP / "tests")}, capture_output=True, text=True)
    if measured.returncode:
        raise RuntimeError(f"the bridges could not be timed: {measured.stderr}")
    for bridge, delays in json.loads(measured.stdout).items():
        slow = statistics.quantiles(delays, n=100)[-1]
        yield bridge, f"{statistics.median(delays):.2f} ms median, {slow:.2f} ms p99"

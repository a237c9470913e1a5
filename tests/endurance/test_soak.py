"""A day of frames, and a wall clock that jumps."""
import glob
import itertools
import os
import signal
import statistics
import subprocess
import time
from pathlib import Path

import pytest

from support.daemon import wait_until
from support.robot import rows_of

DAY = 432000
ROUND = 1000
SETTLING, SHORT = 14, 34  # rounds
DAY_ALLOWANCE, SHORT_ALLOWANCE = 20, 60  # bytes a frame
# glibc keeps a few freed blocks of a model's size, which would hide a leak in a short run.
EAGER_FREE = {"MALLOC_MMAP_THRESHOLD_": "131072"}
LEAK = """
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>
int zmq_send(void *socket, const void *bytes, size_t size, int flags) {
    static void *volatile lost;
    if (size > 5 && !memcmp(bytes, "room ", 5))
        lost = memset(malloc(100), 1, 100);
    return ((__typeof__(&zmq_send))dlsym(RTLD_NEXT, "zmq_send"))(socket, bytes, size, flags);
}
"""


def resident_kibibytes(process):
    status = Path(f"/proc/{process.pid}/status").read_text()
    return int(status.split("RssAnon:")[1].split()[0])


def descriptors(process):
    return len(os.listdir(f"/proc/{process.pid}/fd"))


def live_one_round(robot, number, models):
    """The robot drives a little and stands a lot, while clients come and go."""
    daemon = robot.daemon
    visitors = [daemon.subscribe(), daemon.subscribe("room", "hint")]
    daemon.ask("install", models[number % 2])
    daemon.process.send_signal(signal.SIGHUP)
    robot.teach({"hall": number % 4}, frames=5)
    daemon.ask("remove-room", room="hall")
    robot.drive(number % 4, 45)
    parked = robot.view(0)
    status = robot.show(parked for _ in range(ROUND - 50))
    for visitor in visitors:
        assert visitor.next()
        visitor.close()
    return status


def soak(start_robot, models, folder, rounds, hints, environment):
    """Returns the growth after settling, in bytes a frame. The allocator swings by a megabyte from
    round to round, so this is the Theil-Sen slope: the median over all pairs of rounds."""
    (folder / "conf").write_text("max_keyframes = 100")
    robot = start_robot("--config", folder / "conf", "--state", folder / "state", size=(96, 72),
                        hints=hints, env={**os.environ, **environment})
    process = robot.daemon.process
    robot.daemon.subscribe("room", rcvhwm=1)  # never reads
    memory, open_files = [], []
    for number in range(rounds):
        status = live_one_round(robot, number, models)
        memory.append(resident_kibibytes(process))
        open_files.append(descriptors(process))
    pairs = itertools.combinations(range(SETTLING, rounds), 2)
    growth = statistics.median((memory[b] - memory[a]) / (b - a) for a, b in pairs) * 1024 / ROUND
    print(f"{status['frames']} frames: {growth:.0f} bytes more each, {memory[-1]} KiB at the end, "
          f"{max(memory)} at most; {min(open_files[SETTLING:])} to {max(open_files)} descriptors")
    print(f"KiB along the way: {memory[::rounds // 20]}")
    assert (status["frames"], status["dropped"], status["problems"]) == (rounds * ROUND, 0, [])
    wait_until(lambda: descriptors(process) <= min(open_files[2:SETTLING]), "descriptors to close")
    return growth


@pytest.mark.parametrize("hints", [False, True], ids=["rooms", "hints"])
def test_memory_and_descriptors_stay_flat(start_robot, small_models, full_length, tmp_path, hints):
    if full_length:
        assert soak(start_robot, small_models, tmp_path, DAY // ROUND, hints, {}) < DAY_ALLOWANCE
    else:
        assert soak(start_robot, small_models, tmp_path, SHORT, hints, EAGER_FREE) < SHORT_ALLOWANCE


def test_the_short_soak_notices_a_small_leak(start_robot, small_models, tmp_path):
    (tmp_path / "leak.c").write_text(LEAK)
    subprocess.run(["cc", "-shared", "-fPIC", "leak.c", "-o", "leak.so"], cwd=tmp_path, check=True)
    leaking = {**EAGER_FREE, "LD_PRELOAD": tmp_path / "leak.so"}
    assert soak(start_robot, small_models, tmp_path, SHORT, False, leaking) > SHORT_ALLOWANCE


def test_a_step_of_the_wall_clock_disturbs_nothing(start_daemon, tmp_path):
    offset = tmp_path / "offset"

    def step(seconds):
        offset.with_suffix(".new").write_text(f"{seconds:+}\n")
        offset.with_suffix(".new").replace(offset)

    step(0)
    daemon = start_daemon("--source", "sim:frames=100000", env={
        **os.environ, "LD_PRELOAD": glob.glob("/usr/lib/*/faketime/libfaketimeMT.so.1")[0],
        "FAKETIME_TIMESTAMP_FILE": str(offset), "FAKETIME_NO_CACHE": "1",
        "FAKETIME_DONT_FAKE_MONOTONIC": "1"})
    labels, reports = daemon.subscribe("room"), daemon.subscribe("status")
    daemon.ask("teach", room="hall")
    began = time.monotonic()
    for seconds in (86400 * 365, -86400 * 365):
        step(seconds)
        for subscriber, count in [(labels, 3), (reports, 2)]:
            for _ in range(count):
                subscriber.next(lambda got: abs(got["stamp"]["sec"] - time.time() - seconds) < 60)
    status = daemon.ask("status")
    elapsed = time.monotonic() - began
    assert status["teaching"]["seconds_left"] >= 120 - elapsed - 1
    assert status["frames"] <= 5 * status["uptime"] + 2 and status["uptime"] < 120
    assert status["latency_ms"]["max"] < 60000 and status["camera"] == "ok"
    daemon.ask("teach-stop")
    times = [float(row["time"]) for row in rows_of(daemon.state / "tours" / "1" / "tour.csv")]
    assert len(times) > 5 and times == sorted(times) and times[-1] <= elapsed + 1

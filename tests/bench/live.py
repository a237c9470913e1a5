"""The daemon, live: its start, its share of a core, the delay of a label, a reload and the stop."""
import json
import os
import statistics
import subprocess
import time
from pathlib import Path
from typing import Iterator

import zmq

from harness import Bench

LIVE_FRAMES = 100
STARTS = 5


def status_field(task: Path, name: str) -> int:
    return int((task / "status").read_text().split(f"\n{name}:")[1].split()[0])


def thread_totals(pid: int) -> tuple[float, int]:
    """Seconds on a processor, and how often a thread went to sleep."""
    seconds, sleeps = 0.0, 0
    for task in Path(f"/proc/{pid}/task").iterdir():
        seconds += int((task / "schedstat").read_text().split()[0]) / 1e9
        sleeps += status_field(task, "voluntary_ctxt_switches")
    return seconds, sleeps


def time_to_first_label(command: list[str]) -> float:
    began = time.monotonic()
    with subprocess.Popen([*command, "--print"], stdout=subprocess.PIPE,
                          stderr=subprocess.DEVNULL) as daemon:
        assert daemon.stdout
        next(line for line in daemon.stdout if line.startswith(b"room "))
        elapsed = time.monotonic() - began
        daemon.terminate()
    return elapsed


def delay_of_next_label(labels: "zmq.Socket[bytes]") -> float:
    message = labels.recv()
    received = time.monotonic()
    captured = json.loads(message.split(b" ", 1)[1])["monotonic"]
    return received - float(captured["sec"] + captured["nanosec"] / 1e9)


def live_rows(command: list[str], folder: str) -> Iterator[tuple[str, str]]:
    with zmq.Context() as context, context.socket(zmq.SUB) as labels, \
            context.socket(zmq.REQ) as control, \
            subprocess.Popen(command, stderr=subprocess.DEVNULL) as daemon:
        try:
            for socket, name in [(labels, "pub"), (control, "ctl")]:
                socket.rcvtimeo, socket.linger = 60000, 0
                socket.connect(f"ipc://{folder}/{name}")
            labels.subscribe("room ")
            labels.recv()
            began, before = time.monotonic(), thread_totals(daemon.pid)
            delays = sorted(1000 * delay_of_next_label(labels) for _ in range(LIVE_FRAMES))
            elapsed, after = time.monotonic() - began, thread_totals(daemon.pid)
            resident = status_field(Path(f"/proc/{daemon.pid}"), "VmHWM")
            began = time.monotonic()
            control.send_json({"v": 1, "command": "reload"})
            control.recv()
            reloaded = time.monotonic()
        finally:
            daemon.terminate()
        daemon.wait()
        stopped = time.monotonic()
    share, wakings = (after[0] - before[0]) / elapsed, (after[1] - before[1]) / LIVE_FRAMES
    median, p99 = statistics.median(delays), delays[-1 - LIVE_FRAMES // 100]
    yield "Live at 5 fps, no hints", f"{share:.2%} of a core, {wakings:.1f} wake-ups a frame"
    yield "Capture to subscriber", f"{median:.2f} ms, {p99:.2f} ms at the 99th percentile"
    yield "Resident memory, live", f"{resident / 1024:.1f} MiB"
    yield "Reload", f"{1000 * (reloaded - began):.0f} ms"
    yield "SIGTERM to exit", f"{1000 * (stopped - reloaded):.0f} ms"


def rows(bench: Bench) -> Iterator[tuple[str, str]]:
    command = [str(bench.build / "roomd"), "--model", str(bench.model()), "--no-hints",
               "--source", str(bench.y4m)]
    start = statistics.median(time_to_first_label(command) for _ in range(STARTS))
    yield "Start to first label", f"{1000 * start:.0f} ms"
    yield from live_rows(command, f"{os.environ['XDG_RUNTIME_DIR']}/roomd")

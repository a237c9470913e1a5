"""The arm64 build under qemu-user, against this machine's build. ROOMD_ARM64 names the build
folder and ROOMD_SYSROOT the sysroot. Emulation says nothing about speed."""
import os
import subprocess
from pathlib import Path

import pytest

from support.daemon import split

CPUS = ["cortex-a72", "cortex-a76"]  # only the second has the dot-product instructions
KERNEL_TESTS = sorted(path.stem for path in Path(__file__).parent.glob("../unit/test_*kernels*.c"))
# More than one turn round a room, slowly enough that the second turn gives hints.
REPLAY = ["--source", "sim:seed=2,light=cloudy,room=kitchen,frames=75", "--fps", "2", "--fast",
          "--print"]


def emulate(cpu, name, *arguments):
    command = [Path(os.environ["ROOMD_SYSROOT"], "run"), Path(os.environ["ROOMD_ARM64"], name)]
    return subprocess.run([*command, *arguments], env={**os.environ, "QEMU_CPU": cpu}, check=True,
                          stdout=subprocess.PIPE, text=True, timeout=900).stdout


def messages(output, topic):
    return [fields for name, fields in map(split, output.splitlines()) if name == topic]


def labels(output):
    return [[room[field] for field in ("frame", "model", "state", "raw", "best")]
            for room in messages(output, "room")]


def hints(output):
    return {hint["frame"]: hint for hint in messages(output, "hint")}


@pytest.mark.parametrize("cpu", CPUS)
def test_kernels_match_their_portable_twins(cpu):
    assert KERNEL_TESTS
    for name in KERNEL_TESTS:
        assert "[       OK ]" in emulate(cpu, f"tests/unit/{name}")


@pytest.mark.parametrize("cpu", CPUS)
def test_a_replay_gives_the_same_labels_and_hints(cpu, program, sim_model):
    native = program("roomd")("--model", sim_model, *REPLAY).stdout
    emulated = emulate(cpu, "roomd", "--model", sim_model, *REPLAY)
    assert labels(native) and labels(emulated) == labels(native)
    assert [room["confidence"] for room in messages(emulated, "room")] == pytest.approx(
        [room["confidence"] for room in messages(native, "room")], abs=0.002)

    # libyuv rounds otherwise on ARM when it scales the hints' pictures. That can tip the choice
    # between neighbouring keyframes, or a score across the threshold.
    ours, theirs = hints(native), hints(emulated)
    assert len(ours) >= 10 and len(ours.keys() ^ theirs.keys()) <= 2
    for frame in ours.keys() & theirs.keys():
        apart = abs(theirs[frame]["match"]["frame"] - ours[frame]["match"]["frame"])
        assert apart <= 3
        assert theirs[frame]["score"] == pytest.approx(ours[frame]["score"], abs=0.05)
        assert apart or theirs[frame]["shift"] == pytest.approx(ours[frame]["shift"], abs=0.02)

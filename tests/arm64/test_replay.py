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
REPLAY = ["--source", "sim:seed=2,light=cloudy,room=lounge,frames=75", "--fps", "2", "--fast",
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


@pytest.fixture(scope="module")
def plain_scaling(tmp_path_factory):
    """One scaler for this machine and for arm64, which leaves only roomd's own arithmetic."""
    folder = tmp_path_factory.mktemp("scaling")
    for name, compiler in [("native", "cc"), ("arm64", Path(os.environ["ROOMD_SYSROOT"], "cc"))]:
        subprocess.run([compiler, "-O2", "-shared", "-fPIC", "-o", folder / f"{name}.so",
                        Path(__file__).with_name("plain_scaling.c")], check=True)
    return folder


def column(output, topic, *fields):
    return [message[field] for message in messages(output, topic) for field in fields]


@pytest.mark.parametrize("cpu", CPUS)
def test_a_replay_gives_the_same_rooms_poses_and_hints(cpu, program, sim_model, plain_scaling,
                                                       monkeypatch):
    monkeypatch.setenv("QEMU_SET_ENV", f"LD_PRELOAD={plain_scaling / 'arm64.so'}")
    emulated = emulate(cpu, "roomd", "--model", sim_model, *REPLAY)
    monkeypatch.setenv("LD_PRELOAD", str(plain_scaling / "native.so"))
    native = program("roomd")("--model", sim_model, *REPLAY).stdout

    assert labels(native) and labels(emulated) == labels(native)
    assert "located" in column(native, "pose", "state") and len(hints(native)) >= 10
    for topic, fields in [("room", ["confidence"]), ("pose", ["x", "y", "heading"]),
                          ("hint", ["frame", "score", "shift"])]:
        assert column(emulated, topic, *fields) == pytest.approx(column(native, topic, *fields),
                                                                 abs=0.002)


def test_libyuvs_rounding_on_arm_changes_little(program, sim_model):
    native = program("roomd")("--model", sim_model, *REPLAY).stdout
    emulated = emulate(CPUS[-1], "roomd", "--model", sim_model, *REPLAY)
    rooms = zip(column(native, "room", "best"), column(emulated, "room", "best"), strict=True)
    assert sum(ours != theirs for ours, theirs in rooms) <= 3
    ours, theirs = hints(native), hints(emulated)
    assert len(ours) >= 10 and len(ours.keys() ^ theirs.keys()) <= len(ours) / 4

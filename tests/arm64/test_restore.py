"""A backup made on this machine, restored and run by the arm64 build."""
import shutil

from test_replay import CPUS, emulate, messages


def test_a_backup_crosses_architectures(roomctl, program, sim_model, tmp_path):
    drive = ["--source", "sim:frames=10", "--fast", "--print", "--state"]
    here, there = tmp_path / "here", tmp_path / "there"
    here.mkdir()
    shutil.copy(sim_model, here / "roomd.model")
    [run] = {room["run"] for room in messages(program("roomd")(*drive, here).stdout, "room")}
    roomctl("backup", tmp_path / "backup.tar", "--state", here)
    emulate(CPUS[0], "roomctl", "restore", tmp_path / "backup.tar", "--state", there)
    printed = emulate(CPUS[0], "roomd", *drive, there)
    assert any(room["room"] for room in messages(printed, "room"))
    assert {hint["match"]["run"] for hint in messages(printed, "hint")} == {run}

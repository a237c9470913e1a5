"""roomctl backup and restore."""
import gzip
import io
import json
import os
import random
import shutil
import tarfile
import threading
from pathlib import Path

import pytest
from PIL import Image

from support.robot import rows_of

STORED = Path(__file__).parent.parent / "stored"


def contents(folder):
    return {str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("*")
            if path.is_file() and path.name != "lock"}


@pytest.fixture
def state(tmp_path):
    folder = shutil.copytree(STORED / "format-1-state", tmp_path / "state",
                             ignore=shutil.ignore_patterns("poses.sqlite"))
    (folder / "stdin").mkdir()  # the test robots' frames come through a pipe
    shutil.copy(folder / "places.db", folder / "stdin")
    shutil.copy(STORED / "format-1-default.model", folder / "roomd.model")
    return folder


@pytest.fixture
def archive(roomctl, state, tmp_path):
    roomctl("backup", tmp_path / "backup.tar", "--state", state)
    return tmp_path / "backup.tar"


def test_a_backup_of_a_busy_daemon_is_whole(start_robot, roomctl, state, tmp_path):
    robot = start_robot("--state", state, hints=True)
    robot.daemon.ask("teach", room="den")
    robot.drive(1, 5)
    robot.daemon.status_when(lambda status: status["teaching"]["frames"] == 5)
    driver = threading.Thread(target=robot.drive, args=(1, 60))
    driver.start()
    roomctl("backup", tmp_path / "backup.tar")
    driver.join()
    assert (tmp_path / "backup.tar").stat().st_mode & 0o077 == 0, "it shows the building"
    assert "stop" in roomctl("restore", tmp_path / "backup.tar", status=1).stderr
    before = robot.daemon.ask("status")
    assert before["problems"] == []
    robot.daemon.stop()

    elsewhere = tmp_path / "elsewhere"
    roomctl("restore", tmp_path / "backup.tar", "--state", elsewhere)
    rows = rows_of(elsewhere / "tours/2/tour.csv")
    assert len(rows) >= 5
    for row in rows:
        Image.open(elsewhere / "tours/2" / row["path"]).load()
    for folder in (elsewhere, elsewhere / "stdin"):
        assert json.loads(roomctl("places", "--state", folder, "--json").stdout)["keyframes"] >= 6
    restored = start_robot("--state", elsewhere)
    status = restored.daemon.ask("status")
    assert status["model"] == before["model"] and status["taught_changed"]
    assert restored.rooms() == {"Küche": 5, "hall": 3, "den": len(rows)}


def test_restoring_keeps_what_it_replaces(roomctl, state, archive):
    saved = contents(state)
    (state / "previous.model").write_text("newer than the backup")
    (state / "places.db-journal").write_text("of the newer place memory")
    before = contents(state)
    replaced = Path(json.loads(roomctl("restore", archive, "--state", state, "--json").stdout)[
        "replaced"])
    assert contents(replaced) == before
    shutil.rmtree(replaced)
    restored = contents(state)
    for memory in ("places.db", "stdin/places.db"):
        assert len(restored.pop(memory)) == len(saved.pop(memory))
    assert restored == saved


def test_a_backup_that_was_compressed_afterwards_is_restored(roomctl, state, archive, tmp_path):
    archive.write_bytes(gzip.compress(archive.read_bytes(), 1))
    roomctl("restore", archive, "--state", tmp_path / "elsewhere")
    assert contents(tmp_path / "elsewhere/tours") == contents(state / "tours") != {}


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can give files away")
def test_what_root_restores_belongs_to_the_daemons_user(roomctl, archive, tmp_path):
    (tmp_path / "daemons").mkdir()
    os.chown(tmp_path / "daemons", 1234, 1234)
    roomctl("restore", archive, "--state", tmp_path / "daemons")
    assert {(path.stat().st_uid, path.stat().st_gid)
            for path in (tmp_path / "daemons").rglob("*")} == {(1234, 1234)}


def with_entry(archive, name, **fields):
    """The archive with one more entry before its checksum."""
    changed = io.BytesIO()
    with tarfile.open(archive) as source, tarfile.open(fileobj=changed, mode="w") as target:
        for member in source:
            if member == source.getmembers()[-1]:
                extra = tarfile.TarInfo(name)
                for field, value in fields.items():
                    setattr(extra, field, value)
                target.addfile(extra)
            target.addfile(member, source.extractfile(member))
    return changed.getvalue()


def test_a_damaged_or_foreign_archive_changes_nothing(roomctl, state, archive, tmp_path):
    whole, pick = archive.read_bytes(), random.Random(1).randrange
    with tarfile.open(archive) as opened:
        members = opened.getmembers()
    cases = [(b"", "not a backup"), (whole[1024:], "not a backup"),
             (whole.replace(b'{"v":1', b'{"v":2', 1), "newer"),
             (with_entry(archive, "tours/1/extra.jpg"), "damaged")]
    for member in members[1::3]:
        at = member.offset_data + pick(member.size)
        cases += [(whole[:at] + bytes([whole[at] ^ 1]) + whole[at + 1:], "damaged"),
                  (whole[:at], "damaged"), (whole[:member.offset], "damaged")]
    for name in ["../outside", "tours/../../outside", str(tmp_path / "outside"), "lock"]:
        cases.append((with_entry(archive, name), "no backup has"))
    for kind in (tarfile.SYMTYPE, tarfile.LNKTYPE, tarfile.FIFOTYPE):
        cases.append((with_entry(archive, "tours/9", type=kind, linkname=str(tmp_path)),
                      "no backup has"))
    archive.unlink()
    before = contents(tmp_path)
    for data, cause in cases:
        archive.write_bytes(data)
        assert cause in roomctl("restore", archive, "--state", state, status=1).stderr
        archive.unlink()
        assert contents(tmp_path) == before


def test_a_backup_replaces_only_a_backup(roomctl, state, archive, tmp_path):
    roomctl("backup", archive, "--state", state)
    before = contents(tmp_path)
    assert "not a backup" in roomctl("backup", state / "roomd.model", "--state", state,
                                     status=1).stderr
    assert "nothing" in roomctl("backup", archive, "--state", tmp_path / "no", status=1).stderr
    assert contents(tmp_path) == before

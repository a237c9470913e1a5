"""A stop waits for its save, and one that cannot finish says so."""
import json
import os
import subprocess

from support.daemon import PATIENCE, wait_until

SLOW_DISK = """
#include <stdlib.h>
#include <unistd.h>
int fsync(int file) {
    if (!unlink(getenv("SLOW_ONCE")))
        sleep(2);
    return 0;
}
int fdatasync(int file) { return fsync(file); }
"""


def test_a_stop_waits_for_a_slow_disk(start_robot, roomctl, tmp_path):
    (tmp_path / "slow.c").write_text(SLOW_DISK)
    subprocess.run(["cc", "-shared", "-fPIC", "slow.c", "-o", "slow.so"], cwd=tmp_path, check=True)
    robot = start_robot("--state", tmp_path, hints=True, env={
        **os.environ, "LD_PRELOAD": tmp_path / "slow.so", "SLOW_ONCE": tmp_path / "slow"})
    robot.drive(2, 30)
    robot.daemon.status_when(lambda status: sum(status["hints"]["outcomes"].values()) == 30)
    keyframes = robot.daemon.ask("status")["keyframes"]
    (tmp_path / "slow").touch()
    assert robot.daemon.stop() == 0 and "roomd: stopped" in robot.daemon.log()
    assert not (tmp_path / "slow").exists()
    stored = json.loads(roomctl("places", "--json", "--state", tmp_path).stdout)
    assert stored["keyframes"] == keyframes > 0


def test_a_stop_that_is_stuck_fails_aloud(start_daemon):
    reader, writer = os.pipe()
    daemon = start_daemon("--source", "sim:frames=100000", "--no-hints", "--fast", "--print",
                          stdout=writer)
    with open(f"/proc/self/fd/{writer}", "wb", buffering=0) as filler:
        os.set_blocking(filler.fileno(), False)
        wait_until(lambda: filler.write(bytes(65536)) is None, "the pipe to fill")
    daemon.process.terminate()
    assert daemon.process.wait(PATIENCE) == 1 and "gave up stopping" in daemon.log()
    os.close(reader)
    os.close(writer)

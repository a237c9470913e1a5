"""roomd-ros2.service. Only roomd.service is booted in a virtual machine, so this one must take its
sandbox from there: both programs stand on libzmq, which aborts in a tighter one."""
import subprocess

UNIT = "clients/ros2/roomd-ros2.service"


def test_the_sandbox_is_the_daemons(top):
    ours, daemons = [(top / unit).read_text().split("\nCapabilityBoundingSet=")[1]
                     for unit in (UNIT, "systemd/roomd.service")]
    assert ours == daemons


def test_exposure_is_low(top):
    subprocess.run(["systemd-analyze", "security", "--offline=true", "--threshold=20", top / UNIT],
                   check=True)

"""The packages that `make deb` left in the build folder, in a clean Debian root. Needs root."""
import shutil
import subprocess
from pathlib import Path

import pytest

PACKAGES = ["libroomd-client0", "libroomd-dev", "libroomd0", "roomd", "roomd-ros1", "roomd-ros2"]
INSTALL = "apt-get -qq install -y --no-install-recommends"


@pytest.fixture(scope="module")
def debs(build):
    found = {path.name.split("_")[0]: path for path in build.glob("*.deb")}
    assert sorted(found) == PACKAGES, "run make deb first"
    return found


@pytest.fixture
def inside(top, debs, tmp_path):
    """Runs a shell command in a new root, which has the packages in /tmp."""
    root = tmp_path / "root"
    subprocess.run([top / "tests/rigs/debian-root", root], check=True,
                   env={"PATH": "/usr/sbin:/usr/bin:/sbin:/bin", "HOME": str(Path.home())})
    for name, path in debs.items():
        shutil.copy(path, root / f"tmp/{name}.deb")
    shutil.copy(top / "tests/package/first-run", root / "tmp")

    def run(command):
        result = subprocess.run([root / "enter", "bash", "-euc", command], capture_output=True,
                                text=True, timeout=900)
        assert result.returncode == 0, result.stdout[-2000:] + result.stderr[-2000:]
        return result.stdout

    yield run
    shutil.rmtree(root)


def test_lintian_has_no_complaint(debs):
    subprocess.run(["lintian", "--allow-root", "--fail-on", "error,warning", *debs.values()],
                   check=True)


def test_install_use_and_purge(inside, debs):
    inside(f"apt-get -qq update; {INSTALL} /tmp/roomd.deb")
    assert inside("roomd --version").split()[1] == debs["roomd"].name.split("_")[1]
    assert inside("getent passwd roomd").endswith(":/var/lib/roomd:/usr/sbin/nologin\n")
    inside("roomd --config /etc/roomd/roomd.conf --source sim --check")
    first_run = inside("setpriv --reuid roomd --regid roomd --clear-groups /tmp/first-run")
    assert "kitchen" in first_run and "<title>roomd</title>" in first_run

    inside(f"{INSTALL} /tmp/roomd-ros2.deb /tmp/libroomd*.deb")
    assert inside("roomd-ros2 --version").split()[1] == debs["roomd-ros2"].name.split("_")[1]
    assert "not found" not in inside("ldd /usr/lib/*/libroomd*.so")
    assert inside("ls /etc/systemd/system/*.wants | grep roomd") == "roomd.service\n"
    assert "roomd.launch.py" in inside("ls /usr/share/roomd/ros2/roomd_bringup/launch")

    assert inside("install -D /dev/null /var/lib/roomd/places.db;"
                  "install -D /etc/passwd /var/lib/private/roomd-ros2/poses.sqlite;"
                  f"{INSTALL} --reinstall /tmp/roomd.deb >&2; cd /var/lib/roomd;"
                  "cmp poses.sqlite /etc/passwd; stat -c %U poses.sqlite; rm p*") == "roomd\n"

    inside("install -D /dev/null /var/lib/roomd/tours/1/tour.csv;"
           "echo '# mine' >>/etc/roomd/roomd.conf;"
           f"{INSTALL} --reinstall /tmp/roomd.deb; grep -x '# mine' /etc/roomd/roomd.conf")
    inside("apt-get -qq purge -y '*roomd*'")
    assert inside("find /etc /usr /var/lib/roomd -path '*roomd*' ! -type d") == \
        "/var/lib/roomd/tours/1/tour.csv\n"

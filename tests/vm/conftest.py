"""These tests load modules and add users, so they run only in the guest of tests/vm/run."""
import os

import pytest

from devices import Loopback, Vivid, unload


def pytest_runtest_logreport(report):
    """At once, since a guest that runs out of time prints no summary."""
    if report.failed:
        print(f"\n{report.nodeid}\n{report.longreprtext}", flush=True)


@pytest.fixture(autouse=True, scope="session")
def in_the_guest():
    if not os.path.exists("/run/vm/main"):
        pytest.skip("only in the virtual machine: use tests/vm/run")


@pytest.fixture
def make_vivid():
    """List it before start_daemon, so that the daemon stops first."""
    yield Vivid
    unload("vivid")


@pytest.fixture
def vivid(make_vivid):
    return make_vivid()


@pytest.fixture
def loopback(build):
    camera = Loopback(build / "vm/v4l2loopback.ko", (320, 240))
    yield camera
    camera.close()
    unload("v4l2loopback")

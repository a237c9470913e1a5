"""Who may connect, and what a careless neighbour can and cannot do to the daemon."""
import contextlib
import os
import shutil
import signal
import socket
import stat
import subprocess
import tempfile
from pathlib import Path

import pytest
import zmq
import zmq.auth

from support.daemon import PATIENCE, Daemon, Subscriber, connect, wait_until
from support.robot import SMALL, Robot

SIM = ("--source", "sim:frames=100000", "--no-hints", "--fps", 50)


def path_of(endpoint):
    return Path(endpoint.removeprefix("ipc://"))


def test_sockets_and_state_are_for_the_owner_and_group_alone(start_robot):
    robot = start_robot(umask=0)
    robot.teach({"hall": 0}, frames=2)
    daemon = robot.daemon
    for endpoint in (daemon.publish, daemon.control):
        assert stat.S_IMODE(path_of(endpoint).stat().st_mode) == 0o660
    files = [daemon.state, *daemon.state.rglob("*")]
    assert len(files) > 5 and [file for file in files if file.stat().st_mode & 0o007] == []


@pytest.mark.skipif(os.geteuid() != 0, reason="acting as other users needs root")
def test_a_member_of_the_group_can_teach_and_train_and_a_stranger_cannot(build):
    def user(number, *groups):
        return {"user": number, "group": number, "extra_groups": groups}

    with tempfile.TemporaryDirectory(dir="/tmp") as folder, contextlib.ExitStack() as cleanup:
        os.chown(folder, 2001, 2001)
        os.chmod(folder, 0o755)
        roomd, roomctl = (shutil.copy(build / name, folder) for name in ("roomd", "roomctl"))
        control = ("--control", f"ipc://{folder}/ctl")

        def start(*arguments, **options):
            daemon = Daemon([roomd], arguments, **user(2001), **options)
            cleanup.callback(daemon.close)
            return daemon

        def train(*groups):
            return subprocess.run([roomctl, "train", *SMALL, "--force", *control], text=True,
                                  capture_output=True, umask=0o077, **user(2002, *groups))

        robot = Robot(start, *control, "--publish", f"ipc://{folder}/pub", "--state", f"{folder}/s")
        robot.teach({"hall": 0, "den": 1}, frames=5)
        assert "usermod" in train().stderr
        assert "Installed" in train(2001).stdout
        assert robot.daemon.ask("reload")["model"]


@pytest.mark.parametrize("option", ["--publish", "--control"])
def test_binding_deletes_no_file(program, tmp_path, option):
    precious, link = tmp_path / "notes", tmp_path / "link"
    precious.write_text("keep")
    link.symlink_to(precious)
    for path in (precious, link):
        assert "not a socket" in program("roomd")(*SIM, option, f"ipc://{path}", status=1).stderr
        assert path.read_text() == "keep"


def test_a_running_daemon_keeps_its_sockets_and_state(program, start_daemon, tmp_path):
    first = start_daemon(*SIM, "--state", tmp_path / "state")
    publish, control = ("--publish", f"ipc://{tmp_path}/p"), ("--control", f"ipc://{tmp_path}/c")
    for options in (publish, control, (*publish, *control, "--state", first.state),
                    (*publish, "--control", publish[1])):
        assert "in use" in program("roomd")(*SIM, *options, status=1).stderr
    assert first.ask("status")["pid"] == first.process.pid
    assert first.subscribe("room").next()

    first.stop(signal.SIGKILL)
    assert path_of(first.control).is_socket()
    second = start_daemon(*SIM, "--state", first.state)
    assert second.ask("status")["pid"] == second.process.pid


@pytest.mark.parametrize("taken", ["both", "--publish", "--control"])
def test_a_replay_steps_aside_for_a_running_daemon(program, start_daemon, tmp_path, taken):
    own = [text for option in {"--publish", "--control"} - {taken} if taken != "both"
           for text in (option, f"ipc://{tmp_path}/own")]
    first = start_daemon(*SIM, *own)
    sockets = path_of(first.control if taken == "--control" else first.publish).parent
    before = sorted(sockets.iterdir())
    printed = program("roomd")("--source", "sim:frames=3", "--fast", "--print").stdout
    assert sum(line.startswith("room ") for line in printed.splitlines()) == 3
    assert sorted(sockets.iterdir()) == before
    for options in (("--source", "sim", "--fast", "--wait-for-subscriber"),
                    ("--source", "sim", "--fast", "--control", first.control),
                    ("--source", f"zmq:ipc://{tmp_path}/live", "--print")):
        assert "in use" in program("roomd")(*options, status=1).stderr
    assert first.ask("status")["pid"] == first.process.pid and first.subscribe("room").next()


def test_replays_that_start_together_all_run(start_daemon):
    replays = [start_daemon("--source", "sim:frames=10", "--no-hints", "--fast", ready=False)
               for _ in range(6)]
    assert [replay.process.wait(PATIENCE) for replay in replays] == [0] * 6


@pytest.mark.parametrize("endpoint, status, cause", [
    ("tcp://*:5710", 1, "CURVE"), ("tcp://0.0.0.0:5710", 1, "CURVE"),
    ("tcp://[::]:5710", 1, "CURVE"), ("tcp://eth0:5710", 1, "CURVE"),
    ("tcp://127.0.0.1.example:5710", 1, "CURVE"), ("ipc://@roomd", 2, "any user"),
    ("ws://127.0.0.1:5710", 2, "no endpoint"), ("tcp://127.0.0.1:99999", 2, "port"),
    ("ipc:///" + "x" * 200, 2, "107 bytes"),
])
def test_open_endpoints_are_refused(program, endpoint, status, cause):
    for option in ("--publish", "--control"):
        assert cause in program("roomd")("--check", option, endpoint, status=status).stderr
    assert cause in program("roomd")("--check", "--source", f"zmq:{endpoint}", status=1).stderr


def test_loopback_needs_no_keys(start_daemon):
    daemon = start_daemon(*SIM, "--publish", "tcp://localhost:*")
    daemon.publish, = daemon.ask("status")["publish"]
    assert daemon.subscribe("room").next()


def test_tcp_with_keys_admits_only_the_listed(roomctl, start_daemon, tmp_path):
    for name in ("robot", "friend"):
        roomctl("keys", tmp_path / name)
    zmq.auth.create_certificates(tmp_path, "newcomer")
    assert (tmp_path / "robot.key_secret").stat().st_mode & 0o077 == 0
    assert "exists" in roomctl("keys", tmp_path / "robot", status=1).stderr
    (tmp_path / "clients").mkdir()
    shutil.copy(tmp_path / "friend.key", tmp_path / "clients")
    with socket.create_server(("127.0.0.1", 0)) as spare:
        control = f"tcp://127.0.0.1:{spare.getsockname()[1]}"
    (tmp_path / "conf").write_text("[security]\nkey = robot.key_secret\nclients = clients\n")
    daemon = start_daemon(*SIM, "--config", tmp_path / "conf", "--publish", "tcp://127.0.0.1:*",
                          "--control", f"ipc://{tmp_path}/ctl", "--control", control)
    daemon.publish, = daemon.ask("status")["publish"]

    def keys(name):
        public, secret = zmq.auth.load_certificate(tmp_path / f"{name}.key_secret")
        return {"curve_publickey": public, "curve_secretkey": secret,
                "curve_serverkey": zmq.auth.load_certificate(tmp_path / "robot.key")[0]}

    refused = [daemon.subscribe(reconnect_ivl=100), daemon.subscribe(**keys("newcomer"))]
    wait_until(lambda: "refused a client" in daemon.log(), "the refusal")
    friend = daemon.subscribe("room", **keys("friend"))
    assert len([friend.next() for _ in range(5)]) == 5
    assert not any(subscriber.socket.poll(0) for subscriber in refused)

    shutil.copy(tmp_path / "newcomer.key", tmp_path / "clients")
    assert "Frame" in roomctl("watch", "--count", 1, "--control", control,
                              "--key", tmp_path / "newcomer.key_secret",
                              "--server-key", tmp_path / "robot.key").stdout


def test_half_a_security_section_is_refused(program, roomctl, tmp_path):
    roomctl("keys", tmp_path / "robot")
    for text, cause in [("key = robot.key_secret", "both"), ("clients = .", "both"),
                        ("key = robot.key\nclients = .", "no secret key"),
                        ("key = robot.key_secret\nclients = gone", "gone")]:
        (tmp_path / "conf").write_text(text)
        assert cause in program("roomd")("--config", tmp_path / "conf", "--check", status=1).stderr


def test_an_oversized_subscription_is_cut_off(start_daemon):
    daemon = start_daemon(*SIM)
    with connect(zmq.SUB, daemon.publish) as careless:
        with careless.get_monitor_socket(zmq.EVENT_DISCONNECTED) as monitor:
            careless.subscribe(b"x" * 5000)
            assert monitor.poll(PATIENCE * 1000)
            careless.disable_monitor()
    assert daemon.subscribe("room").next()


def test_a_subscriber_that_reads_nothing_loses_only_its_own_messages(start_robot):
    robot = start_robot("--wait-for-subscriber")
    asleep = robot.daemon.subscribe("room", rcvhwm=1)
    awake = Subscriber(robot.daemon.publish, "room", rcvhwm=0)
    while not (awake.socket.poll(10) and asleep.socket.poll(10)):
        robot.drive(0, 1)
    picture = robot.view(0)
    robot.show(picture for _ in range(10000))
    first = awake.next()["seq"]
    assert [awake.next()["seq"] for _ in range(first + 1, robot.frames)][-1] == robot.frames - 1
    awake.close()
    received = 0
    while asleep.socket.poll(200):
        received += bool(asleep.socket.recv())
    assert received < 10000

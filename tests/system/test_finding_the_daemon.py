"""Every subscriber finds the daemon that `roomctl status` would, whichever of them starts first."""
import json
import signal
import subprocess

import pytest
import zmq

from support.daemon import wait_until
from support.drives import KITCHEN

pytest_plugins = ["support.background"]


@pytest.mark.parametrize("control_is_usual", [True, False])
def test_subscribers_follow_a_daemon_that_moves(
        control_is_usual, start_daemon, start_console, start_process, program, roomctl, sim_model,
        tmp_path, monkeypatch):
    control = [] if control_is_usual else ["--control", f"ipc://{tmp_path}/ctl"]
    if control:
        monkeypatch.setenv("ROOMD_CONTROL", control[1])
    console = start_console()
    watch = start_process(*roomctl.command, "watch", "--follow", "--json")
    library = start_process(*program("tests/tools/ask_client").command)

    def run_in_library():
        library.process.stdin.write("room\n")
        return json.loads(library.line())["frame"]["run"]

    for publish in [f"ipc://{tmp_path}/pub", "tcp://127.0.0.1:*"]:
        daemon = start_daemon("--model", sim_model, "--source", KITCHEN, "--fps", 20, "--no-hints",
                              "--publish", publish, *control)
        run = daemon.ask("status")["run"]
        wait_until(lambda: console.api("state").get("room", {}).get("run") == run, "the console")
        wait_until(lambda: json.loads(watch.line())["run"] == run, "watch")
        wait_until(lambda: run_in_library() == run, "the library")
        assert roomctl("wait", "--timeout", 60).stdout == "kitchen\n"
        daemon.stop(signal.SIGKILL)


@pytest.mark.parametrize("message, cause", [
    ('room {"v": 2, "room": "hall"}', "protocol version 2"),
    ('room {"v": 1, "room": "hall", "monotonic": {"sec": 1, "nanosec": 0}}', "'hall'")])
def test_wait_takes_no_foreign_or_old_room(message, cause, roomctl, tmp_path):
    endpoint = f"ipc://{tmp_path}/pub"
    with zmq.Context.instance().socket(zmq.PUB) as publisher:
        publisher.linger = 0
        publisher.bind(endpoint)

        def complaint():
            with subprocess.Popen([*roomctl.command, "wait", "--timeout", "0.2", "--publish",
                                   endpoint], stderr=subprocess.PIPE, text=True) as wait:
                wait_until(lambda: publisher.send_string(message) or wait.poll() is not None)
                assert wait.returncode == 1
                return wait.stderr.read()

        wait_until(lambda: cause in complaint(), cause)

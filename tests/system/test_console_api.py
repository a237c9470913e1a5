"""The web console's server with a real daemon. tests/browser drives its page."""
import io
import signal

import PIL.Image
import pytest

from support.daemon import wait_until


def state_when(console, wanted):
    return wait_until(lambda: wanted(state := console.api("state")) and state, "a state")


@pytest.fixture
def daemon(start_daemon, tmp_path):
    return start_daemon("--source", "sim:frames=100000", "--fps", 50, "--no-hints", "--state",
                        tmp_path / "state", "--control", f"ipc://{tmp_path}/c", "--publish",
                        f"ipc://{tmp_path}/p")


@pytest.fixture
def console(daemon, start_console, tmp_path, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    console = start_console("--control", daemon.control)
    state_when(console, lambda state: "status" in state and "room" in state)
    return console


def test_a_frame_is_what_the_pipeline_sees(console):
    picture = PIL.Image.open(io.BytesIO(console.request("api/frame").data))
    assert (picture.format, picture.size) == ("JPEG", (320, 240))


def test_an_action_shows_at_once_and_a_refusal_gives_the_daemons_reason(console):
    console.api("teach", {"room": "$(kitchen)", "seconds": 30})
    assert console.api("state")["status"]["teaching"]["room"] == "$(kitchen)"
    console.api("teach-stop", {})
    answer = console.request("api/remove-room", {"room": "attic"})
    assert answer.status == 409 and b"attic" in answer.data


def test_a_body_cannot_choose_another_command(console):
    assert "stopped" in console.api("teach-stop", {"command": "rollback"})


def test_training_reaches_the_chosen_daemon_and_reports_its_failure(console):
    for _ in range(2):
        console.api("train", {})
        state = state_when(console, lambda state: state["training"]["state"] != "running")
        assert state["training"]["state"] == "failed"
        assert "no room has been taught" in state["training"]["error"]


def test_only_the_model_that_was_shown_is_installed(console):
    answer = console.request("api/train-install", {"model": ""})
    assert answer.status == 409 and b"no longer waiting" in answer.data


def test_one_training_runs_at_a_time_and_can_be_cancelled(console, daemon, tmp_path):
    daemon.process.send_signal(signal.SIGSTOP)
    try:
        console.api("train", {})
        assert console.request("api/train", {}).status == 409
        assert len(list(tmp_path.glob("roomd-*"))) == 1
        console.api("train-cancel", {})
        state_when(console, lambda state: state["training"]["state"] == "cancelled")
        assert not list(tmp_path.glob("roomd-*"))
    finally:
        daemon.process.send_signal(signal.SIGCONT)


@pytest.mark.parametrize("how", [signal.SIGTERM, signal.SIGKILL])
def test_nothing_stays_current_once_the_daemon_is_gone(console, daemon, how):
    daemon.stop(how)
    state = state_when(console, lambda state: "absence" in state)
    assert "room" not in state and "status" not in state and console.api("past")["timeline"]

"""Teaching, mending what was taught, and training, from the console."""
import numpy
import pytest
from selenium.webdriver import Keys

from acts import (double_tap, frames_taught, frozen, in_the_background, showing, teach, train,
                  wait_for_polls)


@pytest.fixture
def robot(start_robot):
    return start_robot()


def recorded_room(robot):
    return (robot.daemon.ask("status")["teaching"] or {}).get("room")


def running_model(robot):
    return robot.daemon.ask("status")["model"]


def test_a_double_tap_acts_once(page, robot, open_console):
    robot.teach({"hall": 0, "den": 1})
    open_console()
    page.wait(lambda: frames_taught(page))
    places = [page.box(button) for button in ["#teach-start", "#teach-stop"]]
    page.type("#teach-name", "hall")
    double_tap(page, "#teach-start")
    page.wait_for_text("#recording-room", "hall")
    assert [page.box(button) for button in ["#teach-start", "#teach-stop"]] == places
    assert recorded_room(robot) == "hall"

    page.type("#teach-name", "den")
    double_tap(page, "#teach-stop")
    page.wait_for_text("#teach-note", "Stopped")
    assert recorded_room(robot) is None

    double_tap(page, "#train")
    assert "is running" in page.wait(lambda: page.text("#result"), 300)


def test_a_slow_switch_shows_and_keeps_what_is_typed(page, robot, open_console):
    console = open_console()
    teach(page, "hall")
    with frozen(console):
        page.type("#teach-name", "den" + Keys.ENTER)
        page.wait_for_text("#teach-note", "Switching to “den”")
        page.all("#teach-name")[0].send_keys("att")
    page.wait_for_text("#recording-room", "den")
    page.wait_for_text("#teach-note", "doorway")
    assert page.all("#teach-name")[0].get_property("value") == "att"


def test_a_recording_goes_on_out_of_touch_and_its_end_is_told(page, start_robot, open_console):
    robot = start_robot()
    console = open_console()
    teach(page, "hall")
    with frozen(console):
        page.wait_for_text("#teach-note", "still recording “hall”")
        assert page.text("#link") == "Offline" and page.text("#recording-left")
        page.check_layout("out-of-touch", "#room")

    robot.daemon.ask("teach", room="den", seconds=0.1)
    page.wait_for_text("#teach-note", "Time ran out")

    teach(page, "attic")
    robot.daemon.process.kill()
    page.wait_for_text("#teach-note", "“attic” broke off")


def test_a_full_quota_is_told(page, start_robot, open_console, tmp_path):
    (tmp_path / "conf").write_text("[teaching]\nquota_mebibytes = 1\n")
    robot = start_robot("--config", tmp_path / "conf", size=(320, 240))
    open_console()
    teach(page, "hall")
    noise = numpy.random.default_rng(1)
    robot.show(robot.view(0) // 2 + noise.integers(0, 120, (240, 320)) for _ in range(120))
    page.wait_for_text("#teach-note.bad", "quota")
    assert "roomctl" not in page.text("#teach-note") and not page.texts("#recording")


def test_the_screen_stays_awake_also_after_being_hidden(page, robot, open_console):
    open_console()
    page.run("""
        window.locks = [];
        const request = navigator.wakeLock.request.bind(navigator.wakeLock);
        navigator.wakeLock.request = (kind) => locks.push(document.hidden) && request(kind);""")
    teach(page, "hall")
    assert page.run("return locks") == [False]
    with in_the_background(page):
        pass
    page.wait(lambda: page.run("return locks") == [False, False])


def test_edit_keeps_the_focus_during_teaching_and_offers_to_stop(page, robot, open_console):
    robot.teach({"hall": 0})
    open_console()
    teach(page, "den")
    edit = page.wait(lambda: page.all("[aria-label='Edit hall']"))[0]
    page.run("arguments[0].focus()", edit)
    with showing(robot, 1):
        page.wait(lambda: frames_taught(page).get("den", 0) > 20)
        assert page.driver.switch_to.active_element == edit
    edit.send_keys(Keys.ENTER)
    page.wait(lambda: page.texts("#editor-recording"))
    assert "roomctl" not in page.text("#editor") and not page.all("#editor-rename")[0].is_enabled()
    page.click("#editor-stop")
    page.wait(lambda: page.all("#editor-rename")[0].is_enabled())
    assert recorded_room(robot) is None


def test_a_stretch_is_renamed_trimmed_dropped_and_brought_back(page, robot, open_console):
    def open_stretch(index, frames):
        page.wait_for_text(f"#stretches li:nth-child({index})", f": {frames} frames")
        page.click(f"#stretches li:nth-child({index}) .strip")

    def shown(selector):
        return [picture.get_property("naturalWidth") > 0 for picture in page.all(selector)]

    robot.daemon.ask("teach", room="lounge")
    robot.drive(0, 30)
    robot.drive(1, 10)  # on into the kitchen
    robot.teach({"hall": 2, "lounge": 0}, 20)
    open_console()
    page.click("[aria-label='Edit lounge']")
    page.wait(lambda: shown("#stretches img") == [True] * 8)

    open_stretch(1, 40)
    page.all("#stretch-first")[0].send_keys(Keys.RIGHT * 30)
    page.wait_for_text("#stretch-count", "10 of 40")
    page.wait(lambda: "%3A30%7D" in page.all("#stretch-first-view")[0].get_property("src")
              and shown("#stretch img") == [True, True])
    page.check_layout("stretches")
    page.type("#stretch-name", "kitchen")
    page.click("#stretch-rename")
    page.wait(lambda: frames_taught(page) == {"lounge": 50, "kitchen": 10, "hall": 20})

    open_stretch(2, 20)
    page.all("#stretch-last")[0].send_keys(Keys.LEFT * 5)
    page.click("#stretch-trim")
    page.wait(lambda: frames_taught(page)["lounge"] == 45)

    open_stretch(2, 15)
    page.click("#stretch-drop")
    page.wait(lambda: frames_taught(page)["lounge"] == 30)
    page.click("#editor-undo")
    page.wait(lambda: frames_taught(page)["lounge"] == 45 and len(page.all(".strip")) == 2)
    assert robot.rooms() == frames_taught(page)


def test_merging_and_removing_ask_first_and_can_be_undone(page, robot, open_console):
    robot.teach({"Hall": 0, "den": 1}, 10)
    open_console()
    page.click("[aria-label='Edit den']")
    page.type("#editor-name", " ")
    page.click("#editor-rename")
    page.wait(lambda: page.text("#editor-complaint"))
    page.type("#editor-name", "hall")
    page.click("#editor-rename")
    page.wait_for_text("#question", "already a room “Hall”")
    page.check_layout("merging")
    assert len(robot.rooms()) == 2
    page.click("#question-yes")
    page.wait(lambda: frames_taught(page) == {"Hall": 20})
    page.click("#undo")

    page.click("[aria-label='Edit den']")
    double_tap(page, "#editor-remove")
    page.wait_for_text("#question", "Remove all 10 frames")
    assert len(robot.rooms()) == 2
    page.click("#question-yes")
    page.wait(lambda: frames_taught(page) == {"Hall": 10})
    page.click("#undo")
    page.wait(lambda: frames_taught(page) == {"Hall": 10, "den": 10})


def test_the_result_follows_the_running_model(page, robot, open_console):
    robot.teach({"hall": 0, "den": 1}, 40)
    console = open_console()
    assert "The new model is running" in train(page) and page.texts("#result.good")
    good = running_model(robot)

    for name in ["twin", "triplet", "quadruplet"]:
        robot.position = 0  # the hall's very views
        robot.teach({name: 0}, 40)
    page.wait_for_text("#train-advice", "Train again")
    assert not page.texts("#result.good")
    assert "was not installed" in train(page)
    assert "Taken for" in page.text("#result-rooms") and running_model(robot) == good
    page.check_layout("refused")

    shown = console.api("state")["training"]["result"]["model"]
    robot.teach({"unseen": 2}, 10)
    page.click("#train-install")
    page.wait(lambda: running_model(robot) == shown)
    assert "unseen" not in robot.daemon.ask("status")["rooms"]

    page.wait_for_text("#model-note", shown[:8])
    double_tap(page, "#rollback")
    page.wait_for_text("#result", "is not running")
    wait_for_polls(page, "state", 3)
    assert running_model(robot) == good and not page.texts("#result.good")


def test_a_room_that_is_never_right_is_no_success(page, robot, open_console):
    robot.teach({"hall": 0, "den": 1, "attic": 2, "cellar": 3}, 60)
    robot.position = 0
    robot.teach({"twin": 0}, 20)
    open_console()
    assert "'twin' is right in only 0%" in train(page)
    page.click("#train-install")
    page.wait_for_text("#result.warn", "A poor model is running")

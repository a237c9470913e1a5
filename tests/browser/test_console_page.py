"""The console as a whole, and what it shows of the present and the past."""
import re

import pytest
from selenium.webdriver import ActionChains, Keys

from acts import (count_requests, frames_taught, frozen, in_the_background, requests_made, showing,
                  teach, train, wait_for_polls)
from support.robot import SMALL

NAMES = ["<b>Küche</b>", "居間 & \"lounge\"", "<img src=x onerror=f()>"]
SIM = ("--source", "sim:frames=100000", "--no-hints")
LONG_NAMES = [f"Second floor, the long corridor by the lifts, {end}" for end in ["east", "west"]]


@pytest.fixture
def robot(start_robot, roomctl):
    """It knows two rooms, of the patterns 0 and 1."""
    robot = start_robot()
    robot.teach(dict(zip(LONG_NAMES, [0, 1])))
    roomctl("train", *SMALL)
    return robot


def shades_in_view(page):
    return page.run("""
        const view = document.querySelector("#view");
        const { data } = view.getContext("2d").getImageData(0, 0, view.width, view.height);
        return view.hidden ? 0 : new Set(data).size""")


def colours_of(page, selector):
    return page.run("""return Object.fromEntries([...document.querySelectorAll(arguments[0])].map(
        (name) => [name.textContent, getComputedStyle(name, "::before").backgroundColor]))""",
                    f"{selector} .name")


def test_teach_train_and_recognise_over_tls(page, start_robot, open_console):
    console = open_console("--tls")
    assert page.driver.current_url.startswith("https:")
    robot = start_robot()
    with showing(robot, 0):
        page.wait_for_text("#room", "No rooms yet")
        page.wait(lambda: shades_in_view(page) > 50)
    for pattern, name in enumerate(NAMES):
        teach(page, name)
        robot.drive(pattern, 30)
        assert page.text("#recording-left").endswith(" left")
        page.wait_for_text("#teach-note", "doorway")
    page.check_layout("teaching", "#room")
    page.click("#teach-stop")
    page.wait_for_text("#teach-note", "Stopped. Kept 30 frames")
    page.wait(lambda: frames_taught(page) == dict.fromkeys(NAMES, 30))
    with showing(robot, 0):
        page.wait_for_text("#room-note", "3 rooms taught: press Train")
    assert "roomctl" not in page.text("body")

    assert "The new model is running" in train(page)
    assert set(page.texts("#result-rooms .name")) == set(NAMES)
    page.wait_for_text("#health", robot.daemon.ask("status")["model"][:8])

    for pattern, name in enumerate(NAMES):
        with showing(robot, pattern):
            page.wait(lambda: page.text("#room") == name and name in page.texts("#legend .name"))
    assert not page.all("main b, main img[src=x]") and not page.texts("#map")
    assert all(url.startswith(console.url) for url in requests_made(page))


def test_frames_come_only_in_sight_and_outages_are_told(page, start_daemon, open_console):
    def frames_during_five_polls():
        frames = count_requests(page, "frame")
        wait_for_polls(page, "state", 5)
        return count_requests(page, "frame") - frames

    daemon = start_daemon(*SIM)
    console = open_console()
    page.wait(lambda: page.texts("#view"))
    daemon.stop()
    page.wait_for_text("#link", "roomd is away")
    assert not page.texts("#view") and page.text("#problems")
    start_daemon(*SIM)
    page.wait(lambda: page.texts("#view") and page.text("#link") == "Live")
    page.run("scrollTo(0, document.body.scrollHeight)")
    page.wait(lambda: frames_during_five_polls() == 0, 30)

    console.stop()
    page.wait_for_text("#link", "Offline")
    assert page.text("#room") == "Not connected" and not page.texts("#view")
    page.check_layout("offline", "#room", "#problems")


def test_a_long_name_is_whole_and_blindness_is_no_success(page, robot, open_console):
    open_console()
    with showing(robot, 1):
        page.wait(lambda: page.text("#room") == LONG_NAMES[1] and page.text("#link") == "Live")
        page.check_layout("long-name", "#room")
        assert page.run("""return [...document.querySelectorAll("main .name")].every(
            (name) => name.scrollWidth <= name.clientWidth + 1)""")
    with showing(robot, None):
        page.wait(lambda: page.text("#link") == "Blind" and "lens" in page.text("#problems")
                  and not page.texts("#scores li") and "blind" in page.text("#health .bad"))
        page.check_layout("blind", "#room", "#problems")


def test_a_missing_cameras_remedy_is_at_the_top(page, start_daemon, open_console, tmp_path):
    start_daemon("--source", f"zmq:ipc://{tmp_path}/camera")
    open_console()
    page.wait(lambda: page.text("#link") == "No frames" and page.text("#problems"))
    page.check_layout("no-camera", "#room", "#problems li")


def test_a_tab_that_returns_to_a_hung_network_shows_nothing_as_live(page, robot, open_console):
    console = open_console()
    with showing(robot, 0):
        page.wait_for_text("#room", LONG_NAMES[0])
        page.run("""addEventListener("visibilitychange", () => requestAnimationFrame(() => {
            window.firstShown = document.querySelector("#room").textContent; }))""")
        with frozen(console):
            with in_the_background(page):
                pass
            assert page.wait(lambda: page.run("return window.firstShown")) == "Not connected"
        page.wait_for_text("#room", LONG_NAMES[0])


def test_the_timeline_says_where_the_robot_was_and_when(page, robot, open_console):
    def click_on_the_stay():
        """It may miss, as the band moves on."""
        page.run("document.querySelector('#scrubber').scrollIntoView({block: 'center'})")
        widest = max(page.all("#timeline .known"), key=lambda block: block.rect["width"])
        ActionChains(page.driver, duration=0).move_to_element(widest).click().perform()
        return page.text("#readout")

    open_console()
    with showing(robot, 0):
        page.wait(lambda: re.search(r"east, for ([3-9]|\d\d) s", page.text("#readout")))
    with showing(robot, None):
        page.wait_for_text("#readout", "Now: Cannot see")
        assert {"Cannot see", LONG_NAMES[0]} <= set(page.texts("#legend .name"))
        assert page.texts("#axis span")[-1] == "now" and len(page.texts("#axis span")) >= 5
        page.wait(lambda: re.match(r"\d+:\d\d:\d\d.*, \d+ s ago: .*east", click_on_the_stay()))
        page.wait(lambda: page.all("#scrubber")[0].send_keys(Keys.END)
                  or page.text("#readout").startswith("Now: "))


def test_only_all_is_a_hundred_percent(page, open_console):
    open_console()
    assert page.run("""return import(new URL("words.js", location)).then(
        ({ percent }) => [0, 0.29, 0.996, 1].map(percent))""") == ["0%", "29%", "99%", "100%"]


def test_sixteen_rooms_have_sixteen_colours_that_stay(page, start_robot, open_console):
    robot = start_robot()
    robot.teach({f"room {number}": number % 4 for number in range(16)}, 2)
    open_console()
    page.wait(lambda: len(frames_taught(page)) == 16)
    colours = colours_of(page, "#rooms")
    assert len(set(colours.values())) == 16 and colours_of(page, "#chips") == colours
    robot.daemon.ask("remove-room", room="room 0")
    del colours["room 0"]
    robot.teach({"attic": 0}, 2)
    for _ in ["as it goes on", "after a reload"]:
        page.wait(lambda: "attic" in frames_taught(page))
        assert colours.items() < colours_of(page, "#rooms").items()
        page.driver.refresh()


def test_a_models_rooms_keep_their_colours_while_more_is_taught(page, start_robot, sim_model,
                                                                open_console):
    robot = start_robot("--model", sim_model)
    open_console()
    page.wait(lambda: page.texts("#map-names span") and page.text("#train-advice"))
    wait_for_polls(page, "past", 2)
    route = "return document.querySelector('#route').toDataURL()"
    before = page.run(route)
    robot.teach({"attic": 0}, 2)
    page.wait(lambda: "attic" in frames_taught(page))
    wait_for_polls(page, "state", 2)
    assert page.run(route) == before

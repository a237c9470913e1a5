"""The console as a whole, and what it shows of the present and the past."""
import re

import pytest
from selenium.webdriver import ActionChains, Keys

from acts import (count_requests, frames_taught, frozen, in_the_background, requests_made, showing,
                  teach, train, wait_for_polls)
from support.robot import SMALL

NAMES = {"kitchen": "<b>Küche</b>", "lounge": "居間 & \"lounge\"",
         "bathroom": "<img src=x onerror=f()>"}
LONG_NAMES = [f"Second floor, the long corridor by the lifts, {end}" for end in ["east", "west"]]


@pytest.fixture
def carry_to(start_daemon, tmp_path):
    """Restarts the daemon with its camera circling in a room of the flat."""
    running = []

    def carry(room, seed=1):
        if running:
            running.pop().stop()
        if room:
            source = f"sim:room={room},seed={seed},frames=100000"
            running.append(start_daemon("--source", source, "--fps", 15, "--state", tmp_path))
            return running[0]

    return carry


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


def test_teach_train_and_recognise_over_tls(page, carry_to, open_console):
    console = open_console("--tls")
    assert page.driver.current_url.startswith("https:")
    for room, name in NAMES.items():
        carry_to(None)
        page.wait_for_text("#link", "roomd is away")
        assert not page.texts("#view") and page.text("#problems")
        daemon = carry_to(room)
        page.wait_for_text("#room", "No rooms yet" if room == "kitchen" else "Not trained yet")
        page.wait(lambda: shades_in_view(page) > 50)
        teach(page, name)
        page.wait(lambda: frames_taught(page).get(name, 0) >= 50)
        assert page.text("#recording-left").endswith(" left")
        assert "doorway" in page.text("#teach-note")
        if room == "lounge":
            page.check_layout("teaching", "#room")
        page.click("#teach-stop")
        page.wait_for_text("#teach-note", "Stopped. Kept")
    stored = {room["name"]: room["frames"] for room in daemon.ask("taught")["rooms"]}
    assert set(stored) == set(NAMES.values())
    page.wait(lambda: frames_taught(page) == stored)
    assert page.text("#room-note") == "3 rooms taught: press Train"
    assert "roomctl" not in page.text("body")

    assert "The new model is running" in train(page)
    assert set(page.texts("#result-rooms .name")) == set(stored)
    page.wait_for_text("#health", daemon.ask("status")["model"][:8])

    for room, name in NAMES.items():
        carry_to(room, seed=2)
        page.wait(lambda: page.text("#room") == name and name in page.texts("#legend .name"))
    assert not page.all("main b, main img[src=x]") and not page.texts("#map")
    assert all(url.startswith(console.url) for url in requests_made(page))


def test_frames_are_fetched_only_while_in_sight(page, carry_to, open_console):
    def frames_during_five_polls():
        frames = count_requests(page, "frame")
        wait_for_polls(page, "state", 5)
        return count_requests(page, "frame") - frames

    carry_to("hall")
    console = open_console()
    page.wait(frames_during_five_polls)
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
    open_console()
    with showing(robot, 0):
        page.wait(lambda: re.search(r"east, for ([5-9]|\d\d) s", page.text("#readout")))
    with showing(robot, None):
        page.wait_for_text("#readout", "Now: Cannot see")
        assert {"Cannot see", LONG_NAMES[0]} <= set(page.texts("#legend .name"))
        assert page.texts("#axis span")[-1] == "now" and len(page.texts("#axis span")) >= 5

        page.run("document.querySelector('#scrubber').scrollIntoView({block: 'center'})")
        widest = max(page.all("#timeline .known"), key=lambda block: block.rect["width"])
        ActionChains(page.driver).move_to_element(widest).click().perform()
        page.wait(lambda: re.match(r"\d+:\d\d:\d\d.*, \d+ s ago: .*east", page.text("#readout")))
        page.all("#scrubber")[0].send_keys(Keys.END)
        page.wait_for_text("#readout", "Now: ")


def test_sixteen_rooms_have_sixteen_colours_that_stay(page, start_robot, open_console):
    robot = start_robot()
    robot.teach({f"room {number}": number % 4 for number in range(16)}, 2)
    open_console()
    page.wait(lambda: len(frames_taught(page)) == 16)
    colours = colours_of(page, "#rooms")
    assert len(set(colours.values())) == 16 and colours_of(page, "#chips") == colours
    robot.teach({"attic": 0}, 2)
    page.driver.refresh()
    page.wait(lambda: len(frames_taught(page)) == 17)
    assert colours.items() < colours_of(page, "#rooms").items()

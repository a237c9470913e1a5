"""The console's map, and its revisits."""
import itertools
import math
import re

import pytest

from acts import count_requests, wait_for_polls
from support.campus import campus, stand_in_for


def middle(box):
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def name_boxes(page):
    return page.run("""return Object.fromEntries([...document.querySelectorAll("#map-names span")]
        .map((name) => [name.textContent, name.getBoundingClientRect()]))""")


def overlap(one, other):
    return (one["left"] < other["right"] and other["left"] < one["right"]
            and one["top"] < other["bottom"] - 1 and other["top"] < one["bottom"] - 1)


def test_the_map_follows_a_drive_and_shows_a_revisit(page, start_daemon, sim_model, sim_rooms,
                                                     open_console):
    open_console()
    page.resize("desktop")
    start_daemon("--model", sim_model, "--source", "sim:room=lounge,seed=2,frames=100000")
    page.wait(lambda: sorted(page.texts("#map-names span")) == sim_rooms)
    page.wait(lambda: re.match(r"At [\d.]+, [\d.]+ m, heading", page.text("#pose")))
    page.wait(lambda: page.box("#track")["width"] > 20)
    names, robot = name_boxes(page), middle(page.box("#robot-arrow"))
    assert min(names, key=lambda name: math.dist(middle(names[name]), robot)) == "lounge"

    page.wait(lambda: [view.get_property("naturalWidth") for view in page.all("#hints img")[:2]]
              == [320, 320] and page.texts("#revisit-key"))
    before, again = page.all("#hints img")[:2]
    assert before.rect["y"] == again.rect["y"] and before.rect["x"] < again.rect["x"]
    assert count_requests(page, "map") == 1
    page.check_layout("map", "#room")


def test_a_campus_is_drawn_once_and_stays_readable(page, start_daemon, sim_model, open_console):
    def place(**fields):
        page.run("window.pose = arguments[0]", {
            "state": "located", "map": "ground", "x": 60, "y": 60, "heading": 0, "fix_age": 0,
            "covariance": [25, 0, 0, 0, 4, 0, 0, 0, 0.1], **fields})

    daemon = start_daemon("--model", sim_model, "--source", "sim:frames=100000")
    with stand_in_for(page.driver, campus(daemon.ask("status")["model"])):
        open_console()
    page.wait(lambda: "Room 0" in name_boxes(page))
    place()
    page.wait_for_text("#pose", "On ground at 60.0, 60.0 m, heading 0°, within 12.2")
    names = name_boxes(page).values()
    assert len(names) > 30 and not any(overlap(*two) for two in itertools.combinations(names, 2))
    doubt, start = page.box("#robot-doubt"), middle(page.box("#robot-doubt"))
    assert doubt["width"] / doubt["height"] == pytest.approx(2.5, rel=0.1)
    page.check_layout("campus")

    wait_for_polls(page, "past", 2)
    page.run("""window.strokes = 0;
        const pen = CanvasRenderingContext2D.prototype;
        pen.stroke = new Proxy(pen.stroke,
          { apply: (...call) => ++strokes && Reflect.apply(...call) })""")
    place(x=80, y=90, heading=math.pi / 2, fix_age=9)
    page.wait_for_text("#pose", "Unconfirmed for 9 s")
    moved = middle(page.box("#robot-doubt"))
    assert (moved[0] - start[0]) / (start[1] - moved[1]) == pytest.approx(2 / 3, rel=0.05)
    assert page.box("#robot-arrow")["top"] < moved[1] - 10 and page.run("return strokes") == 0

    page.click("#map-zoom")
    page.wait(lambda: "Room 186" in name_boxes(page) and "Room 0" not in name_boxes(page))
    assert page.run("return strokes") > 0
    place(map="<b>attic", x=124, y=120)
    page.wait(lambda: list(name_boxes(page)) == ["Room 255"])
    place(state="lost", map=None, x=None, y=None, heading=None, covariance=None)
    page.wait_for_text("#pose", "Lost")
    assert not page.all("#robot-arrow")[0].is_displayed() and not page.all("main b")

"""The console's map, and its revisits."""
import itertools
import json
import math
import re

import pytest
import zmq

from acts import count_requests, wait_for_polls
from support.campus import campus, stand_in_for
from support.daemon import connect
from support.sources import frame_message


def middle(box):
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def name_boxes(page):
    return page.run("""return Object.fromEntries([...document.querySelectorAll("#map-names span")]
        .map((name) => [name.textContent, name.getBoundingClientRect()]))""")


def overlap(one, other):
    return (one["left"] < other["right"] and other["left"] < one["right"]
            and one["top"] < other["bottom"] - 1 and other["top"] < one["bottom"] - 1)


def test_the_map_follows_a_drive_and_shows_a_revisit(page, start_daemon, sim_model, sim_rooms,
                                                     open_console, tmp_path):
    open_console()
    page.resize("desktop")
    (tmp_path / "conf").write_text("[hints]\nrecent_seconds = 4\n")
    start_daemon("--model", sim_model, "--source", "sim:room=lounge,seed=2,frames=100000",
                 "--fps", 10, "--config", tmp_path / "conf")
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


def test_poses_from_live_keyframes_are_drawn_without_a_route(page, start_daemon, tours,
                                                             open_console, tmp_path):
    """The robot gives its poses on one drive, and none on the next. There is no model."""
    tour, endpoint = "sim:frames=30", f"ipc://{tmp_path}/camera"
    pictures, poses = tours.pixels(tour, size=(320, 240)), tours.open(tour).pose
    options = "--source", f"zmq:{endpoint}", "--fast", "--state", tmp_path

    def drive(daemon, start):
        shown = daemon.ask("status")["frames"]
        with connect(zmq.PUSH, endpoint) as camera:
            for number, picture in enumerate(pictures):
                camera.send(frame_message("mono8", picture.astype("u1").tobytes(), (320, 240),
                                          stamp=start * 10**9 + number * 2 * 10**8))
            daemon.status_when(lambda status: status["frames"] == shown + len(pictures))

    daemon = start_daemon(*options)
    with connect(zmq.PUSH, daemon.ask("status")["input"][0]) as robot:
        for number, (x, y, heading) in enumerate(poses):
            stamp = {"sec": 1000 + number // 5, "nanosec": number % 5 * 2 * 10**8}
            robot.send_string("pose " + json.dumps(
                {"v": 1, "stamp": stamp, "x": x + 500, "y": y, "heading": heading}))
        daemon.status_when(lambda status: status["readings"]["poses"] == len(poses))
    drive(daemon, 1000)
    daemon.stop()

    daemon = start_daemon(*options)
    open_console()
    page.resize("desktop")
    starts = itertools.count(2000, 100)
    page.wait(lambda: drive(daemon, next(starts)) or page.text("#pose").startswith("At 50")
              and page.texts("#revisit-key") and page.box("#track")["width"] > 0)
    frame = page.box("#map-box")
    for mark in ["#robot-arrow", "#track", "#revisit-marks"]:
        x, y = middle(page.box(mark))
        assert frame["left"] < x < frame["right"] and frame["top"] < y < frame["bottom"]
    page.check_layout("no-route")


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
    place(map="untaught", x=-900)
    page.wait(lambda: not name_boxes(page) and page.all("#robot-arrow")[0].is_displayed())
    place(state="lost", map=None, x=None, y=None, heading=None, covariance=None)
    page.wait_for_text("#pose", "Lost")
    assert not page.all("#robot-arrow")[0].is_displayed() and not page.all("main b")

"""What the tests of the console do to the page, and to the world behind it."""
import contextlib
import signal
import threading
import time

import numpy


def frames_taught(page):
    return page.run("""return Object.fromEntries([...document.querySelectorAll("#rooms li")].map(
        (row) => [row.firstChild.textContent, +row.querySelector(".figure").textContent]))""")


def teach(page, name):
    page.type("#teach-name", name)
    page.click("#teach-start")
    page.wait_for_text("#recording-room", name)


def train(page):
    """The page notes its own progress count, which may be gone before the driver looks."""
    page.run("""
        const count = document.querySelector("#training-count");
        window.hasCounted = false;
        new MutationObserver(() => { window.hasCounted ||= count.textContent !== ""; })
          .observe(count, { childList: true, characterData: true, subtree: true });""")
    page.click("#train")
    page.wait(lambda: page.run("return window.hasCounted"))
    return page.wait(lambda: page.text("#result"), 300)


def double_tap(page, selector):
    """The taps are stamped 0.2 s apart, and the page has reacted to the first before the second."""
    page.wait(lambda: page.all(selector)[0].is_enabled() and page.all(selector)[0].is_displayed())
    time.sleep(0.5)  # or the first would be the second of the last
    page.run("document.querySelector(arguments[0]).scrollIntoView({block: 'center'})", selector)
    box, start = page.box(selector), time.time()
    for stamp in [start, start + 0.2]:
        for kind in ["mousePressed", "mouseReleased"]:
            page.driver.execute_cdp_cmd("Input.dispatchMouseEvent", {
                "type": kind, "x": box["x"] + box["width"] / 2, "y": box["y"] + box["height"] / 2,
                "button": "left", "clickCount": 1, "timestamp": stamp})
        time.sleep(0.3)


def requests_made(page):
    return page.run("return performance.getEntriesByType('resource').map((entry) => entry.name)")


def count_requests(page, name):
    return sum(url.endswith(f"/api/{name}") for url in requests_made(page))


def wait_for_polls(page, name, count):
    wanted = count_requests(page, name) + count
    page.wait(lambda: count_requests(page, name) >= wanted)


@contextlib.contextmanager
def frozen(program):
    """To the page, a console that is stopped is a network that hangs."""
    program.process.send_signal(signal.SIGSTOP)
    try:
        yield
    finally:
        program.process.send_signal(signal.SIGCONT)


@contextlib.contextmanager
def in_the_background(page):
    page.driver.minimize_window()
    page.wait(lambda: page.run("return document.hidden"))
    try:
        yield
    finally:
        page.driver.maximize_window()
        page.wait(lambda: not page.run("return document.hidden"))


@contextlib.contextmanager
def showing(robot, *patterns):
    """Keeps the robot's camera running, on these patterns in turn. None is darkness."""
    over = threading.Event()

    def run():
        while not over.wait(0.1):
            pattern = patterns[robot.frames % len(patterns)]
            robot.send(numpy.zeros((robot.height, robot.width)) if pattern is None
                       else robot.view(pattern))

    camera = threading.Thread(target=run)
    camera.start()
    try:
        yield
    finally:
        over.set()
        camera.join()

"""The console's page, on the simulated flat: teach, train, recognise."""
import pytest

KITCHEN = "<b>Küche</b>"
NAMES = {"kitchen": KITCHEN, "lounge": "居間 & \"lounge\"", "bathroom": "<img src=x onerror=f()>"}
LESSON_FRAMES = 50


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


def frames_taught(page):
    return dict(zip(page.texts("#rooms .name"), map(int, page.texts("#rooms .figure"))))


def teach(page, name):
    page.type("#teach-name", name)
    page.click("#teach-start")
    page.wait_for_text("#lesson-room", name)
    page.wait(lambda: frames_taught(page).get(name, 0) >= LESSON_FRAMES)


def stop_teaching(page):
    page.click("#teach-stop")
    page.wait(lambda: not page.texts("#lesson"))


def result_of_training(page, button):
    """The page notes its own progress count, which may be gone before the driver looks."""
    page.driver.execute_script("""
        const count = document.querySelector("#training-count");
        window.hasCounted = false;
        new MutationObserver(() => { window.hasCounted ||= count.textContent !== ""; })
          .observe(count, { childList: true, characterData: true, subtree: true });""")
    page.click(button)
    page.wait(lambda: page.driver.execute_script("return window.hasCounted"))
    return page.wait(lambda: page.text("#result"), 300)


def shades_in_view(page):
    return page.driver.execute_script("""
        const view = document.querySelector("#view");
        const { data } = view.getContext("2d").getImageData(0, 0, view.width, view.height);
        return view.hidden ? 0 : new Set(data).size""")


def requests_made(page):
    return page.driver.execute_script(
        "return performance.getEntriesByType('resource').map((entry) => entry.name)")


def open_console(page, console):
    page.resize("phone")
    page.driver.get(console.url)
    page.driver.execute_script("performance.setResourceTimingBufferSize(100000)")


def test_teach_train_and_recognise(page, carry_to, start_console):
    console = start_console()
    open_console(page, console)
    for room, name in NAMES.items():
        carry_to(None)
        page.wait_for_text("#link", "roomd is away")
        assert not page.texts("#view") and page.text("#outage")
        daemon = carry_to(room)
        page.wait_for_text("#room", "No rooms yet")
        page.wait(lambda: shades_in_view(page) > 50)
        teach(page, name)
        assert page.text("#lesson-left").endswith(" left")
        page.check_layout("teaching")
        stop_teaching(page)
    stored = {room["name"]: room["frames"] for room in daemon.ask("taught")["rooms"]}
    assert set(stored) == set(NAMES.values())
    page.wait(lambda: frames_taught(page) == stored)

    assert "The new model is running" in result_of_training(page, "#train")
    assert set(page.texts("#result-rooms .name")) == set(stored)
    page.wait_for_text("#health", daemon.ask("status")["model"][:8])

    for room, name in NAMES.items():
        carry_to(room, seed=2)
        page.wait(lambda: page.text("#room") == name and name in page.texts("#stays .name"))
        assert page.texts("#scores .name")[0] == name
    page.wait(lambda: page.texts("#hints li") and page.texts("#view"))
    page.check_layout("recognising")

    assert not page.all("main b, main img")
    assert all(url.startswith(console.url) for url in requests_made(page))
    errors = [entry for entry in page.driver.get_log("browser") if entry["level"] == "SEVERE"]
    assert [error for error in errors if error["source"] != "network"] == []


def test_a_poor_model_is_refused_and_the_rooms_can_be_mended(page, start_robot, start_console):
    robot = start_robot()
    daemon, long_name = robot.daemon, "kitchen" * 25
    for name in [KITCHEN, long_name, "mistake"]:
        robot.position = 0  # the very same views under each name
        robot.teach({name: 0}, LESSON_FRAMES)
    open_console(page, start_console())
    assert "was not installed" in result_of_training(page, "#train")
    assert "taken for" in page.text("#result-rooms") and daemon.ask("status")["model"] is None
    page.check_layout("refused")
    assert "The new model is running" in result_of_training(page, "#train-force")
    assert daemon.ask("status")["model"]

    before = frames_taught(page)
    page.click(f"[aria-label='Edit {long_name}']")
    page.type("#editor-name", " ")
    page.click("#editor-rename")
    page.wait(lambda: page.text("#editor-complaint"))
    page.check_layout("editing")
    page.type("#editor-name", KITCHEN)
    page.click("#editor-rename")
    merged = {KITCHEN: before[KITCHEN] + before[long_name]}
    page.wait(lambda: frames_taught(page) == {**merged, "mistake": before["mistake"]})

    page.click("[aria-label='Edit mistake']")
    page.click("#editor-remove")
    page.wait_for_text("#editor-remove", f"Delete {before['mistake']} frames?")
    assert len(daemon.ask("taught")["rooms"]) == 2
    page.click("#editor-remove")
    page.wait(lambda: frames_taught(page) == merged)


def test_frames_are_fetched_only_while_in_sight(page, carry_to, start_console):
    def count(name):
        return sum(url.endswith(f"/api/{name}") for url in requests_made(page))

    def frames_during_five_polls():
        polls, frames = count("state"), count("frame")
        page.wait(lambda: count("state") >= polls + 5)
        return count("frame") - frames

    carry_to("hall")
    console = start_console("--tls")
    page.driver.execute_cdp_cmd("Security.setIgnoreCertificateErrors", {"ignore": True})
    open_console(page, console)
    page.wait(frames_during_five_polls)
    page.driver.execute_script("scrollTo(0, document.body.scrollHeight)")
    page.wait(lambda: frames_during_five_polls() == 0, 30)

    console.stop()
    page.wait_for_text("#link", "Offline")
    assert page.text("#room") == "Not connected" and not page.texts("#view")
    page.check_layout("offline")

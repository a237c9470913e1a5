"""Headless Chromium, and a page that is driven as a user would: by what is visible."""
import math
import os
import time
from pathlib import Path

import pytest
from selenium.common.exceptions import StaleElementReferenceException, TimeoutException
from selenium.webdriver.common.by import By
from selenium.webdriver.support.wait import WebDriverWait

from support.chromium import start_chromium

# In CSS pixels, of which a zoom of 200% leaves half. A browser's own bars are taken off.
SCREENS = {"desktop": (1280, 900), "laptop-zoomed": (683, 330), "phone-zoomed": (195, 370),
           "sideways": (844, 330), "phone": (390, 740)}
DOUBLE_TAP_SECONDS, DOUBLE_TAP_PIXELS = 0.5, 50


@pytest.fixture(scope="session")
def chromium():
    driver = start_chromium()
    yield driver
    driver.quit()


@pytest.fixture
def browser(chromium):
    """A Selenium driver on a blank page of desktop size, with an empty log."""
    Page(chromium).resize("desktop")
    chromium.get_log("browser")
    yield chromium
    chromium.get("about:blank")


class Page:
    def __init__(self, driver):
        self.driver = driver
        self.clicks = []

    def run(self, script, *arguments):
        return self.driver.execute_script(script, *arguments)

    def resize(self, screen):
        width, height = SCREENS[screen]
        self.driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", {
            "width": width, "height": height, "deviceScaleFactor": 1,
            "mobile": screen not in ("desktop", "laptop-zoomed")})

    def all(self, selector):
        return self.driver.find_elements(By.CSS_SELECTOR, selector)

    def texts(self, selector):
        return self.driver.execute_script(
            "return [...document.querySelectorAll(arguments[0])]"
            ".filter((each) => each.checkVisibility()).map((each) => each.innerText)", selector)

    def text(self, selector):
        return " ".join(self.texts(selector))

    def wait(self, condition, seconds=120):
        try:
            return WebDriverWait(self.driver, seconds, 0.1, [StaleElementReferenceException]).until(
                lambda _: condition())
        except TimeoutException:
            pytest.fail(f"gave up waiting; the page says:\n{self.text('body')}")

    def wait_for_text(self, selector, text, seconds=120):
        self.wait(lambda: text in self.text(selector), seconds)

    def click(self, selector):
        """Never so soon after another near it that the two make a double tap."""
        def attempt():
            for element in self.all(selector):
                if element.is_displayed() and element.is_enabled():
                    place = self.run("""
                        arguments[0].scrollIntoView({ block: "center" });
                        const { x, y, width, height } = arguments[0].getBoundingClientRect();
                        return [x + width / 2, y + height / 2]""", element)
                    for when, where in self.clicks:
                        if math.dist(place, where) < DOUBLE_TAP_PIXELS:
                            time.sleep(max(0, when + DOUBLE_TAP_SECONDS - time.monotonic()))
                    element.click()
                    self.clicks.append((time.monotonic(), place))
                    return True
        self.wait(attempt)

    def box(self, selector):
        return self.run("return document.querySelector(arguments[0]).getBoundingClientRect()",
                        selector)

    def is_in_view(self, selector):
        """Whole, on the screen, and under nothing."""
        return self.run("""
            const node = document.querySelector(arguments[0]);
            const { left, right, top, bottom } = node.getBoundingClientRect();
            return node.scrollWidth <= node.clientWidth + 1 && [top + 6, bottom - 6].every((y) =>
              [left + 6, right - 6].every((x) => node.contains(document.elementFromPoint(x, y))));
            """, selector)

    def script_errors(self):
        return [entry for entry in self.driver.get_log("browser")
                if entry["level"] == "SEVERE" and entry["source"] != "network"]

    def type(self, selector, text):
        self.all(selector)[0].clear()
        self.all(selector)[0].send_keys(text)

    def check_layout(self, name, *at_the_top):
        """On each screen nothing sticks out sideways, and the selectors are in view unscrolled.
        ROOMD_SCREENSHOTS names a folder for pictures to look at."""
        for screen, (width, _) in SCREENS.items():
            self.resize(screen)
            measure = "scrollTo(0, 0); return document.documentElement.scrollWidth"
            self.wait(lambda: self.run(measure) <= width and all(map(self.is_in_view, at_the_top)),
                      20)
            if folder := os.environ.get("ROOMD_SCREENSHOTS"):
                self.driver.save_screenshot(str(Path(folder, f"{name}-{screen}.png")))


@pytest.fixture
def page(browser):
    return Page(browser)


@pytest.fixture
def open_console(page, start_console):
    """Starts a console with these options, and opens it on a phone. No script may fail."""
    consoles = []

    def start(*options):
        console = start_console(*options)
        consoles.append(console)
        page.resize("phone")
        page.driver.execute_cdp_cmd("Security.setIgnoreCertificateErrors", {"ignore": True})
        page.driver.get(console.url)
        page.run("performance.setResourceTimingBufferSize(100000)")
        return console

    yield start
    for console in consoles:  # a clean stop would wait for a frame that no camera gives
        console.process.kill()
        console.process.wait()
    assert page.script_errors() == []

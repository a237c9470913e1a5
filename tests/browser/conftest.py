"""Headless Chromium, and a page that is driven as a user would: by what is visible."""
import os
import shutil
from pathlib import Path

import pytest
from selenium import webdriver
from selenium.common.exceptions import StaleElementReferenceException, TimeoutException
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By
from selenium.webdriver.support.wait import WebDriverWait

FLAGS = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync",
         "--disable-background-networking", "--disable-component-update", "--disable-dev-shm-usage"]
SCREENS = {"phone": (390, 844), "desktop": (1280, 900)}


@pytest.fixture(scope="session")
def chromium():
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium")
    for flag in FLAGS + (["--no-sandbox"] if os.geteuid() == 0 else []):
        options.add_argument(flag)
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    driver = webdriver.Chrome(service=Service(shutil.which("chromedriver")), options=options)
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

    def resize(self, screen):
        width, height = SCREENS[screen]
        self.driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", {
            "width": width, "height": height, "deviceScaleFactor": 1, "mobile": screen == "phone"})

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
        def attempt():
            for element in self.all(selector):
                if element.is_displayed() and element.is_enabled():
                    self.driver.execute_script("arguments[0].scrollIntoView({block: 'center'})",
                                               element)
                    element.click()
                    return True
        self.wait(attempt)

    def type(self, selector, text):
        self.all(selector)[0].clear()
        self.all(selector)[0].send_keys(text)

    def check_layout(self, name):
        """Nothing sticks out sideways. ROOMD_SCREENSHOTS names a folder for pictures to look at."""
        for screen in reversed(SCREENS):
            self.resize(screen)
            width = self.driver.execute_script(
                "scrollTo(0, 0); return document.documentElement.scrollWidth")
            assert width <= SCREENS[screen][0]
            if folder := os.environ.get("ROOMD_SCREENSHOTS"):
                self.driver.save_screenshot(str(Path(folder, f"{name}-{screen}.png")))


@pytest.fixture
def page(browser):
    return Page(browser)

"""The console's map in headless Chromium, small and large."""
import json
import subprocess
import time
import urllib.request
from typing import Any, Iterator

from harness import TOP, Bench

# Milliseconds of script and layout: to read and draw a new route, and then to move the robot.
TIMING = """
    const done = arguments[0];
    const [{ known }, { drawMap }, { numberRooms }] = await Promise.all(
      ["store", "map", "colours"].map((name) => import(new URL(`${name}.js`, location))));
    while (!known.route.x.length) await new Promise((resolve) => setTimeout(resolve, 50));
    const text = JSON.stringify(known.route);
    const least = (step) => Math.min(...Array.from({ length: 5 }, () => {
      const began = performance.now();
      step();
      drawMap(known);
      document.body.offsetHeight;
      return performance.now() - began;
    }));
    const place = () => ({ state: "located", map: known.route.floors[0], x: Math.random(),
      y: 0, heading: 0, covariance: [1, 0, 0, 0, 1, 0, 0, 0, 1] });
    done([known.route.x.length, known.route.rooms.length,
      least(() => { known.route = JSON.parse(text); numberRooms(known); }),
      least(() => { known.state.pose = place(); })]);"""


def page_row(driver: Any, url: str) -> tuple[str, str]:
    driver.get(url)
    points, rooms, first, each = driver.execute_async_script(TIMING)
    return (f"the page, {points} points in {rooms} rooms",
            f"{first:.0f} ms once; {each:.1f} ms a pose")


def console_rows(url: str) -> Iterator[tuple[str, str]]:
    from support.campus import campus, stand_in_for
    from support.chromium import start_chromium

    with start_chromium() as driver:
        yield page_row(driver, url)
        began = time.monotonic()
        with urllib.request.urlopen(f"{url}api/map") as answer:
            route = answer.read()
        yield ("that route from the daemon",
               f"{1000 * (time.monotonic() - began):.0f} ms; {len(route) / 1024:.0f} KiB")
        with stand_in_for(driver, campus(json.loads(route)["model"])):
            yield page_row(driver, url)


def rows(bench: Bench) -> Iterator[tuple[str, str]]:
    subprocess.run([TOP / "scripts/need-packages", "chromium", "chromium-driver",
                    "python3-selenium"], check=True)
    with subprocess.Popen([bench.build / "roomd", "--model", bench.model(), "--source",
                           "sim:frames=100000"], stderr=subprocess.DEVNULL) as daemon, \
            subprocess.Popen([bench.build / "roomctl", "console", "--port", "0"], text=True,
                             stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as console:
        try:
            assert console.stdout
            yield from console_rows(console.stdout.readline().strip())
        finally:
            console.terminate()
            daemon.terminate()

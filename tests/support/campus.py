"""A map for the console's page that is too large to train for."""
import contextlib
import json
import math
from typing import Any, Iterator

STAND_IN = """
    const ask = fetch;
    window.fetch = async (url, options) => {
      if (url === "api/map") return new Response(%s);
      const response = await ask(url, options);
      const instead = { "api/state": { pose: window.pose }, "api/past": { track: [] } }[url];
      return instead ? Response.json({ ...await response.json(), ...instead }) : response;
    };"""


def campus(model: str, rooms: int = 256, points: int = 20000) -> dict[str, Any]:
    """A `map` reply: a winding route through rooms 8 m wide, the last of them on another floor."""
    along = [index * rooms / points for index in range(points)]
    return {"model": model, "rooms": [f"Room {number}" for number in range(rooms)],
            "maps": [None, "ground", "<b>attic"], "room": list(map(int, along)),
            "map": [1 + (at >= rooms - 1) for at in along], "heading": [0] * points,
            "x": [round(8 * (at % 16), 2) for at in along],
            "y": [round(8 * (at // 16) + 3 * math.sin(12 * at), 2) for at in along]}


@contextlib.contextmanager
def stand_in_for(driver: Any, route: dict[str, Any]) -> Iterator[None]:
    """A page that is opened meanwhile gets this route, no track, and `window.pose` as its pose."""
    script = driver.execute_cdp_cmd("Page.addScriptToEvaluateOnNewDocument",
                                    {"source": STAND_IN % json.dumps(json.dumps(route))})
    try:
        yield
    finally:
        driver.execute_cdp_cmd("Page.removeScriptToEvaluateOnNewDocument", script)

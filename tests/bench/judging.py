"""roomctl eval, classify and experiment, in CPU time."""
import json
from typing import Iterator

from harness import Bench


def rows(bench: Bench) -> Iterator[tuple[str, str]]:
    model, report = bench.model(), str(bench.folder / "eval.html")
    for measure, options in [("eval, a frame", ["--no-hints"]),
                             ("with hints and a report", ["--report", report])]:
        usage = bench.least("roomctl", "eval", model, bench.test_tour, "--json", *options)
        frames = json.loads(usage.output)["mean"]["frames"]
        yield measure, bench.beside_baseline(1000 * usage.cpu / frames)

    if bench.has_data:
        image = bench.data / "egocart/tour6/0000.jpg"
        usage = bench.least("roomctl", "classify", model, image)
        yield "classify one image", f"{1000 * usage.cpu:.0f} ms; {1000 * usage.wall:.0f} ms in all"

    usage = bench.run("roomctl", "experiment", "random", bench.test_tour, "--repeats", 1, "--json")
    frames = json.loads(usage.output)["frames"]
    yield (f"experiment random, {frames} frames, one repeat",
           f"{usage.cpu:.1f} s; {usage.wall:.1f} s in all; {usage.mebibytes:.0f} MiB")

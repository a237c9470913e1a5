"""Training the default recipe, on all cores."""
import json
from typing import Iterator

from harness import Bench


def rows(bench: Bench) -> Iterator[tuple[str, str]]:
    model = bench.model()
    once = bench.trainings["default"]
    frames = json.loads(bench.run("roomctl", "inspect", "--json", model).output)["frames"]
    ratio = 1000 * once.wall / (frames * bench.baseline_ms)
    yield f"{frames} frames", (f"{once.wall:.1f} s, {ratio:.2f} of the baseline's time for them; "
                               f"{once.mebibytes:.0f} MiB")

    large = bench.tenfold_model()
    tenfold = bench.trainings["tenfold"]
    yield "the same tour ten times over", (f"{tenfold.wall:.1f} s, {tenfold.wall / once.wall:.2f} "
                                           f"times as long; {tenfold.mebibytes:.0f} MiB")
    slowdown = bench.replay(large, "--no-hints").cpu / bench.replay(model, "--no-hints").cpu
    yield "a frame with that model", f"{slowdown:.2f} times as long"

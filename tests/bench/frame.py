"""A frame, from reading it to publishing its room: CPU time of the whole daemon, without hints."""
from typing import Iterator

from harness import Bench


def rows(bench: Bench) -> Iterator[tuple[str, str]]:
    for level in bench.run("tests/tools/time_stages", "--levels").output.split():
        usage = bench.replay(bench.model(), "--no-hints", ROOMD_CPU=level)
        yield f"default, {level}", bench.beside_baseline(bench.frame_ms(usage))
    yield "default, resident memory", f"{usage.mebibytes:.1f} MiB"
    yield "default, model file", f"{bench.model().stat().st_size / 2**20:.1f} MiB"
    for recipe in ("default", "paper", "crl"):
        if recipe != "default":
            usage = bench.replay(bench.model(recipe), "--no-hints")
            yield recipe, bench.beside_baseline(bench.frame_ms(usage))
        stages = bench.run("tests/tools/time_stages", bench.model(recipe), bench.y4m).output
        for line in stages.splitlines():
            milliseconds, stage = line.split(" ", 1)
            yield f"  {recipe}: {stage}", bench.beside_baseline(float(milliseconds))

"""Runs the timings: every other module here has rows(bench), which yields (measure, figure).

The frames are EgoCart's if ROOMD_DATA has them, and else the simulated flat's. Times are compared
with a baseline that is measured in the same run, since only such ratios carry to other machines.
"""
import functools
import importlib
import os
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

TOP = Path(__file__).resolve().parents[2]
REPEATS = 3
Y4M_FRAME_BYTES = len("FRAME\n") + 320 * 240


@dataclass(frozen=True)
class Usage:
    cpu: float  # seconds, of every thread and child
    wall: float
    mebibytes: float  # the most that was resident
    output: str


class Bench:
    def __init__(self, folder: Path) -> None:
        self.folder = folder  # for scratch files
        self.build = Path(os.environ.get("ROOMD_BUILD", TOP / "build"))
        self.data = Path(os.environ.get("ROOMD_DATA", TOP.parent / "shared" / "data"))
        self.has_data = (self.data / "egocart").is_dir()
        self.training_tour = str(self.data / "egocart/tour4.csv") if self.has_data else "sim"
        self.test_tour = str(self.data / "egocart/tour6.csv") if self.has_data else "sim:seed=2"
        self.trainings: dict[str, Usage] = {}

    def run(self, program: str, *arguments: object, **environment: str) -> Usage:
        """Runs a program of the build folder to its end."""
        # A child of Python would inherit its peak memory, so a small program measures it.
        report = self.folder / "usage"
        command = ["/usr/bin/time", "-f", "%M", "-o", report, self.build / program, *arguments]
        with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as errors:
            started = time.monotonic()
            process = subprocess.Popen(list(map(str, command)), stdout=output, stderr=errors,
                                       env={**os.environ, **environment})
            _, process.returncode, usage = os.wait4(process.pid, 0)
            wall = time.monotonic() - started
            output.seek(0)
            errors.seek(0)
            if process.returncode:
                raise RuntimeError(f"{program} failed: {errors.read()}")
            return Usage(usage.ru_utime + usage.ru_stime, wall, int(report.read_text()) / 1024,
                         output.read())

    def least(self, program: str, *arguments: object, **environment: str) -> Usage:
        """The cheapest of a few runs."""
        return min((self.run(program, *arguments, **environment) for _ in range(REPEATS)),
                   key=lambda usage: usage.cpu)

    def model(self, recipe: str = "default") -> Path:
        """Trained once on `training_tour`."""
        path = self.folder / f"{recipe}.model"
        if recipe not in self.trainings:
            self.trainings[recipe] = self.run("roomctl", "train", self.training_tour, "-o", path,
                                              "--recipe", recipe)
        return path

    def tenfold_model(self) -> Path:
        """The default recipe, trained once on `training_tour` ten times over."""
        path = self.folder / "tenfold.model"
        if "tenfold" not in self.trainings:
            self.trainings["tenfold"] = self.run("roomctl", "train", *[self.training_tour] * 10,
                                                 "-o", path)
        return path

    def video(self, tour: str, name: str) -> Path:
        """A tour as 320x240 grey video."""
        path = self.folder / f"{name}.y4m"
        if not path.exists():
            self.run("tests/tools/write_y4m", tour, path)
        return path

    @property
    def y4m(self) -> Path:
        return self.video(self.test_tour, "test")

    @property
    def frame_count(self) -> int:
        """Of `y4m`."""
        return self.y4m.stat().st_size // Y4M_FRAME_BYTES

    @functools.cached_property
    def baseline_ms(self) -> float:
        """CPU time of VLFeat and OpenBLAS for one frame's histogram."""
        usage = self.run("tests/tools/baseline_histogram", self.y4m, OPENBLAS_NUM_THREADS="1")
        return float(usage.output.split()[0])

    def beside_baseline(self, milliseconds: float) -> str:
        return f"{milliseconds:.3f} ms, {milliseconds / self.baseline_ms:.3f} of the baseline"

    def replay(self, model: Path, *options: object, **environment: str) -> Usage:
        """The daemon on `y4m` at full speed."""
        return self.least("roomd", "--model", model, "--source", self.y4m, "--fast", *options,
                          **environment)

    def frame_ms(self, usage: Usage) -> float:
        return 1000 * usage.cpu / self.frame_count


def main(wanted: list[str]) -> None:
    modules = sorted(path.stem for path in Path(__file__).parent.glob("*.py"))
    with tempfile.TemporaryDirectory() as folder:
        for variable in ("XDG_RUNTIME_DIR", "XDG_STATE_HOME", "XDG_CONFIG_HOME"):
            os.environ[variable] = folder
        bench = Bench(Path(folder))
        print(f"Trained on {bench.training_tour}, timed on {bench.test_tour}")
        print(f"Baseline, the histogram alone by VLFeat and OpenBLAS: {bench.baseline_ms:.3f} ms")
        for name in wanted or [module for module in modules if module != "harness"]:
            module = importlib.import_module(name)
            print(f"\n{(module.__doc__ or name).splitlines()[0]}")
            for measure, figure in module.rows(bench):
                print(f"  {measure:56} {figure}", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])

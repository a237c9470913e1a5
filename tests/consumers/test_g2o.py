"""The example's pose graph of EgoCart tours 4 and 6, with simulated odometry, through g2o."""
import csv
import re
import subprocess
import sys

import numpy

from support.daemon import split


def positions(graph):
    return numpy.array([complex(float(x), float(y))
                        for x, y in re.findall(r"^VERTEX_SE2 \d+ (\S+) (\S+)", graph, re.M)])


def trajectory_error(estimate, truth):
    """The root mean square, after the best rigid alignment."""
    estimate, truth = estimate - estimate.mean(), truth - truth.mean()
    turn = numpy.exp(1j * numpy.angle(numpy.vdot(estimate, truth)))
    return numpy.sqrt(numpy.mean(abs(turn * estimate - truth) ** 2))


def test_hints_cut_the_error_of_odometry_fivefold(program, data, top, tmp_path):
    subprocess.run(["cc", top / "clients/examples/g2o.c", "-o", tmp_path / "to-g2o", "-ljansson",
                    "-lm"], check=True)
    messages, rows = "", {}
    for number in (4, 6):
        tour = tmp_path / f"{number}.csv"
        subprocess.run([sys.executable, data.parent / "tools/odometry",
                        data / f"egocart/tour{number}.csv", tour], check=True)
        printed = program("roomd")("--source", tour, "--fast", "--print",
                                   "--state", tmp_path).stdout
        with tour.open() as file:
            rows[split(printed.splitlines()[0])[1]["run"]] = list(csv.DictReader(file))
        messages += printed
    graph = subprocess.check_output(tmp_path / "to-g2o", input=messages, text=True)
    (tmp_path / "drive.g2o").write_text(graph)
    subprocess.run(["g2o", "-solver", "lm_var", "-i", "100", "-robustKernel", "Huber",
                    "-o", "solved.g2o", "drive.g2o"], cwd=tmp_path, check=True, capture_output=True)

    frames = re.findall(r"^# run (\w+) frame (\d+)", graph, re.M)
    runs = numpy.array([run for run, _ in frames])
    truth = numpy.array([complex(float(row["x"]), float(row["y"]))
                         for row in (rows[run][int(frame)] for run, frame in frames)])
    guess, solved = positions(graph), positions((tmp_path / "solved.g2o").read_text())
    print(f"{len(frames)} vertices, {graph.count('EDGE_SE2')} edges")
    for name, part in [("tour 4", runs == runs[0]), ("tour 6", runs == runs[-1]), ("both", ...)]:
        before, after = (trajectory_error(each[part], truth[part]) for each in (guess, solved))
        print(f"{name}: {before:.2f} m by odometry, {after:.2f} m after g2o")
    assert before >= 5 * after

"""The time column, as programs and spreadsheets write it."""
from datetime import datetime, timedelta, timezone

import numpy as np
import pytest

from tours import make_images

START = 1_798_904_995
TIMES = START + np.arange(200) / 20


def moment(time, hours=0):
    return datetime.fromtimestamp(time, timezone(timedelta(hours=hours)))


def days(time):
    return time / 86400 + 25569


WRITTEN = {
    "iso": ("time", lambda t: moment(t).isoformat().replace("+00:00", "Z")),
    "iso in changing zones": ("time", lambda t: moment(t, int(t) % 3 - 1.5).isoformat(" ")),
    "exif": ("DateTime", lambda t: f"{moment(t):%Y:%m:%d %T.%f}"),
    "one local date": ("time", lambda t: f"{moment(t):%d.%m.%Y %T}"),
    "clock": ("time", lambda t: f"{moment(t):%T,%f}"),
    "minutes and seconds": ("time", lambda t: f"{moment(t):%M:%S.%f}"),
    "whole seconds": ("time", lambda t: f"{moment(t):%T}"),
    "afternoon": ("time", lambda t: f"{moment(t):%I:%M:%S %p}"),
    "across noon": ("time", lambda t: f"{moment(t - START + 43195):%I:%M:%S.%f %p}"),
    "as in a photo's name": ("time", lambda t: f"{moment(t):%Y%m%d_%H%M%S}"),
    "rostopic echo": ("%time", lambda t: round(t * 1e9)),
    "milliseconds": ("time", lambda t: round(t * 1e3)),
    "microseconds": ("timestamp", lambda t: round(t * 1e6)),
    "nanoseconds": ("#timestamp [ns]", lambda t: round(t * 1e9)),
    "bare nanoseconds": ("time", lambda t: round(t * 1e9)),
    "milliseconds from the start": ("time_ms", lambda t: round((t - START) * 1e3)),
    "days": ("time", lambda t: f"{days(t):.10f}"),
    "rounded days": ("time", lambda t: f"{days(t):.5f}"),
    "share of a day": ("time (days)", lambda t: days(t) % 1),
}

REFUSED = {
    "the times are rounded to 10000 s": lambda t: f"{t:.5E}",
    "the times are rounded to 8.64": lambda t: f"{days(t):.4f}",
    'name their unit in the header, as in "time (days)"': lambda t: days(t) % 1,
    "t.csv:3: cannot read the time": lambda t: f"{moment(t + 86400 * (t > START)):%d/%m/%Y %T}",
    'cannot read the time "49:55"': lambda t: f"{moment(t):%M:%S}",
    "t.csv:3: time 1798904995050 is too large": lambda t: round(t * (1 if t == START else 1e3)),
}


@pytest.fixture
def tour_with(tmp_path):
    make_images(tmp_path, "a.png")

    def write(header, written):
        rows = "".join(f"a.png;{written(time)}\n" for time in TIMES)
        (tmp_path / "t.csv").write_text(f"path;{header}\n{rows}")
        return tmp_path / "t.csv"
    return write


@pytest.mark.parametrize("way", WRITTEN)
def test_every_plain_time_thins_alike(tours, tour_with, way):
    tour = tours.open(tour_with(*WRITTEN[way]))
    slack = 8 if "rounded" in way else 0
    assert len(tour.number) == pytest.approx(50, abs=slack + 1) and not any(tour.cut[1:])
    assert np.median(np.diff(tour.seconds)) == pytest.approx(0.2, abs=0.01)
    if "iso" in way:
        assert tour.seconds[0] == START


@pytest.mark.parametrize("cause", REFUSED)
def test_a_time_that_is_not_plain_is_refused_with_its_cause(tours, tour_with, cause):
    assert cause in tours.error(tour_with("time", REFUSED[cause]))


def test_milliseconds_that_pass_for_seconds_get_a_notice(tours, tour_with):
    tour = tours.open(tour_with("time", lambda t: round((t - START) * 1e3)))
    assert len(tour.number) == 200 and '"time (ms)"' in tour.notices[0]

"""roomctl eval with a model that has a map."""
import json

import pytest

from support import scoring

DRIVE = "sim:frames=90,seed=2,odometry=on,kidnap=60"


def evaluate(roomctl, *arguments):
    return json.loads(roomctl("eval", *arguments, "--json").stdout)


def test_poses_and_rooms_are_those_of_the_daemon(roomctl, program, sim_model, tours):
    """Also for a second tour, which in eval shares its pass with the hints of the first."""
    reported = evaluate(roomctl, sim_model, "sim:frames=40,seed=3", DRIVE)["tours"][1]
    messages, truth = scoring.replay(program("roomd"), sim_model, DRIVE), tours.open(DRIVE)
    scoring.assert_same_measures(reported, scoring.measures(messages["room"], truth.room))
    for key, value in scoring.pose_measures(messages["pose"], truth.pose).items():
        # Messages are rounded, which may take a frame across a limit.
        assert reported[key] == pytest.approx(value, abs=0.002 if key == "median_error" else 0.012)
    assert reported["posed"] == 90 and reported["located"] > 0.5


def test_a_floor_plan_gives_the_labels_and_the_light_path_no_poses(roomctl, sim_model, tmp_path):
    outline = {"type": "Polygon", "coordinates": [[[0, 0], [10, 0], [10, 10], [0, 10], [0, 0]]]}
    plan = tmp_path / "plan.geojson"
    plan.write_text(json.dumps({"type": "FeatureCollection", "features": [
        {"type": "Feature", "properties": {"name": "flat"}, "geometry": outline}]}))
    found = evaluate(roomctl, sim_model, "sim:frames=9,seed=2", "--rooms", plan, "--no-hints")
    assert [room["name"] for room in found["rooms"] if room["frames"]] == ["flat"]
    assert found["mean"]["located"] is None and found["mean"]["calibration_error"] > 0.1

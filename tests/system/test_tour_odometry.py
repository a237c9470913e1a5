"""Odometry and maps in tours, and the simulator's wheels."""
import numpy as np
import pytest

from tours import make_images


def test_odometry_carries_over_no_reset_cut_or_recording(tours, tmp_path):
    make_images(tmp_path, "a.png")
    rows = {"0,5,0,3.1": 1, "0.2,5.5,0,-3.1": 1, "0.4,,,": 0, "0.6,6.5,0,3": 1,
            "0.8,0,0,3": 2,  # a reset
            "1,0,0,0": 3,  # another, on the spot
            "6,9,0,0": 3,  # a pause in which it could have driven there
            "20,,,": 0, "20.2,9,0,0": 4,  # a cut
            "3,0.5,0,0": 5,
            "3.2,0,0,0": 6, "3.4,0,0,0": 6}  # a reset near the origin
    path = tmp_path / "t.csv"
    path.write_text("path,time,odom_x,odom_y,odom_heading,map\n"
                    + "".join(f"a.png,{row}, Ku\u0308che  2\n" for row in rows))
    tour = tours.open(path, path)
    assert tour.epoch[:13] == [*rows.values(), 7]
    assert tour.odometry[:3] == [[5, 0, 3.1], [5.5, 0, -3.1], None]
    assert set(tour.map) == {"Küche 2"}


@pytest.mark.parametrize("reset", range(30, 36))
def test_a_reset_shows_whichever_rows_are_thinned_out(tours, tmp_path, reset):
    make_images(tmp_path, "a.png")
    path = tmp_path / "t.csv"
    path.write_text("path,time,odom_x,odom_y,odom_heading\n" + "".join(
        f"a.png,{row / 30},{row % reset / 100},0,0\n" for row in range(60)))
    tour = tours.open(path)
    assert tour.epoch == [1 + (number >= reset) for number in tour.number]
    assert len(tour.number) == 10


def test_partial_odometry_and_a_long_map_name_are_refused(tours, tmp_path):
    make_images(tmp_path, "a.png")
    path = tmp_path / "t.csv"
    path.write_text("path,odom_x,odom_y\na.png,1,2\n")
    assert "t.csv:2: odometry needs all of" in tours.error(path)
    path.write_text("path,map\na.png," + "m" * 1000)
    assert "t.csv:2: a map name is past the limit of 127 bytes" in tours.error(path)


def test_simulated_wheels_follow_the_drive_but_miss_a_kidnapping(tours):
    tour = tours.open("sim:odometry=on,kidnap=50,frames=100")
    driven, counted = (np.hypot(*np.diff(np.array(poses)[:, :2], axis=0).T)
                       for poses in (tour.pose, tour.odometry))
    assert driven[49] > 2 and counted[49] == 0 and tour.room[49] != tour.room[50]
    assert 0 < np.abs(np.delete(counted / driven, 49) - 1).mean() < 0.1
    assert set(tour.epoch) == {1} and not any(tour.cut[1:])
    assert tours.open("sim:frames=1").odometry == [None]


def test_degrees_that_turn_gently_are_not_taken_for_radians(tours, tmp_path):
    make_images(tmp_path, "a.png")

    def turning(step):
        rows = "".join(f"a.png,0,0,{i * step}\n" for i in range(60))
        (tmp_path / "t.csv").write_text(f"path,x,y,heading\n{rows}")
        return tmp_path / "t.csv"

    assert '"heading (deg)"' in tours.error(turning(1.5))
    assert len(tours.open(turning(0.4)).number) == 60  # radians that never wrap

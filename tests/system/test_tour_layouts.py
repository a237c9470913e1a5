"""Folders laid out as TUM RGB-D, EuRoC and KITTI are. The robot drives a circle for 2 s."""
import numpy as np
import pytest

from tours import make_images

START = 1_600_000_000
TIMES = np.arange(20) / 10
TRUTH_TIMES = np.arange(-3, 200) / 97


def pose(t):
    return np.sin(2 * t), 1 - np.cos(2 * t), 2 * t


def robot_quaternion(t):
    """w, x, y and z of a frame with x ahead and z up."""
    return np.cos(t), 0, 0, np.sin(t)


def camera_quaternion(t):
    """With z ahead and y down: the robot's times (1, -1, 1, -1) / 2."""
    c, s = np.cos(t) / 2, np.sin(t) / 2
    return c + s, -c - s, c - s, s - c


def write(path, rows, separator=" ", heading="# comment"):
    path.parent.mkdir(parents=True, exist_ok=True)
    ending = "\r" if path.name == "groundtruth.txt" else "\r\n"
    path.write_text(ending.join([heading, *(separator.join(map(str, row)) for row in rows)]))


def tum(folder, quaternion=camera_quaternion):
    names = [f"{START + t:.6f}.png" for t in TIMES]
    make_images(folder, *[f"{sensor}/{name}" for sensor in ("depth", "rgb") for name in names])
    write(folder / "rgb.txt", [(name[:-4], f"rgb/{name}") for name in names])
    write(folder / "groundtruth.txt",
          [(START + t, *pose(t)[:2], 1.2, *np.roll(quaternion(t), -1)) for t in TRUTH_TIMES])
    return folder, "/rgb/"


def tum_with_the_robot_s_poses(folder):
    return tum(folder, robot_quaternion)


def euroc(folder):
    stamps = [START * 10**9 + round(t * 1e9) for t in TIMES]
    for camera in (folder / "mav0/cam0", folder / "mav0/cam1"):
        make_images(camera, *[f"data/{stamp}.png" for stamp in stamps])
        write(camera / "data.csv", [(stamp, f"{stamp}.png") for stamp in stamps], ",",
              "#timestamp [ns],filename")
    write(folder / "mav0/state_groundtruth_estimate0/data.csv",
          [(round((START + t) * 1e9), *pose(t)[:2], 1, *camera_quaternion(t), 9, 9)
           for t in TRUTH_TIMES], ", ")
    return folder, "/cam0/"


def euroc_from_within(folder):
    return euroc(folder)[0] / "mav0", "/cam0/"


def euroc_s_second_camera(folder):
    return euroc(folder)[0] / "mav0/cam1", "/cam1/"


def kitti(folder):
    drive = folder / "sequences/07"
    make_images(drive, *[f"image_{side}/{i:06}.png" for side in (0, 1) for i in range(len(TIMES))])
    write(drive / "times.txt", [[f"{t:e}"] for t in TIMES])
    write(folder / "poses/07.txt", [(np.cos(a), 0, -np.sin(a), -y, 0, 1, 0, 0,
                                     np.sin(a), 0, np.cos(a), x) for x, y, a in map(pose, TIMES)])
    return drive, "/image_0/"


@pytest.mark.parametrize("lay_out", [tum, tum_with_the_robot_s_poses, euroc, euroc_from_within,
                                     euroc_s_second_camera, kitti])
def test_one_camera_is_read_with_its_times_and_poses(tours, tmp_path, lay_out):
    folder, camera = lay_out(tmp_path)
    tour = tours.open(folder)
    assert (tour.rooms, tour.number) == ([], list(range(0, 20, 2)))
    assert all(camera in name for name in tour.name) and not any(tour.cut[1:])
    errors = np.array(tour.pose) - [pose(t) for t in TIMES[::2]]
    assert abs(errors[:, :2]).max() < 1e-3 and abs(np.sin(errors[:, 2] / 2)).max() < 1e-3


def test_frames_in_a_gap_of_the_truth_have_no_pose(tours, tmp_path):
    tum(tmp_path)
    write(tmp_path / "groundtruth.txt", [(START + t, 0, 0, 0, 0, 0, 0, 1) for t in (0.1, 0.5, 1.7)])
    assert [i for i, pose in enumerate(tours.open(tmp_path).pose) if pose] == [1, 2]


def test_a_broken_layout_is_explained(tours, tmp_path):
    tum(tmp_path / "tum")
    assert "tum: is a tour, not a room" in tours.error(tmp_path)
    (tmp_path / "tum/groundtruth.txt").write_text("\n1 2 3\n")
    assert "groundtruth.txt:2: expected a pose of 8 numbers" in tours.error(tmp_path / "tum")
    (tmp_path / "tum/rgb.txt").unlink()
    assert "depth: is a sensor, not a room" in tours.error(tmp_path / "tum")
    drive, _ = kitti(tmp_path / "kitti")
    (drive / "image_0/000003.png").unlink()
    assert "times.txt:21: more times than images" in tours.error(drive)

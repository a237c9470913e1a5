"""roomctl import. The python3 that is first in PATH must have rosbags, as in 36-bags."""
import json
import math
import os
import shutil
import sqlite3
import subprocess
from pathlib import Path

import pytest
from PIL import Image

from support.floor_plans import write_rooms
from support.robot import rows_of

KINDS = [("mcap", ""), ("mcap", "storage"), ("mcap", "file"), ("sqlite3", ""),
         ("sqlite3", "message"), ("ros1", ""), ("ros1", "lz4"), ("ros1", "bz2")]
START = 1_700_000_000


@pytest.fixture
def write_bag(tmp_path):
    def write(name="bag", **spec):
        path = tmp_path / (f"{name}.bag" if spec.get("storage") == "ros1" else name)
        subprocess.run(["python3", Path(__file__).parent / "write_bag.py",
                        json.dumps({"path": str(path), **spec})], check=True)
        return path
    return write


@pytest.fixture
def run_import(roomctl, tmp_path):
    """Gives the result and the rows; or with status=1, the message."""
    def run(*arguments, status=0):
        folder = tmp_path / "tour"
        shutil.rmtree(folder, ignore_errors=True)
        done = roomctl("import", *arguments, "-o", folder, "--json", status=status)
        if status:
            assert not folder.exists() and "Traceback" not in done.stderr
            return done.stderr
        assert sorted(path.name for path in folder.iterdir()) == ["images", "tour.csv"]
        return json.loads(done.stdout), rows_of(folder / "tour.csv")
    return run


def assert_on_the_circle(rows, stops=math.inf):
    for row in rows:
        turn = 0.3 * min(float(row["time"]) - START, stops)
        x, y, heading = 4 + 2 * math.cos(turn), -1 + 2 * math.sin(turn), turn + math.pi / 2
        for prefix, truth in [("", (x, y, heading)), ("odom_", (y - 2, 1 - x, turn))]:
            found = [float(row[prefix + key]) for key in ("x", "y", "heading")]
            assert math.dist(found[:2], truth[:2]) < 0.03, row
            assert abs(math.remainder(found[2] - truth[2], math.tau)) < 0.02, row


@pytest.mark.parametrize("storage, compression", KINDS)
def test_every_kind_of_bag_gives_poses_at_the_images_stamps(write_bag, run_import, storage,
                                                            compression):
    result, rows = run_import(write_bag(storage=storage, compression=compression))
    assert result["notes"] == [] and result["topics"]["pose"] == "/tf"
    assert [float(row["time"]) - START for row in rows] == pytest.approx(
        [frame / 5 for frame in range(50)], abs=1e-6)
    assert_on_the_circle(rows)


def test_the_parts_of_a_split_bag_are_one_tour_in_any_form(write_bag, run_import, tmp_path):
    folder = tmp_path / "split é?#%"
    folder.mkdir()
    for number, first in [(9, 0), (10, 20)]:
        bag = write_bag(f"part{number}", storage="sqlite3", first=first, frames=20)
        next(bag.glob("*.db3")).rename(folder / f"drive_{number}.db3")
    for names in [[folder], [folder / "drive_9.db3", folder / "drive_10.db3"]]:
        result, rows = run_import(*names, "--map", 'first "floor"')
        assert len(rows) == 40 and rows == sorted(rows, key=lambda row: row["time"])
        assert rows[0]["map"] == 'first "floor"' and result["notes"] == []
        assert_on_the_circle(rows)


@pytest.mark.parametrize("storage, compression", [
    ("mcap", ""), ("mcap", "storage"), ("sqlite3", ""), ("ros1", ""), ("ros1", "lz4")])
def test_a_bag_that_was_cut_off_gives_what_it_has(write_bag, run_import, storage, compression):
    bag = write_bag(storage=storage, compression=compression, size=(320, 240), frames=100)
    file = bag
    if bag.is_dir():
        (bag / "metadata.yaml").unlink()
        [file] = bag.iterdir()
    whole = file.read_bytes()
    for zeros in (b"", bytes(8192)):
        file.write_bytes(whole[:len(whole) * 7 // 10] + zeros)
        result, rows = run_import(bag)
        assert "cut off" in result["notes"][0] and 50 <= len(rows) <= 75
        assert_on_the_circle(rows[:-1])


def test_what_is_only_in_a_write_ahead_log_is_read(write_bag, run_import, tmp_path):
    [file] = write_bag(storage="sqlite3").glob("*.db3")
    recorder = sqlite3.connect(file, isolation_level=None)
    recorder.executescript("""CREATE TEMP TABLE later AS SELECT * FROM messages WHERE id > 60;
        DELETE FROM messages WHERE id > 60; PRAGMA journal_mode = WAL;
        INSERT INTO messages SELECT * FROM later""")
    after_power_loss = shutil.copytree(file.parent, tmp_path / "after")
    recorder.close()
    assert len(run_import(after_power_loss)[1]) == 50


def test_nothing_is_written_beside_a_bag(write_bag, run_import):
    bag = write_bag(storage="sqlite3", frames=100)
    [file] = bag.glob("*.db3")
    recorder = sqlite3.connect(file)
    recorder.execute("PRAGMA journal_mode = WAL")
    recorder.close()
    before = set(bag.iterdir())
    for share in (1, 0.7):
        os.truncate(file, int(share * file.stat().st_size))
        assert run_import(bag)[1] and set(bag.iterdir()) == before


def test_a_damaged_compressed_file_gives_what_it_has(write_bag, run_import):
    [file] = write_bag(compression="file", size=(320, 240), frames=100).glob("*.zstd")
    whole = file.read_bytes()
    for damaged in (whole[:len(whole) * 9 // 10], whole + bytes(8192)):
        file.write_bytes(damaged)
        result, rows = run_import(file)
        assert file.name in result["notes"][0] and rows
        assert_on_the_circle(rows[:-1])


def test_a_clock_that_restarts_does_not_mix_two_drives(write_bag, run_import):
    parked = write_bag("parked", frames=100, silent_from=-1)
    _, rows = run_import(parked, write_bag("moving", frames=100))
    assert len(rows) == 200
    assert {row["x"] for row in rows[:100]} <= {rows[0]["x"], ""}
    assert_on_the_circle(rows[100:])


def test_images_are_thinned_and_converted(write_bag, run_import, tmp_path):
    bag = write_bag(fps=30, frames=90, size=(1280, 720), cameras={"/camera": "rgb8"})
    assert len(run_import(bag, "--fps", 2)[1]) in (6, 7)
    _, rows = run_import(bag)
    assert len(rows) in (15, 16)
    with Image.open(tmp_path / "tour" / rows[0]["path"]) as image:
        assert (image.size, image.mode) == ((853, 480), "L")


def test_only_a_real_choice_is_asked_for(write_bag, run_import):
    plain = write_bag("plain", cameras={"/eye": "mono8", "/ranges": "16UC1"},
                      readings=["/amcl_pose", "/goal_pose", "/odom"])
    result, rows = run_import(plain)
    assert result["topics"] == {"image": "/eye", "pose": "/amcl_pose", "odometry": "/odom"}
    assert_on_the_circle(rows)
    assert "depth" in run_import(plain, "--image", "/ranges", status=1)
    assert "choose from /eye, /ranges" in run_import(plain, "--image", "/odom", status=1)

    crowded = [write_bag("crowded", cameras={"/left": "mono8", "/right": "mono8"},
                         readings=["/amcl_pose", "/mocap", "/odom", "/odom_filtered"])]
    for option, topics in [("--image", "/left, /right"), ("--pose", "/amcl_pose, /mocap"),
                           ("--odometry", "/odom, /odom_filtered")]:
        assert f"{option}: {topics}" in run_import(*crowded, status=1)
        crowded += [option, topics.split("/")[-1]]
    assert_on_the_circle(run_import(*crowded)[1])


def test_a_pose_in_a_frame_that_moves_or_drifts_is_not_the_robots(write_bag, run_import):
    frames = {"/dock_pose": "camera", "/person": "base_link", "/visual_odometry": "odom"}
    result, _ = run_import(write_bag("unlocalised", readings=list(frames), pose_frames=frames))
    assert result["posed"] == 0
    frames["/mocap"] = "world"
    result, _ = run_import(write_bag("tracked", readings=list(frames), pose_frames=frames))
    assert result["topics"]["pose"] == "/mocap"


@pytest.mark.parametrize("readings", [["/amcl_pose", "/odom"], ["/amcl_pose", "/tf"]])
def test_an_unsure_localiser_gives_no_pose_and_a_silent_one_its_last(write_bag, run_import,
                                                                     readings):
    _, rows = run_import(write_bag(readings=readings, unsure_until=1.9, silent_from=6, frames=80))
    assert [bool(row["x"]) for row in rows] == [False] * 10 + [True] * 70
    assert_on_the_circle(rows[10:], stops=6)


def test_frames_of_other_names_are_listed(write_bag, run_import):
    bag = write_bag(frame_prefix="cart/")
    result, _ = run_import(bag)
    assert result["posed"] == 0 and "cart/base_link" in result["notes"][0]
    assert_on_the_circle(run_import(bag, "--map-frame", "cart/map", "--base-frame",
                                    "cart/base_link")[1])


def test_what_is_no_bag_is_refused_and_no_folder_is_overwritten(roomctl, run_import, tmp_path):
    (tmp_path / "text.mcap").write_text("not a bag")
    assert "text.mcap: not a ROS bag" in run_import(tmp_path / "text.mcap", status=1)
    assert "missing: No such file" in run_import(tmp_path / "missing", status=1)
    assert "not empty" in roomctl("import", tmp_path / "text.mcap", "-o", tmp_path,
                                  status=1).stderr


def test_real_bags(run_import, data):
    bags = data / "bags"
    for name in ("raw.bag", "compressed.bag"):
        topic = run_import(bags / "ctu-spot" / name, status=1).split("--image: ")[1].split(",")[0]
        assert run_import(bags / "ctu-spot" / name, "--image", topic)[0]["frames"] >= 1
    assert "depth" in run_import(bags / "ctu-spot/compressedDepth.bag", status=1)
    for storage in ("mcap", "sqlite3"):
        assert "no images" in run_import(bags / "rosbag2-talker" / storage / "talker", status=1)


def test_a_real_drive_trains_as_well_from_a_bag(write_bag, run_import, roomctl, data, tmp_path):
    original = data / "egocart/tour4.csv"
    tours = []
    for storage in ("mcap", "sqlite3", "ros1"):
        _, rows = run_import(write_bag(storage, storage=storage, tour=str(original),
                                       cameras={"/camera/compressed": "jpeg"}))
        tours.append((rows, [(tmp_path / "tour" / row["path"]).read_bytes() for row in rows]))
    assert tours[0] == tours[1] == tours[2]
    assert tours[0][1] == [(original.parent / row["path"]).read_bytes()
                           for row in rows_of(original)]

    rooms = write_rooms(tmp_path / "rooms.geojson", {
        f"{column} {row}": (x, y, x + 20, y + 20)
        for column, x in enumerate((-40, -20, 0, 20)) for row, y in enumerate((-20, 0))})
    scores = []
    for tour in (original, tmp_path / "tour"):
        roomctl("train", tour, "--rooms", rooms, "--size", "160x120", "-o", tmp_path / "model")
        scores.append(json.loads(roomctl("eval", tmp_path / "model", data / "egocart/tour0.csv",
                                         "--rooms", rooms, "--no-hints", "--json").stdout)["mean"])
    assert scores[1]["raw_right"] >= scores[0]["raw_right"] - 0.01 > 0.7

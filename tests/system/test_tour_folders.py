"""Tours that are folders."""
import os

from tours import make_images


def relative(tour, folder):
    return [os.path.relpath(name, folder) for name in tour.name]


def test_a_folder_of_images_is_unlabelled_and_in_natural_order(tours, tmp_path):
    make_images(tmp_path, "10.png", "2.JPG", "1.bmp")
    for litter in (".DS_Store", "._2.JPG", "Thumbs.db", "notes.txt"):
        (tmp_path / litter).write_text("litter")
    tour = tours.open(tmp_path)
    assert relative(tour, tmp_path) == ["1.bmp", "2.JPG", "10.png"]
    assert (tour.rooms, tour.room, tour.notices) == ([], [None] * 3, [])


def test_subfolders_are_rooms(tours, tmp_path):
    make_images(tmp_path, "Hall/1.png", "Hall/2.png", "Hall/day 2/1.png", "hall /1.png",
                "台所/1.png", "loose.png", "__MACOSX/Hall/1.png", ".thumbnails/1.png")
    tour = tours.open(tmp_path)
    assert tour.room == [None, "Hall", "Hall", "Hall", "Hall", "台所"]
    assert tour.cut == [True, True, False, True, True, True]
    assert "unlabelled" in tour.notices[0] and 'taken to be the room "Hall"' in tour.notices[1]


def test_a_folder_with_a_list_is_that_list(tours, tmp_path):
    make_images(tmp_path, "drive/images/1.png", "drive/images/2.png")
    (tmp_path / "drive/tour.csv").write_text("path,room\nimages/2.png,hall\n")
    assert tours.open(tmp_path / "drive").room == ["hall"]
    assert "is a tour, not a room" in tours.error(tmp_path)


def test_mistakes_are_explained(tours, tmp_path):
    assert "nowhere: No such file" in tours.error(tmp_path / "nowhere")
    assert "has no images" in tours.error(tmp_path)
    (tmp_path / "hall").mkdir()
    assert "hall: the room is empty" in tours.error(tmp_path)
    (tmp_path / "hall/1.HEIC").write_text("from a phone")
    assert "1.HEIC: this format cannot be read" in tours.error(tmp_path)
    make_images(tmp_path, "hall/2.png")
    assert "1.HEIC and any like it are left out" in tours.open(tmp_path).notices[0]
    (tmp_path / "hall/3.png").symlink_to("gone.png")
    assert "3.png: No such file" in tours.error(tmp_path)
    os.mkfifo(tmp_path / "hall/gone.png")
    assert "3.png: not a regular file" in tours.error(tmp_path)
    (tmp_path / "hall/again").symlink_to(".")
    assert "leads back" in tours.error(tmp_path)


def test_idol2(tours, tmp_path):
    make_images(tmp_path / "png", "t1138022369.798380_rPA_x6.31979_y8.54727_a-1.63046.png",
                "t1138022369.99_rCR_x1e-05_y-2_a0.png", "t1138022369.6_rKT_x0_y0_a0.png")
    tour = tours.open(tmp_path)
    assert tour == tours.open(tmp_path / "png")
    assert tour.room == ["KT", "PA", "CR"]
    assert (tour.seconds[1], tour.pose[1]) == (1138022369.798380, [6.31979, 8.54727, -1.63046])


def test_cold(tours, tmp_path):
    names = [f"t1152903768.{tenth}_x-0.5_y{tenth}_a0.25.jpeg" for tenth in (1, 3, 5)]
    make_images(tmp_path / "std_cam", *names)
    assert "places.lst: No such file" in tours.error(tmp_path)
    places = tmp_path / "localization/places.lst"
    places.parent.mkdir()
    places.write_text(f"{names[2]} 2PO1-A\r\n\r\n{names[0]}\tCR-A\r\nt5_x0_y0_a0.jpeg TL-A\r\n")
    tour = tours.open(tmp_path)
    assert (tour.room, tour.pose[1]) == (["CR-A", None, "2PO1-A"], [-0.5, 3, 0.25])
    places.write_text(f"{names[0]} CR-A\nCR-A {names[1]}\n")
    assert "places.lst:2: expected" in tours.error(tmp_path)

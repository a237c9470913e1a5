"""Tours that are CSV files."""
import pytest

from tours import make_images

CLEAN = "path,room,time,x,y,heading\nim/a.png,Küche,0.5,-1.25,2,0.5\nim/b.png,big hall,1,3,4.5,\n"
SEMICOLONS = CLEAN.replace(",", ";")

SAVED_AS = {
    "bom and crlf": ("\ufeff" + CLEAN.replace("\n", "\r\n")).encode(),
    "old mac": CLEAN.replace("\n", "\r").encode(),
    "no last newline": CLEAN.strip().encode(),
    "decimal commas": ("sep=;\n" + SEMICOLONS.replace(".5", ",5").replace(".25", ",250")).encode(),
    "quoted decimal commas": CLEAN.replace("-1.25", '"-1,25"').encode(),
    "unicode text": CLEAN.replace(",", "\t").encode("utf-16"),
    "all quoted": "\n".join('"' + r.replace(",", '","') + '"' for r in CLEAN.split("\n")).encode(),
    "spaces": CLEAN.replace(",", " , ").replace("path", " PATH").replace("room", "Room").encode(),
    "units": CLEAN.replace("time,x", "Time (s),x [m]").encode(),
    "other units": CLEAN.replace("x,y,heading", "x_cm,Y（mm）,Heading (°)").replace(
        "-1.25,2,0.5", "-125,2000,28.64788975654116").replace("3,4.5", "300,4500").encode(),
    "title": ("My path, room by room\nPath\n,,\n\n" + CLEAN.replace("\n", "\n,,,,,\n\n")).encode(),
    "empty columns": "".join(f",{row},,\n" for row in CLEAN.splitlines()).encode(),
    "backslashes": CLEAN.replace("/", "\\").encode(),
    "decomposed": CLEAN.replace("ü", "u\u0308").replace("-1", "\u22121").encode(),
    "joined": CLEAN.replace("im/b", CLEAN.splitlines()[0] + "\nim/b").encode(),
}

MISTAKES = [
    ("", "t.csv:1: no header row"),
    ("im/a.png,hall\n", 't.csv:1: no header row with a column "path"'),
    ("path,room\n", "t.csv: has no frames"),
    ("title\npath,rooom\n", 't.csv:2: unknown column "rooom": did you mean "room"?'),
    ("pth,room\n", 'did you mean "path"?'),
    ("path,label,class\n", 'rename the right one to "room"'),
    ("path,x,y,yaw\nim/a.png,0,0,350\nim/a.png,0,0,5\n", 't.csv:3: heading steps from 350 to 5'),
    ("path,room,Room\n", 'two columns are named "room"'),
    ("path,heading (gon)\n", '"heading" cannot be in "gon": convert it to one of rad deg'),
    ('path,note\nim/a.png,"two\nlines"\n\nim/z.png,\n', "t.csv:5: im/z.png: No such file"),
    ("path\nim\n", "t.csv:2: im: not an image file"),
    ("path\nim/a.png\nt.csv\n", "t.csv:3: t.csv: not a JPEG, PNG"),
    ("path,room\n,hall\n", "t.csv:2: the path is empty"),
    ("path,room\nim/a.png,hall, upstairs\n", "t.csv:2: 3 cells, but the header has 2"),
    ('path,room\nim/a.png,"hall\nim/b.png,hall\n', "t.csv:2: a quote is never closed"),
    ('path,room\nim/a.png,"hall', "t.csv:2: a quote is never closed"),
    ("path,room\nim/a.png,K\udcfcche\n", 't.csv:2: the room is not UTF-8 text, but perhaps'),
    ("path\nim/\udce4.png\n", 'Windows-1252: save the file as "CSV UTF-8"'),
    ("path,room\nim/a.png,a\x1bb\n", "t.csv:2: a room name has the control character"),
    ("path,time\nim/a.png,noon\n", 't.csv:2: time "noon" is not a plain number'),
    ("path,time\nim/a.png,inf\n", "not a plain number"),
    ('path,time\nim/a.png,"1,234"\n', 't.csv:2: time "1,234" is ambiguous'),
    ("path;time\nim/a.png;0,5\nim/b.png;1.234\n", 't.csv:3: time "1.234" is ambiguous'),
    ("path,time\nim/a.png,1\nim/b.png,\n", "t.csv:3: no time"),
    ("path,x\nim/a.png,1\n", "t.csv:2: a pose needs both x and y"),
    ("PK\3\4\0\0workbook", "t.csv: not a text file"),
    ("path\n" + "a" * 70000, "t.csv:2: the row is past the limit"),
    ("path,room\n" + "".join(f"im/a.png,r{i}\n" for i in range(300)), "limit of 256 rooms"),
]


@pytest.fixture
def csv(tmp_path, monkeypatch):
    make_images(tmp_path, "im/a.png", "im/b.png")
    monkeypatch.chdir(tmp_path)

    def write(content, name="t.csv"):
        if isinstance(content, str):
            content = content.encode(errors="surrogateescape")
        (tmp_path / name).write_bytes(content)
        return name
    return write


def test_clean_file(tours, csv):
    tour = tours.open(csv(CLEAN))
    assert (tour.rooms, tour.room) == (["big hall", "Küche"], ["Küche", "big hall"])
    assert (tour.name, tour.seconds) == (["im/a.png", "im/b.png"], [0.5, 1])
    assert (tour.pose, tour.notices) == ([[-1.25, 2, 0.5], [3, 4.5, None]], [])


@pytest.mark.parametrize("way", SAVED_AS)
def test_same_result_however_saved(tours, csv, way):
    saved, clean = tours.open(csv(SAVED_AS[way])), tours.open(csv(CLEAN))
    saved.notices = [notice for notice in saved.notices if "x_cm as x" not in notice]
    assert saved == clean


@pytest.mark.parametrize("header", ["filename,label", "Image,Class", "File Name,location"])
def test_other_names_of_columns_are_read_with_a_notice(tours, csv, header):
    tour = tours.open(csv(f"{header}\nim/a.png,hall\n{header}\nim/b.png,place\n"))
    assert (tour.name, tour.room) == (["im/a.png", "im/b.png"], ["hall", "place"])
    path, room = header.split(",")
    assert tour.notices == [f"t.csv: columns read: {path} as path, {room} as room"]


def test_a_column_s_own_name_beats_its_other_names(tours, csv):
    tour = tours.open(csv("image,label,class,path,room\n1,2,3,im/a.png,hall\n"))
    assert (tour.room, tour.notices) == (["hall"], ["t.csv: columns ignored: image, label, class"])


def test_only_a_taught_tour_may_miss_pictures(tours, csv):
    path = csv("path\nim/gone.png\nim/a.png\nim/lost.png\n")
    assert "t.csv:2: im/gone.png: No such file" in tours.error(path)
    csv("{}", "tour.json")
    tour = tours.open(path)
    assert (tour.name, tour.cut) == (["im/a.png"], [True])
    assert tour.notices == ["t.csv: missing pictures are left out: 2, from im/gone.png on"]
    assert "all its pictures are missing" in tours.error(csv("path\nim/gone.png\n"))


@pytest.mark.parametrize("content, message", MISTAKES, ids=[message for _, message in MISTAKES])
def test_mistake_is_explained(tours, csv, content, message):
    assert message in tours.error(csv(content))


def test_paths_are_absolute_or_relative_to_the_file(tours, csv, tmp_path):
    make_images(tmp_path, "im/a,b;c.png")
    tour = tours.open(csv(f"path\na,b;c.png\n{tmp_path}/im/b.png\n", "im/t.csv"))
    assert tour.name == ["im/a,b;c.png", f"{tmp_path}/im/b.png"]


def test_spellings_join_across_tours_with_a_notice(tours, csv):
    first = csv("room,path,mood\nroom 10,im/a.png\nKitchen,im/a.png\n,im/a.png\n", "1.csv")
    second = csv('path,room\nim/a.png,"kitchen "\nim/a.png,kitchen\nim/a.png,room 9\n', "2.csv")
    tour = tours.open(first, second, "--fps", 2)
    assert tour.rooms == ["Kitchen", "room 9", "room 10"]
    assert tour.room == ["room 10", "Kitchen", None, "Kitchen", "Kitchen", "room 9"]
    assert tour.notices == ["1.csv: columns ignored: mood",
                            '2.csv: "kitchen" is taken to be the room "Kitchen"']
    assert (tour.recording, tour.seconds) == ([0, 0, 0, 1, 1, 1], [0, 0.5, 1] * 2)
    assert tour.cut == [True, False, False] * 2


def test_times_thin_and_a_step_back_is_a_cut(tours, csv):
    times = [100 + i / 30 for i in range(15)] + [i / 5 for i in range(3)]
    tour = tours.open(csv("path,time\n" + "".join(f"im/a.png,{time}\n" for time in times)))
    assert tour.number == [0, 6, 12, 15, 16, 17]
    assert tour.cut == [True, False, False] * 2


def test_a_constant_time_column_loses_no_frame(tours, csv):
    assert tours.open(csv("path,time\n" + "im/a.png,0\n" * 3)).seconds == [0, 0.2, 0.4]


@pytest.mark.parametrize("whole_rows", [1, 2])
@pytest.mark.parametrize("tail", [b"", bytes(100)])
def test_a_recording_opens_wherever_the_power_failed(tours, csv, whole_rows, tail):
    saved = b"path,room,time\n" + b'im/a.png,"K\xc3\xbcche",7\n' * whole_rows
    row = b'im/b.png,"K\xc3\xbcche",8.2\n'
    for length in range(len(row) + 1):
        tour = tours.open(csv(saved + row[:length] + tail))
        assert tour.rooms == ["Küche"]
        assert ("im/b.png" in tour.name) == (length > row.rindex(b",") + 1)
        assert "im/a.png" in tour.name


def test_too_many_frames_are_refused(tours):
    assert "past the limit of 500000 frames" in tours.error("sim:frames=500000", "sim")

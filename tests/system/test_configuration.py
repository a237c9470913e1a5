"""roomd.conf as people save it, and the command line over it."""
import re

import pytest

CLEAN = """\
[daemon]
robot = "Küchen cart #2;b"
[camera]
source = sim
fps = 2.5
rotation = 180
[hints]
max_keyframes = 2000
"""

SAVED = {
    "windows": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "old-mac": CLEAN.replace("\n", "\r"),
    "no-last-newline": CLEAN.rstrip(),
    "case": CLEAN.replace("[camera]", "[ Camera ]").replace("max_keyframes", "Max-Keyframes"),
    "indented": CLEAN.replace("\n", " \n\t "),
    "comments": CLEAN.replace("\n", "  # why = not\n; more\n\n"),
    "long-line": "# " + "long " * 5000 + "\n" + CLEAN,
    "quotes": CLEAN.replace("sim", "'sim'").replace("2.5", '"2.5" ; a second'),
    "decimal-comma": CLEAN.replace("2.5", "2,5"),
    "no-break-spaces": CLEAN.replace(" ", "\xa0"),
    "colons": CLEAN.replace(" = ", ": "),
    "no-sections": re.sub(r"\[.*\]\n", "", CLEAN),
}


@pytest.fixture
def check(program, tmp_path):
    def run(text, *options, status=0):
        path = tmp_path / "roomd.conf"
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        result = program("roomd")("--config", path, "--check", *options, status=status)
        return result.stderr if status else result.stdout
    return run


def test_every_way_of_saving_gives_the_same_settings(check):
    expected = check(CLEAN)
    for part in ("Küchen cart #2;b\n", "sim at 2.5 fps", "180 degrees", "2000 keyframes"):
        assert part in expected
    assert {name: check(text) for name, text in SAVED.items()} == dict.fromkeys(SAVED, expected)


@pytest.mark.parametrize("line, cause", [
    ("fsp = 5", "unknown key 'fsp'; the keys here are source, fps"),
    ("robot = x", "belongs under [daemon]"),
    ("source = sim", "already set on line 2"),
    ("fps = fast", "expected a number from 0.01 to 1000, not 'fast'"),
    ("fps = 0", "expected a number"),
    ("fps = nan", "expected a number"),
    ("fps = 1,000", "ambiguous"),
    ("rotation = 45", "0, 90, 180 or 270"),
    ("fps 5", "expected 'key = value'"),
    ('mode = "640x480', "quote is not closed"),
    ("[hints]\nmax_keyframes = 20.000", "ambiguous"),
    ("[hints]\nenabled = maybe", "yes or no"),
    ("[hnits]\nspeed = 1", "unknown section [hnits]"),
    ("[sockets]\npublish = /run/pub", "ipc://PATH or tcp://HOST:PORT"),
])
def test_a_mistake_is_given_with_file_line_and_cause(check, line, cause):
    message = check(f"[camera]\nsource = sim\n{line}\n", status=1)
    assert f"roomd.conf:{2 + len(line.splitlines())}: " in message and cause in message


def test_what_is_not_a_configuration_is_refused(check):
    assert "UTF-8" in check(CLEAN.encode("utf-16"), status=1)
    assert "UTF-8" in check(CLEAN.encode("latin-1"), status=1)
    assert "limit" in check("#\n" * 40000, status=1)


def test_the_command_line_wins_and_paths_start_at_the_file(check, tmp_path):
    text = CLEAN + "enabled = On\n[daemon]\nstate = here\n[sockets]\npublish = ipc://a, ipc://b,c\n"
    shown = check(text)
    assert f"{tmp_path}/here" in shown and "ipc://a\n" in shown and "ipc://b,c\n" in shown
    shown = check(text, "--fps", 7, "--publish", "ipc://d", "--no-hints")
    assert "at 7 fps" in shown and "ipc://a" not in shown and "hints    off" in shown
    assert "--fps" in check(text, "--fps", 0, status=2)


def test_the_shipped_file_shows_every_key_with_its_default(check, top):
    shipped = (top / "config" / "roomd.conf").read_text()
    assert check(re.sub(r"(?m)^#(\w+ =)", r"\1", shipped)) == check(shipped) == check("")
    keys = check("nonsense = 1", status=1).split(" are ")[1].strip().split(", ")
    assert sorted(re.findall(r"(?m)^#(\w+) =", shipped)) == sorted(keys)
    manual = (top / "docs" / "configuration.md").read_text()
    assert [key for key in keys if f"`{key}`" not in manual] == []


def test_a_users_own_file_is_found(program, private_folders):
    folder = private_folders / "config" / "roomd"
    folder.mkdir()
    (folder / "roomd.conf").write_text(CLEAN)
    assert "2.5 fps" in program("roomd")("--check").stdout
    assert "at 5 fps" in program("roomd")("--check", "--config", "/dev/null").stdout


def test_a_replay_with_the_robots_file_leaves_the_robots_state_alone(program, tmp_path):
    (tmp_path / "roomd.conf").write_text("state = robot\n")
    replay = ("--config", tmp_path / "roomd.conf", "--source", "sim:frames=3", "--fast")
    program("roomd")(*replay)
    assert not (tmp_path / "robot").exists()
    program("roomd")(*replay, "--state", tmp_path / "robot")
    assert (tmp_path / "robot" / "places.db").exists()

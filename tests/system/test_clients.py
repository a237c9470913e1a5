"""libroomd-client, libroomd and the examples, beside a real daemon."""
import ctypes
import json
import math
import os
import re
import shlex
import signal
import socket
import subprocess
import sys
import time

import numpy
import pytest

from support.daemon import split, wait_until
from support.drives import KITCHEN, quick_loops, steady_kitchen
from support.flat import redrawn, with_odometry
from support.library import Recogniser
from support.manual import broken_links
from support.striped_tours import write_rows

pytest_plugins = ["support.background"]


class Client:
    def __init__(self, background):
        self.background = background

    def ask(self, what="room"):
        self.background.process.stdin.write(what + "\n")
        return json.loads(self.background.line())

    def becomes(self, state):
        return wait_until(lambda: (room := self.ask())["state"] == state and room, state)


@pytest.fixture
def start_client(start_process, program):
    return lambda *arguments, **variables: Client(
        start_process(*program("tests/tools/ask_client").command, *arguments, **variables))


@pytest.fixture(scope="module")
def prefix(top, build, tmp_path_factory):
    folder = tmp_path_factory.mktemp("prefix")
    subprocess.run(["make", "-s", "install", f"BUILD={os.path.relpath(build, top)}",
                    f"PREFIX={folder}"], cwd=top, check=True)
    return folder


def build_example(prefix, name, library):
    flags = subprocess.check_output(["pkg-config", "--cflags", "--libs", library], text=True,
                                    env={"PKG_CONFIG_PATH": prefix / "lib/pkgconfig"})
    flags += os.environ.get("CFLAGS", "")  # a library built with sanitizers needs them here too
    subprocess.run(["cc", "-std=c99", "-Wall", "-Werror",
                    prefix / f"share/doc/roomd/examples/{name}.c", "-o", prefix / name,
                    *shlex.split(flags), f"-Wl,-rpath,{prefix}/lib"], check=True)
    return prefix / name


def as_client_gives(fields):
    return {"run": fields["run"], "frame": fields["frame"],
            "stamp": fields["stamp"]["sec"] * 10**9 + fields["stamp"]["nanosec"]}


def as_client_pose(pose):
    return pose and {"x": pose["x"], "y": pose["y"], "heading": pose["heading"],
                     "variance": pose["covariance"][0], "map": pose.get("map") or ""}


def test_client_tells_each_daemon_of_the_robot(start_client, start_daemon):
    client = start_client()
    for line, cause in [("pose 0 nan 0 0 0", "finite"), ("pose 0 0 0 0 -1", "variance"),
                        ("odometry -1 0 0 0 0", "stamp"), ("map " + "x" * 128, "127")]:
        assert cause in client.ask(line)
    assert [client.ask(line) for line in ("map cellar", "pose 0 1 2 3 0.01")] == [None, None]
    for poses in (1, 0):  # a daemon gets what waited for it, and always the map
        daemon = start_daemon("--source", KITCHEN, "--no-hints")
        daemon.status_when(lambda status: status["readings"]["map"] == "cellar")
        client.ask("odometry 0 1 2 3 0")
        assert daemon.status_when(lambda status: status["readings"]["odometry"])["readings"] == {
            "odometry": 1, "poses": poses, "uncertain": 0, "refused": 0, "map": "cellar"}
        daemon.stop()


def test_client_gives_the_present_pose(start_client, start_daemon, sim_model):
    client = start_client()
    daemon = start_daemon("--model", sim_model, "--source", KITCHEN, "--fps", 20)
    poses = daemon.subscribe("pose")
    first = poses.next()["frame"]
    got = wait_until(lambda: (got := client.ask("location"))["pose"]
                     and got["frame"]["frame"] > first and got)
    sent = poses.next(lambda pose: pose["frame"] == got["frame"]["frame"])
    assert got["pose"] == as_client_pose(sent) and 0 <= got["age"] < 2
    daemon.stop()
    wait_until(lambda: client.ask("location")["pose"] is None)
    assert client.ask("location")["age"] is None


def test_client_follows_stops_and_restarts(start_client, start_daemon, sim_model):
    client = start_client()
    assert "not running" in client.ask()["problem"]
    assert not client.ask()["new"]
    for end, words in [(signal.SIGKILL, "has gone"), (signal.SIGTERM, "has stopped")]:
        daemon = start_daemon(*steady_kitchen(sim_model), "--fps", 20)
        room = client.becomes("known")
        assert room["known"] and room["name"] == "kitchen" and 0 <= room["age"] < 2
        assert room["frame"]["run"] == daemon.ask("status")["run"]
        daemon.stop(end)
        room = client.becomes("offline")
        assert (room["known"], room["name"], room["age"]) == (False, "", None)
        assert words in room["problem"]


def test_an_old_room_is_never_given(start_client, start_process, start_daemon, sim_model, top):
    """Not from a frozen daemon, and not from the queue of a client that was frozen itself."""
    daemon = start_daemon(*steady_kitchen(sim_model), "--fps", 20)
    awake, sleeper = start_client(), start_client()
    example = start_process(sys.executable, top / "clients/examples/follow.py", daemon.publish)
    example.line("room kitchen")
    awake.becomes("known")
    sleeper.becomes("known")
    sleeper.background.process.send_signal(signal.SIGSTOP)
    last = awake.ask()["frame"]["frame"]
    wait_until(lambda: awake.ask()["frame"]["frame"] > last + 3)
    daemon.process.send_signal(signal.SIGSTOP)
    try:
        assert "silent" in awake.becomes("offline")["problem"]
        example.line("stale")
        sleeper.background.process.send_signal(signal.SIGCONT)
        assert not any(sleeper.ask()["known"] or time.sleep(0.005) for _ in range(20))
    finally:
        daemon.process.send_signal(signal.SIGCONT)
    awake.becomes("known")
    sleeper.becomes("known")


def test_states_without_a_room(start_client, start_daemon, sim_model):
    client = start_client()
    for state, arguments in [("blind", ("--model", sim_model, "--source", "sim:light=dark")),
                             ("unknown", ("--source", "sim")),
                             ("stale", ("--source", "/dev/v4l/by-id/none"))]:
        daemon = start_daemon(*arguments, "--fps", 20)
        room = client.becomes(state)
        assert not room["known"] and not room["name"]
        assert bool(room["problem"]) == (state == "stale")
        daemon.stop()


def test_hints_wait_in_order(start_client, start_daemon, sim_model, tmp_path):
    client = start_client()
    assert client.ask("hint") == {"new": False}
    daemon = start_daemon(*quick_loops(sim_model, tmp_path))
    sent = daemon.subscribe("hint", "status")
    client.becomes("known")
    wait_until(lambda: daemon.ask("status")["hints"]["outcomes"]["hint"] >= 10, "hints")
    daemon.stop()
    hints = [fields for fields in sent.until_stopping() if fields["topic"] == "hint"]
    client.becomes("offline")
    taken = list(iter(lambda: client.ask("hint"), {"new": False}))
    assert taken and taken == [
        {"new": True, "frame": as_client_gives(hint), "match": as_client_gives(hint["match"]),
         "room": hint["match"]["room"] or "", "score": hint["score"], "shift": hint["shift"],
         "relative": as_client_pose(hint["relative"]), "pose": None}
        for hint in hints[-len(taken):]]


def test_client_over_tcp_with_keys(start_client, start_daemon, sim_model, roomctl, tmp_path):
    (tmp_path / "clients").mkdir()
    roomctl("keys", tmp_path / "daemon")
    roomctl("keys", tmp_path / "clients/me")
    config = tmp_path / "roomd.conf"
    config.write_text(f"[security]\nkey = {tmp_path}/daemon.key_secret\n"
                      f"clients = {tmp_path}/clients\n")
    with socket.create_server(("127.0.0.1", 0)) as probe:
        endpoint = f"tcp://127.0.0.1:{probe.getsockname()[1]}"
    daemon = start_daemon("--model", sim_model, "--source", KITCHEN, "--fps", 20,
                          "--config", config, "--publish", endpoint, "--input", "tcp://127.0.0.1:*")
    client = start_client(endpoint, ROOMD_KEY=f"{tmp_path}/clients/me.key_secret",
                          ROOMD_SERVER_KEY=f"{tmp_path}/daemon.key")
    assert 0 <= client.becomes("known")["age"] < 2
    assert client.ask("map cellar") is None
    daemon.status_when(lambda status: status["readings"]["map"] == "cellar")


def test_a_bad_endpoint_is_named(program):
    assert "kitchen:5555" in program("tests/tools/ask_client")("kitchen:5555", status=1).stderr


def test_c_example(prefix, start_process, start_daemon, sim_model, tmp_path):
    example = start_process(build_example(prefix, "follow", "roomd-client"))
    example.line("offline")
    daemon = start_daemon(*quick_loops(sim_model, tmp_path))
    example.line("room kitchen")
    assert example.line("hint").endswith(daemon.ask("status")["run"])
    daemon.stop()
    example.line("offline")


def test_g2o_example_ties_two_runs_together(top, tmp_path):
    subprocess.run(["cc", "-std=c99", "-Wall", "-Werror", top / "clients/examples/g2o.c",
                    "-o", tmp_path / "to-g2o", "-ljansson", "-lm"], check=True)

    def at(x, y, heading):
        return {"epoch": 0, "x": x, "y": y, "heading": heading}

    def added(run, frame, odometry):
        return {"run": run, "frame": frame, "event": "added", "keyframe": {"odometry": odometry}}

    covariance = numpy.array([[4, 1, 0.5], [1, 2, -0.3], [0.5, -0.3, 1]]) / 100
    hint = {"run": "b", "frame": 0, "odometry": at(7, 7, 0), "match": {"run": "a", "frame": 5},
            "relative": {**at(1, 0, 0.5), "covariance": list(covariance.flat)}}
    messages = [added("a", 0, at(0, 0, 0)), {"scores": {"{": 1}}, added("a", 5, at(2, 0, 1)), hint,
                added("b", 0, at(7, 7, 0)), added("b", 1, at(8, 7, 0))]
    graph = subprocess.check_output(tmp_path / "to-g2o", text=True, input="".join(
        f"topic {json.dumps(message)}\n" for message in messages))

    def numbers(lead):
        return [float(word) for word in re.search(f"^{lead} (.*)", graph, re.M)[1].split()]

    assert [graph.count(word) for word in ("VERTEX", "EDGE", "FIX")] == [4, 3, 1]
    end = 2 + numpy.exp(1j) + numpy.exp(1.5j)
    assert numbers("VERTEX_SE2 3") == pytest.approx([end.real, end.imag, 1.5], abs=1e-4)
    cosine, sine = numpy.cos(0.5), numpy.sin(0.5)
    turn = numpy.array([[cosine, sine, 0], [-sine, cosine, 0], [0, 0, 1]])
    information = numpy.linalg.inv(turn @ covariance @ turn.T)[numpy.triu_indices(3)]
    assert numbers("EDGE_SE2 1 2") == pytest.approx([1, 0, 0.5, *information])


def test_libroomd_agrees_with_the_daemon(prefix, program, sim_model, tours):
    tour, example = "sim:seed=2,frames=120", build_example(prefix, "recognise", "roomd")
    frames = tours.pixels(tour, size=(320, 240)).astype("u1").tobytes()
    lines = subprocess.check_output([example, sim_model, "320", "240"], input=frames).decode()
    printed = program("roomd")("--model", sim_model, "--source", tour, "--fast",
                               "--print").stdout.splitlines()
    labels = [fields for topic, fields in map(split, printed) if topic == "room"]
    for line, label in zip(lines.splitlines(), labels, strict=True):
        _, state, room, confidence = line.split("\t")
        assert (state, room or None) == (label["state"], label["room"])
        assert float(confidence) == pytest.approx(label["confidence"], abs=1e-3)
    assert len({label["room"] for label in labels} - {None}) > 1

    refused = subprocess.run([example, __file__, "320", "240"], capture_output=True, text=True)
    assert refused.returncode == 1 and __file__ in refused.stderr


@pytest.fixture(scope="module")
def named_model(roomctl, flat, tmp_path_factory):
    folder = tmp_path_factory.mktemp("named")
    tour = write_rows(folder / "tour.csv", [{**row, "map": "flat"} for row in flat.taught[:120]])
    roomctl("train", tour, "-o", folder / "model", "--set", "invariance=shift,motion")
    return folder / "model"


@pytest.fixture
def library(prefix, named_model):
    recogniser = Recogniser(prefix / "lib/libroomd.so", named_model)
    yield recogniser
    recogniser.call("free")


def is_at(pose, row):
    return pose.located and math.dist((pose.x, pose.y), (row["x"], row["y"])) < 0.3


def test_libroomd_locates_one_picture_until_a_reset(library, flat):
    pose = library.drive(flat.taught[30:31])
    assert is_at(pose, flat.taught[30]) and (pose.map, pose.fix_age) == (b"flat", 0)
    library.call("reset")
    assert not library.pose().located and math.isnan(library.pose().fix_age)


def test_libroomd_odometry_carries_the_pose_and_may_reset(library, flat, tmp_path):
    dark = redrawn(flat.taught[40:70], tmp_path / "dark", lambda _, pixels: 0 * pixels)
    assert is_at(library.drive(with_odometry(flat.taught[20:40] + dark[:20])), dark[19])
    pose = library.drive(with_odometry(dark[20:]))
    assert is_at(pose, dark[-1]) and pose.fix_age == pytest.approx(6)
    assert not library.call("set_odometry", *map(ctypes.c_double, (math.nan, 0, 0)))
    assert b"finite" in library.error.value


def test_libroomd_searches_only_the_named_map(library, flat):
    for name, located in [(b"flat", True), (b"attic", False), (None, True)]:
        assert library.call("set_map", name)
        assert library.drive(flat.taught[30:32]).located == located, name
    assert not library.call("set_map", b"x" * 128) and b"127" in library.error.value


def test_libroomd_serves_a_program_with_decimal_commas(prefix, sim_model, tmp_path):
    """Qt and GTK programs take their user's locale."""
    (tmp_path / "rules").write_text('LC_NUMERIC\ndecimal_point ","\nthousands_sep ""\n'
                                    "grouping -1\nEND LC_NUMERIC\n")
    subprocess.run(["localedef", "-ci", tmp_path / "rules", tmp_path / "commas"],
                   capture_output=True)  # It complains of the other categories.
    host = f"""
import ctypes, locale
locale.setlocale(locale.LC_NUMERIC, "commas")
error = ctypes.create_string_buffer(1024)
assert ctypes.CDLL("{prefix}/lib/libroomd.so").roomd_new(b"{sim_model}", error), error.value
assert locale.str(0.5) == "0,5"
"""
    subprocess.run([sys.executable, "-c", host], env={"LOCPATH": tmp_path}, check=True)


def test_installing_breaks_no_link_of_the_manual(prefix, top):
    installed = prefix / "share/doc/roomd"
    assert "](../examples/follow.c)" in (installed / "docs/clients.md").read_text()
    assert set(broken_links(installed)) <= set(broken_links(top))


def test_both_headers_fit_in_one_program(prefix):
    subprocess.run(["cc", "-fsyntax-only", "-xc", f"-I{prefix}/include", "-"], check=True,
                   input=b"#include <roomd.h>\n#include <roomd-client.h>\n")


def test_a_caller_need_not_take_the_reason(prefix):
    library, client = (ctypes.CDLL(f"{prefix}/lib/lib{name}.so")
                       for name in ("roomd", "roomd-client"))
    assert not library.roomd_new(b"no.model", None)
    assert not client.roomd_client_new((ctypes.c_char_p * 3)(b"no endpoint"), None)


@pytest.mark.parametrize("goal", ["install", "uninstall"])
@pytest.mark.parametrize("setting", ["PREFIX={}/my robot", "PREFIX={}/my ", "LIBDIR={}/my;lib",
                                     "PREFIX=relative", "PREFIX=~/.local"])
def test_a_folder_that_make_would_misread_is_refused(goal, setting, top, tmp_path):
    result = subprocess.run(["make", "-n", goal, f"DESTDIR={tmp_path}", setting.format(tmp_path)],
                            cwd=top, capture_output=True, text=True)
    assert result.returncode and "must be an absolute path" in result.stderr


@pytest.mark.parametrize("name, unwanted", [("roomd", "blas|lapack|zmq|sqlite"),
                                            ("roomd-client", "blas|lapack|svm|jpeg|sqlite")])
def test_libraries_export_their_header_and_no_more(prefix, name, unwanted):
    library = prefix / f"lib/lib{name}.so"
    code = re.sub(r"/\*.*?\*/", "", (prefix / f"include/{name}.h").read_text(), flags=re.S)
    exported = subprocess.check_output(["nm", "-Dj", "--defined-only", library], text=True)
    assert set(exported.split()) == set(re.findall(r"(roomd_\w+)\(", code))
    assert f"[lib{name}.so.0]" in subprocess.check_output(["readelf", "-d", library], text=True)
    loaded = subprocess.check_output(["ldd", library], text=True)
    assert not re.search(rf"lib\w*({unwanted})", loaded)

"""The zmq: source, fed by plain pyzmq."""
import signal
import threading
import time

import numpy as np
import pytest
import zmq
from PIL import Image

from support.daemon import connect, wait_until
from support.sources import camera_settings, encoded, frame_message, nanoseconds, snapshot
from tours import grey, picture

SIZE = (320, 240)
COLOUR = picture(SIZE)
RGB, GREY = np.asarray(COLOUR), grey(COLOUR)
VIDEO_LEVELS = np.rint(16 + GREY * 219 / 255)
FILLER = np.full_like(GREY, 99)
EPOCH = 1_600_000_000_123_456_789


def raw(encoding, *channels, padding=0, tail=b"", **header):
    rows = np.dstack(channels).astype("u1").reshape(SIZE[1], -1)
    rows = np.pad(rows, [(0, 0), (0, padding)])
    return frame_message(encoding, rows.tobytes() + tail, SIZE, padding and rows.shape[1], **header)


def deep(encoding, *channels, big_endian=False):
    samples = (np.dstack(channels).astype(int) * 256 + 99).astype(">u2" if big_endian else "<u2")
    return frame_message(encoding, samples.tobytes(), SIZE, flags=2 * big_endian)


def mosaic(order):
    y, x = np.indices(GREY.shape)
    return RGB[y, x, np.array(["rgb".index(colour) for colour in order])[y % 2 * 2 + x % 2]]


def stamped(stamp):
    return frame_message("mono8", bytes(64), (8, 8), stamp=stamp)


class Producer:
    def __init__(self, start_daemon, folder, *arguments, **keys):
        self.endpoint = f"ipc://{folder}/frames"
        self.daemon = start_daemon(*camera_settings(folder, **keys), "--source",
                                   f"zmq:{self.endpoint}", *arguments)
        self.socket = connect(zmq.PUSH, self.endpoint)

    def seen(self, message):
        """What the pipeline sees while `message` is all that comes."""
        done = threading.Event()

        def repeat():
            while not done.wait(0.005):
                self.socket.send(message)

        thread = threading.Thread(target=repeat)
        thread.start()
        try:
            first = snapshot(self.daemon)
            # The black marker of settle() may still have been on its way.
            return first if first.any() else snapshot(self.daemon)
        finally:
            done.set()
            thread.join()
            self.settle()

    def settle(self):
        """Waits until all that was sent is dealt with: a marker of its own size comes after."""
        self.socket.send(frame_message("mono8", bytes(6), (3, 2)))
        self.daemon.status_when(lambda status: status["mode"] == "3x2 mono8")

    def subscribe(self):
        """Returns once it hears labels, and has heard all so far."""
        labels = self.daemon.subscribe("room")
        wait_until(lambda: self.socket.send(stamped(0)) or labels.socket.poll(20))
        self.socket.send(stamped(1))
        while nanoseconds(labels.next()["stamp"]) != 1:
            pass
        return labels


@pytest.fixture
def start_producer(start_daemon, private_folders):
    producers = []

    def start(*arguments, **keys):
        producers.append(Producer(start_daemon, private_folders, *arguments, **keys))
        return producers[-1]

    yield start
    for producer in producers:
        producer.socket.close()


def test_every_encoding_gives_the_picture(start_producer):
    producer = start_producer("--fast")
    chroma = bytes(SIZE[0] * SIZE[1] * 2)
    blend = (RGB.astype(int) @ [1, 2, 1]) / 4
    cases = [
        *[(raw(name, GREY, padding=7), GREY) for name in ("mono8", "8UC1")],
        *[(deep(name, GREY), GREY) for name in ("mono16", "16UC1")],
        (deep("mono16", GREY, big_endian=True), GREY),
        (deep("rgb16", RGB, big_endian=True), GREY),
        *[(deep(name, RGB[..., ::-1]), GREY) for name in ("bgr16", "16UC3")],
        (deep("rgba16", RGB, FILLER), GREY),
        *[(deep(name, RGB[..., ::-1], FILLER), GREY) for name in ("bgra16", "16UC4")],
        *[(deep(f"bayer_{tile}16", mosaic(tile)), blend) for tile in "rggb bggr gbrg grbg".split()],
        (raw("rgb8", RGB, padding=5), GREY),
        *[(raw(name, RGB[..., ::-1]), GREY) for name in ("bgr8", "8UC3")],
        (raw("rgba8", RGB, FILLER), GREY),
        *[(raw(name, RGB[..., ::-1], FILLER), GREY) for name in ("bgra8", "8UC4")],
        *[(raw(name, VIDEO_LEVELS, FILLER, padding=64), GREY) for name in ("yuyv", "yuv422_yuy2")],
        *[(raw(name, FILLER, VIDEO_LEVELS), GREY) for name in ("uyvy", "yuv422")],
        (raw("yuyv", GREY, FILLER, flags=1), GREY),
        *[(raw(name, VIDEO_LEVELS, tail=chroma), GREY) for name in "nv12 nv21 nv24 i420".split()],
        *[(raw(f"bayer_{tile}8", mosaic(tile)), blend) for tile in "rggb bggr gbrg grbg".split()],
        *[(frame_message("image", encoded(picture((640, 480)), kind)), GREY)
          for kind in ("JPEG", "PNG", "BMP", "PPM", "WEBP")],
    ]
    for message, expected in cases:
        assert np.abs(producer.seen(message) - expected).mean() < 1.5, message[:48]


@pytest.mark.parametrize("degrees", [90, 180, 270])
def test_rotation_turns_the_picture_clockwise(start_producer, degrees):
    held = Image.fromarray(GREY.astype("u1")).rotate(degrees, expand=True)
    producer = start_producer("--fast", rotation=degrees)
    assert np.array_equal(producer.seen(frame_message("mono8", held.tobytes(), held.size)), GREY)


def test_stamps_are_exact_and_decide_the_thinning(start_producer):
    producer = start_producer("--fast")
    labels = producer.subscribe()
    # The second run starts earlier, like a recording that is played again.
    for start in (EPOCH, EPOCH - 10**12):
        stamps = [start + i * 33_333_333 for i in range(61)]
        for stamp in stamps:
            producer.socket.send(stamped(stamp))
        heard = [nanoseconds(labels.next()["stamp"])]
        while heard[-1] < stamps[-7] or heard[-1] > stamps[-1]:
            heard.append(nanoseconds(labels.next()["stamp"]))
        heard = [stamp for stamp in heard if stamps[0] <= stamp <= stamps[-1]]
        assert set(heard) <= set(stamps) and 9 <= len(heard) <= 12
        assert np.median(np.diff(heard)) == 6 * 33_333_333


def test_stamps_out_of_order_leave_the_rate_alone(start_producer):
    producer = start_producer("--fast")
    labels = producer.subscribe()
    disorders = [lambda i: i - 24 * (i % 13 == 12), lambda i: i ^ 1]
    for run, disorder in enumerate(disorders, 1):
        start = EPOCH + run * 10**12
        for i in range(300):
            producer.socket.send(stamped(start + disorder(i) * 33_333_333))
        producer.socket.send(stamped(start + 10**11))
        count = 0
        while nanoseconds(labels.next()["stamp"]) != start + 10**11:
            count += 1
        assert 48 <= count <= 53


def test_the_crop_picks_a_part_of_the_upright_picture(start_producer):
    pair = np.hstack([FILLER, GREY]).astype("u1")[::-1, ::-1]
    producer = start_producer("--fast", crop="right", rotation=180)
    assert np.array_equal(producer.seen(frame_message("mono8", pair.tobytes(), (640, 240))), GREY)


def test_a_frozen_picture_is_a_fault_and_gets_no_label(start_producer):
    producer = start_producer(frozen_after=0.05, fps=200)
    daemon, random = producer.daemon, np.random.RandomState(1)
    still = random.randint(0, 256, (48, 64), "u1")

    def status_after(frozen_rows, stamp=0):
        shown = random.randint(0, 256, still.shape, "u1")
        shown[:frozen_rows] = still[:frozen_rows]
        producer.socket.send(frame_message("mono8", shown.tobytes(), (64, 48), stamp=stamp))
        time.sleep(0.005)
        return daemon.status_when(lambda status: True)

    for rows, part in [(48, "all of the picture"), (24, "part of the picture")]:
        wait_until(lambda: part in " ".join(status_after(rows)["problems"]))
        before = status_after(rows)
        after = [status_after(rows) for _ in range(10)][-1]
        assert (after["camera"], after["damaged"]) == ("frozen", 0)
        assert after["frames"] <= before["frames"] + 2  # those already on their way
        wait_until(lambda: status_after(0)["camera"] == "ok")
    # A simulator, on a clock of its own, stands for 20 s.
    assert {status_after(48, (i + 1) * 10**9 + 10**15)["camera"] for i in range(20)} == {"ok"}


def test_a_frame_past_the_limit_is_explained(start_producer):
    producer = start_producer()
    producer.socket.send(bytes(65 << 20), copy=False)
    status = producer.daemon.status_when(lambda status: status["camera"] == "faulty")
    assert "past the limit of 64 MiB" in " ".join(status["problems"])
    producer.settle()


def test_monotonic_is_the_instant_of_capture(start_producer):
    producer = start_producer("--fast")
    labels = producer.subscribe()
    age = 500_000_000
    monotonic, stamp = time.monotonic_ns() - age, time.time_ns() - age
    producer.socket.send(stamped(stamp))
    label = labels.next()
    assert nanoseconds(label["stamp"]) == stamp
    assert abs(nanoseconds(label["monotonic"]) - monotonic) < age / 2


def test_a_live_backlog_is_dropped_and_counted(start_producer):
    producer = start_producer()
    producer.settle()
    producer.daemon.process.send_signal(signal.SIGSTOP)
    for i in range(300):
        producer.socket.send(stamped(EPOCH + i * 200_000_000))
    producer.daemon.process.send_signal(signal.SIGCONT)
    status = producer.daemon.status_when(lambda now: now["frames"] + now["dropped"] >= 290)
    assert status["dropped"] > 0


def test_bad_frames_are_counted_and_explained(start_producer):
    producer = start_producer("--fast")
    daemon = producer.daemon
    status = daemon.status_when(lambda status: status["camera"] == "waiting")
    assert producer.endpoint in " ".join(status["problems"])
    jpeg = encoded(COLOUR)
    cases = [
        ([b""], "frame header"),
        ([jpeg], "frame header"),
        ([frame_message("mono8", bytes(64), (8, 8), version=2)], "version 2"),
        ([frame_message("32FC1", bytes(256), (8, 8))], "32FC1 is a depth image"),
        ([frame_message("image", bytes(12) + encoded(COLOUR, "PNG"))], "compressedDepth is a"),
        ([frame_message("8SC2", bytes(128), (8, 8))], '"8SC2" is not supported'),
        ([frame_message("rgb8", bytes(64), (8, 8))], "cut off"),
        ([frame_message("rgb8", bytes(192), (8, 8), stride=8)], "stride"),
        ([frame_message("mono8", bytes(64), (10**6, 10**6))], "limit"),
        ([frame_message("mono8", bytes(64), (8, 8), flags=4)], "flags"),
        ([stamped(-1)], "negative"),
        ([frame_message("mono8", b"", (8, 8)), bytes(64)], "several parts"),
        ([frame_message("image", jpeg[:len(jpeg) // 2])], "JPEG is cut off"),
    ]
    for count, (parts, cause) in enumerate(cases, 1):
        producer.socket.send_multipart(parts)
        status = daemon.status_when(
            lambda now: now["damaged"] == count and cause in " ".join(now["problems"]))
        assert status["camera"] == "faulty" and status["frames"] == 0
    assert daemon.log().count("no usable frames") == 1
    producer.socket.send(stamped(0))
    daemon.status_when(lambda status: status["camera"] == "ok" and status["frames"] == 1)


def test_the_socket_follows_the_access_rules(program, private_folders):
    roomd = program("roomd")
    assert "CURVE" in roomd("--source", "zmq:tcp://*:5599", "--check", status=None).stderr
    precious = private_folders / "precious"
    precious.write_text("keep")
    assert "not a socket" in roomd("--source", f"zmq:ipc://{precious}", status=1).stderr
    assert precious.read_text() == "keep"

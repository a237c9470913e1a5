"""seeds.py FOLDER ROOMCTL: writes valid inputs for the fuzzers to start from, a subfolder each."""
import io
import struct
import subprocess
import sys
import tempfile
from pathlib import Path

from PIL import Image

TOP = Path(__file__).resolve().parents[2]


def y4m():
    for tags, size in [("Cmono", 12), ("C420jpeg XCOLORRANGE=FULL", 20), ("C444p10", 72),
                       ("Cmono16", 24)]:
        yield f"YUV4MPEG2 W4 H3 F30:1 Ip A1:1 {tags}\n".encode() + 3 * (b"FRAME\n" + b"x" * size)


def image():
    exif = Image.Exif()
    exif[0x0112] = 6
    kinds = [("JPEG", "RGB", {"exif": exif}), ("JPEG", "CMYK", {"progressive": True}),
             ("PNG", "P", {"exif": exif}), ("PNG", "RGBA", {}), ("BMP", "P", {}), ("BMP", "1", {}),
             ("BMP", "RGB", {}), ("PPM", "RGB", {}), ("PPM", "1", {}), ("PNG", "I", {}),
             ("WEBP", "RGB", {"exif": exif}), ("WEBP", "RGBA", {"lossless": True}),
             ("TIFF", "RGB", {"compression": "tiff_lzw"}), ("TIFF", "P", {}), ("TIFF", "I;16", {})]
    for format, mode, options in kinds:
        stream = io.BytesIO()
        Image.radial_gradient("L").resize((19, 13)).convert(mode).save(stream, format, **options)
        yield stream.getvalue()
    yield from [b"P2 # text\n2 2 9\n1 2 3 4\n", b"P1 2 1 10", b"P5 1 2 999\n\1\2\3\4"]


def tour():
    yield 'path,room,time,x,y,heading\na,"Küche, 2",0.5,1,2,3\na,hall,1,,,\n'.encode()
    yield b"\xef\xbb\xbfTitle\r\nPath;Time (s);note;Room\r\na;0,5;;Hall\r\n;;\r\na;1,250;;hall"
    yield "path\troom\na\thall\n".encode("utf-16")
    yield b"t1_x0_y0_a0.jpeg CR-A\r\nt2_x0_y0_a0.jpeg TL-A\n"
    yield b"image,timestamp,odom_x_cm,odom_y,odom_yaw (deg),map\n" + b"".join(
        b"a,%s,1,2,90,lab\n" % time for time in [b"2027-01-05T14:05:09.2+01:00", b"14:05:09"] * 2)
    yield b"path,time\na,46392.5\na,46392.5\na,46392.50001\n"
    yield b"# time name\n1.25 a\n1600000000000000000,a\n"
    yield b"0.9 1 2 3 0 0 0 1 0 0 0 1\n1.6 1 2 3 .5 .5 .5 .5 0 0 0 1\n"


def names():
    for name in ["t1138022369.798380_rPA_x6.31979_y8.54727_a-1.63046.png", " Ku\u0308che\u00a0010",
                 "sim:seed=2,light=dusk,frames=9,room=hall,direction=back", "ipc:///run/roomd/pub",
                 "tcp://127.0.0.1:5555", "tcp://[::1]:5555", "10%,0,50,75.5", "left",
                 "sim:odometry=on,kidnap=3"]:
        yield name.encode()


def frame():
    for encoding in ["mono8", "mono16", "rgb8", "bgra8", "uyvy", "yuyv", "nv12", "bayer_rggb8",
                     "bayer_bggr16", "rgb16"]:
        header = struct.pack("<4sI16sIIIIq", b"RMDF", 1, encoding.encode(), 34, 6, 0, 0, 1)
        yield header + bytes(34 * 6 * 6)


def request():
    yield b'{"v":1,"command":"teach","room":"K\\u00fcche","seconds":1.5}'
    yield b'{"v":1,"command":"rename-room","room":"a","to":"b"}'
    yield b'{"command":"snapshot","format":"png"}'
    yield (b'pose {"v":1,"stamp":{"sec":1,"nanosec":0},"x":1,"y":2,"heading":3,'
           b'"covariance":[1,0,0,0,1,0,0,0,1]}')
    yield b'room {"v":1,"stamp":{"sec":1798900000,"nanosec":200000000}}'


def config():
    yield (TOP / "config/roomd.conf").read_bytes()
    yield (b"[daemon]\nrobot = 'a b' # c\nmodel = m\n[camera]\nfps = 7,5\nrotation = 180\n"
           b"source = zmq:ipc://f\n[sockets]\npublish = ipc://p, tcp://*:1\n[hints]\nenabled = no\n"
           b"max_keyframes = 2000\n")


def model():
    """As small as each recipe allows, so that mutations meet more structure than weights."""
    small = ["words=4", "branches=2", "dimensions=3", "landmarks=4", "pyramid=1x1+2x1", "places=4"]
    tours = ["sim:room=hall,frames=12", "sim:room=kitchen,frames=12"]
    for recipe in ("default", "paper", "crl"):
        settings = [word for setting in small for word in ("--set", setting)]
        with tempfile.NamedTemporaryFile() as file:
            trained = subprocess.run([sys.argv[2], "train", *tours, "--recipe", recipe, *settings,
                                      "--size", "96x72", "-o", file.name], capture_output=True)
            assert trained.returncode == 0, trained.stderr
            yield Path(file.name).read_bytes()


if __name__ == "__main__":
    for target in (y4m, image, tour, names, frame, request, config, model):
        folder = Path(sys.argv[1], target.__name__)
        folder.mkdir(parents=True, exist_ok=True)
        for number, seed in enumerate(target()):
            (folder / str(number)).write_bytes(seed)

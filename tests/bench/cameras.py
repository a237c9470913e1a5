"""From a camera's buffer to a 320x240 frame"""
import subprocess
from typing import Iterator

from harness import Bench

# The sizes that roomd picks from a webcam, then those of cameras that offer nothing smaller.
SIZES = ["432x240", "640x480", "1280x720", "1920x1080"]
FORMATS = {"YUYV": ["-pix_fmt", "yuyv422", "-f", "rawvideo"],
           "MJPG": ["-pix_fmt", "yuvj422p", "-q:v", "3", "-f", "mjpeg"]}


def rows(bench: Bench) -> Iterator[tuple[str, str]]:
    buffer = bench.folder / "buffer"
    for code, options in FORMATS.items():
        for size in SIZES:
            # JPEG costs by the byte, and without a sensor's noise an enlarged frame has too few.
            subprocess.run(["ffmpeg", "-nostdin", "-v", "error", "-y", "-i", str(bench.y4m), "-vf",
                            f"scale={size},format=yuv422p,noise=alls=6", "-frames:v", "1",
                            *options, str(buffer)], check=True)
            usage = bench.run("tests/tools/time_conversion", f"{size} {code}", buffer)
            yield (f"{size} {code}, {buffer.stat().st_size // 1024} KiB",
                   bench.beside_baseline(float(usage.output)))

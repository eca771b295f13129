"""`bmvos track BAG --bag OUT` on a bag and on one ten times as long, beside `Tracker.step`.

Run as `PYTHONPATH=test python -m benchmarks.bag DAVIS`.
"""

import argparse
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from benchmarks.footage import read_video
from recordings import MESSAGES, write_bag

from bmvos_ros.benchmark.clips import back_and_forth
from bmvos_ros.media.pictures import write_labels
from bmvos_ros.stream.history import SECOND
from bmvos_ros.tracking import Tracker

RATE_HZ = 30
# A child's `ru_maxrss` would include this process's memory.
TRACK = """
import re, sys
from bmvos_ros.cli.main import main
assert main(sys.argv[1:]) == 0
print(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1])
"""


def events(pictures, count):
    lap = back_and_forth(len(pictures))
    for index in range(count):
        stamp = SECOND + index * SECOND // RATE_HZ
        yield (
            "/image",
            stamp,
            MESSAGES.image(pictures[lap[index % len(lap)]], MESSAGES.header(stamp)),
        )


def step_ms(pictures, mask):
    tracker, times = Tracker(), []
    tracker.add(pictures[0], mask)
    for picture in pictures[1:]:
        began = time.perf_counter()
        tracker.step(picture)
        times.append(time.perf_counter() - began)
    return 1000 * np.median(times)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("davis", type=Path)
    parser.add_argument("--video", default="cows")
    parser.add_argument("--frames", type=int, default=300)
    parser.add_argument("--size", type=int, nargs=2, default=(640, 480), metavar=("W", "H"))
    parser.add_argument("--storage", nargs="+", default=["mcap", "sqlite3", "ros1"])
    arguments = parser.parse_args()
    pictures, masks = read_video(arguments.davis, arguments.video, arguments.size)
    for storage in arguments.storage:
        print(f"{storage}: Tracker.step {step_ms(pictures, masks[0]):.1f} ms")
        for count in 1, arguments.frames, 10 * arguments.frames:
            with tempfile.TemporaryDirectory() as name:
                source = Path(name, "in.bag" if storage == "ros1" else "in")
                write_bag(source, events(pictures, count), storage)
                write_labels(Path(name, "mask.png"), masks[0])
                command = [
                    sys.executable,
                    "-c",
                    TRACK,
                    "track",
                    source,
                    "--mask=mask.png",
                    "--bag=out",
                ]
                began = time.perf_counter()
                peak_kib = subprocess.check_output(command, cwd=name).split()[-1]
                elapsed = time.perf_counter() - began
            print(
                f"  {count} frames: {elapsed:.1f} s, {count / RATE_HZ / elapsed:.2f}x real time, "
                f"peak {int(peak_kib) * 1024 // 10**6} MB"
            )


if __name__ == "__main__":
    main()

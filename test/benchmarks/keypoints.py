"""Ten keypoints on a tracked object: how right they are, and what they cost.

Run as `PYTHONPATH=test python -m benchmarks.keypoints --stills STILLS --davis DAVIS`.
"""

import argparse
import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import cv2
import numpy as np
from benchmarks.footage import points_on, read_video

from bmvos_ros.benchmark.clips import back_and_forth
from bmvos_ros.correspondence import KeypointTracker
from bmvos_ros.media.pictures import write_labels
from bmvos_ros.media.places import box_around, pixels_at
from bmvos_ros.media.video_writer import VideoWriter
from bmvos_ros.tracking import Tracker
from bmvos_ros.training.photos import read_stills

SIZE, POINTS, FRAMES, BLOCK = (640, 480), 10, 240, 80


def scene(photo, mask, backdrop, points, random):
    """The object drifts, turns, tilts and changes size over a panning backdrop; a bar passes it."""
    first, last = np.reshape(box_around(mask), (2, 2))
    square = np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]]) / 2
    source = (square * max(last - first) + (first + last) / 2).astype(np.float32)
    side, backdrop = random.uniform(120, 280), cv2.resize(backdrop, (900, 600))
    rates, phases = random.uniform(0.02, 0.09, 12), random.uniform(0, 6.3, 12)
    for index in range(FRAMES):
        wave = np.sin(rates * index + phases)
        cos, sin = np.cos(0.6 * wave[0]), np.sin(0.6 * wave[0])
        corners = (square + 0.08 * wave[4:].reshape(4, 2)) @ [[cos, sin], [-sin, cos]]
        corners = corners * side * 1.3 ** wave[1] + np.divide(SIZE, 2) + wave[2:4] * (150, 70)
        matrix = cv2.getPerspectiveTransform(source, corners.astype(np.float32))
        shown = cv2.warpPerspective(mask.astype(np.uint8), matrix, SIZE) > 0
        pan = int(130 + 129 * wave[5])
        frame = np.where(
            shown[..., None],
            cv2.warpPerspective(photo, matrix, SIZE),
            backdrop[:480, pan : pan + 640],
        )
        bar = slice(*np.clip([12 * index - 1200, 12 * index - 1150], 0, 640))
        frame[:, bar], shown[:, bar] = backdrop[120:, :640][::-1, bar], False
        truth = cv2.perspectiveTransform(points[None], matrix)[0]
        is_there = ((truth >= 0) & (truth < SIZE)).all(1) & (
            (truth[:, 0] < bar.start) | (truth[:, 0] >= bar.stop)
        )
        noisy = cv2.add(frame, random.integers(0, 8, frame.shape, np.uint8))
        yield noisy, shown, truth, is_there, side * 1.3 ** wave[1]


def accuracy(stills, held_out, count):
    photos = [photo for photo in read_stills(stills, held_out) if photo.labels.mean() > 0.1]
    tracker, rows = Tracker(), {"first frame": [], "photo": []}
    for index, photo in enumerate(photos[:count]):
        mask, backdrop = photo.labels > 0, photos[-1 - index].image
        points, followers = points_on(mask, POINTS, index), {}
        tracker.reset()
        for frame, shown, truth, is_there, side in scene(
            photo.image, mask, backdrop, points, np.random.default_rng(index)
        ):
            if not followers:
                tracker.add(frame, shown)
                marked = np.array(pixels_at(truth, shown.shape)).T[:, ::-1]
                followers["first frame"] = KeypointTracker(frame, marked, shown, is_frame=True)
                followers["photo"] = KeypointTracker(photo.image, points, mask)
            tracked = tracker.step(frame).labels > 0
            for name, follower in followers.items():
                found = np.array([(p.x, p.y) for p in follower.step(frame, tracked)], float)
                rows[name].append(np.c_[np.linalg.norm(found - truth, axis=1) / side, is_there])
    for name, parts in rows.items():
        errors, there = np.vstack(parts).T
        visible, there = np.isfinite(errors), there > 0
        print(
            f"from the {name}: visible {visible[there].mean():.1%} of the time in view and "
            f"{visible[~there].mean():.1%} of the time hidden; within a tenth of the object "
            f"{np.mean(errors[visible] < 0.1):.1%}; median error {np.median(errors[visible]):.1%}"
        )


def compared(plain, marked):
    return f"{plain:.1f} ms, {marked:.1f} with keypoints ({marked / plain - 1:+.0%})"


def cost_in_python(pictures, masks, frames):
    """Means, full matches included, with and without keypoints in turn."""
    lap, trackers = back_and_forth(len(pictures)), {False: Tracker(), True: Tracker()}
    for tracker in trackers.values():
        tracker.add(pictures[0], masks[0])
    points = KeypointTracker(pictures[0], points_on(masks[0], POINTS), masks[0], is_frame=True)
    times, seen = {False: [], True: []}, []
    for first in range(0, BLOCK + frames, BLOCK):  # The first block warms up.
        for has_points, tracker in trackers.items():
            for index in range(first, first + BLOCK):
                picture, began = pictures[lap[index % len(lap)]], time.perf_counter()
                labels = tracker.step(picture).labels
                if has_points:
                    seen += [point.visible for point in points.step(picture, labels > 0)]
                if first:
                    times[has_points].append(time.perf_counter() - began)
    plain, marked = (1000 * np.mean(times[key]) for key in (False, True))
    return f"{compared(plain, marked)}, {np.mean(seen):.0%} visible"


def cost_on_the_command_line(pictures, masks, frames):
    """The difference between a long and a short run, which leaves start-up out."""
    lap, seconds = back_and_forth(len(pictures)), []
    with tempfile.TemporaryDirectory() as folder:
        write_labels(Path(folder, "mask.png"), masks[0])
        Path(folder, "points.json").write_text(json.dumps(points_on(masks[0], POINTS).tolist()))
        for count in 90, 90 + frames:
            video = VideoWriter(Path(folder, f"{count}.mp4"), 30)
            for index in range(count):
                video.write(pictures[lap[index % len(lap)]])
            video.close()
            for flags in [], ["--keypoints", "points.json"]:
                command = [
                    "track",
                    f"{count}.mp4",
                    "--mask",
                    "mask.png",
                    "--out",
                    "out",
                    "--overwrite",
                ]
                began = time.perf_counter()
                subprocess.run(
                    [sys.executable, "-m", "bmvos_ros", *command, *flags],
                    cwd=folder,
                    check=True,
                    capture_output=True,
                )
                seconds.append(time.perf_counter() - began)
    plain, marked = 1000 * np.subtract(seconds[2:], seconds[:2]) / frames
    start = seconds[1] - seconds[0]
    return f"{compared(plain, marked)}; {start:.1f} s more to start"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--stills", type=Path, help="a folder of NAME.jpg and NAME.png")
    parser.add_argument("--half", choices=["tuning", "test"], default="test")
    parser.add_argument("--scenes", type=int, default=12)
    parser.add_argument("--davis", type=Path)
    parser.add_argument("--frames", type=int, default=480)
    arguments = parser.parse_args()
    if arguments.stills:
        accuracy(arguments.stills, arguments.half == "test", arguments.scenes)
    runs = (
        ("cows", (854, 480)),
        ("dance-twirl", (854, 480)),
        ("cows", (320, 240)),
        ("cows", (1920, 1080)),
    )
    for video, size in runs if arguments.davis else ():
        pictures, masks = read_video(arguments.davis, video, size)
        print(video, size, "Python:", cost_in_python(pictures, masks, arguments.frames), flush=True)
        if video == "cows" and size[1] >= 480:
            print(
                video,
                size,
                "track:",
                cost_on_the_command_line(pictures, masks, arguments.frames),
                flush=True,
            )


if __name__ == "__main__":
    main()

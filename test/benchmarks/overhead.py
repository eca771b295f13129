"""What the node adds to `Tracker.step`, timed frame by frame inside its process.

Run as `PYTHONPATH=test python -m benchmarks.overhead DAVIS`. Needs Jazzy or later, whose
subscriptions say when the middleware received a message.
"""

import argparse
import json
import signal
import tempfile
import time
from pathlib import Path

import numpy as np
from benchmarks.footage import points_on, read_video
from bmvos_ros.srv import AddObjects, SetKeypoints
from builtin_interfaces.msg import Time
from geometry_msgs.msg import Point
from ros_harness import Robot, calibration, patched_tracker, running, to_image, to_jpeg
from sensor_msgs.msg import CameraInfo, CompressedImage, Image
from std_msgs.msg import Header

from bmvos_ros.benchmark.clips import back_and_forth

WARM_UP = 60


def measure(arguments, size, mode):
    pictures, masks = read_video(arguments.davis, arguments.video, size)
    kind, encode, topic = (
        (CompressedImage, to_jpeg, "image/compressed")
        if mode == "jpeg"
        else (Image, to_image, "image")
    )
    images, lap = [encode(picture, Header()) for picture in pictures], back_and_forth(len(pictures))
    robot = Robot()
    depth, info = (
        to_image(np.full(size[::-1], 1500, np.uint16), Header()),
        calibration(Header(), *size),
    )
    extras, adder = {}, robot.node.create_client(AddObjects, "bmvos/add_objects")
    if mode == "depth":
        extras = {
            robot.node.create_publisher(CameraInfo, "camera_info", 10): info,
            robot.node.create_publisher(Image, "depth", 10): depth,
        }
    with tempfile.TemporaryDirectory() as folder:
        times = Path(folder, "times.json")
        command = patched_tracker(
            f"from benchmarks.node_timer import instrument\ninstrument({str(times)!r})"
        )
        with running(
            [*command, "--ros-args", "-r", f"image:={topic}"], Path(folder, "log")
        ) as node:
            robot.plug_in(kind=kind, topic=topic)
            robot.show(pictures[0], encode=encode)
            assert robot.add(masks[0]).success
            if mode == "keypoints":
                points = [Point(x=x, y=y) for x, y in points_on(masks[0], 10).tolist()]
                mask = to_image(masks[0], Header())
                assert robot.call(
                    SetKeypoints, "set_keypoints", id=1, keypoints=points, mask=mask
                ).success
            start = time.perf_counter()
            for number in range(1, WARM_UP + arguments.frames + 1):
                header = robot.header()
                for publisher, message in (
                    extras | {robot.camera: images[lap[number % len(lap)]]}
                ).items():
                    message.header = header
                    publisher.publish(message)
                if mode == "late" and number % 90 == 0:
                    then = Header(
                        stamp=Time(sec=header.stamp.sec - 30, nanosec=header.stamp.nanosec)
                    )
                    mask = to_image(masks[lap[(number - 30) % len(lap)]], then)
                    adder.call_async(AddObjects.Request(mask=mask, ids=[1]))
                robot.spin_until(lambda: False, start + number / 30 - time.perf_counter())
            node.send_signal(signal.SIGINT)
            node.wait()
        total, from_callback, step, placed = np.array(json.loads(times.read_text())[WARM_UP:]).T
    robot.close()
    print(f"{size[0]}x{size[1]} {mode}: {len(total)} frames, {placed.sum():.0f} with a position")
    for name, values in {
        "Tracker.step": step,
        "received to published": total,
        "added": total - step,
        "added, without rclpy's deserialising": from_callback - step,
    }.items():
        print(
            f"  {name}: median and p99",
            np.percentile(values, [50, 99]).round(2),
            f"mean {values.mean():.2f} ms",
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("davis", type=Path)
    parser.add_argument("--video", default="cows")
    parser.add_argument("--frames", type=int, default=900)
    parser.add_argument("--modes", nargs="+", default=["raw", "depth", "jpeg", "late", "keypoints"])
    arguments = parser.parse_args()
    for mode in arguments.modes:
        for size in (640, 480), (1920, 1080):
            measure(arguments, size, mode)


if __name__ == "__main__":
    main()

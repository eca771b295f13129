"""Publish a DAVIS video at 30 Hz, back and forth, to a node started by `ros2 launch`.

Run as `PYTHONPATH=test python -m benchmarks.node DAVIS`.
"""

import argparse
import math
import tempfile
import time
from pathlib import Path

import numpy as np
import psutil
from benchmarks.footage import back_and_forth, read_video
from bmvos_ros.msg import TrackedObjectArray
from ros_harness import Robot, running, to_image
from sensor_msgs.msg import Image
from std_msgs.msg import Header

RATE_HZ = 30


def play(robot, node, pictures, centres, count, encode=to_image):
    images = [encode(picture, Header()) for picture in pictures]
    lap = back_and_forth(len(images))
    sent, latencies, errors, memory = {}, [], [], {}

    def on_answer(answer):
        if answer.header.stamp.sec in sent:
            index, sent_at = sent[answer.header.stamp.sec]
            latencies.append(time.perf_counter() - sent_at)
            point = answer.objects[0].centroid
            errors.append(math.dist((point.y, point.x), centres[index]))

    robot.node.create_subscription(TrackedObjectArray, "bmvos/objects", on_answer, 100)
    robot.spin_until(lambda: False, 1)
    start, cpu = time.perf_counter(), sum(node.cpu_times()[:2])
    for number in range(1, count + 1):
        index = lap[number % len(lap)]
        images[index].header = header = robot.header()
        sent[header.stamp.sec] = index, time.perf_counter()
        robot.camera.publish(images[index])
        if number in (200, count // 2, count):
            memory[number] = node.memory_info().rss // 10**6
        robot.spin_until(lambda: False, start + number / RATE_HZ - time.perf_counter())
    elapsed = time.perf_counter() - start
    robot.spin_until(lambda: False, 0.5)
    print(f"answered {len(latencies)} of {count} frames, sent at {count / elapsed:.1f} Hz")
    print(f"median centroid error {np.median(errors):.2f} px")
    print(
        "sent to answered, median and p99:", np.round(1000 * np.percentile(latencies, [50, 99]), 1)
    )
    print(f"node: {(sum(node.cpu_times()[:2]) - cpu) / elapsed:.2f} cores; MB by frame {memory}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("davis", type=Path)
    parser.add_argument("--video", default="cows")
    parser.add_argument("--frames", type=int, default=2000)
    parser.add_argument("--size", type=int, nargs=2, default=(854, 480), metavar=("W", "H"))
    parser.add_argument("--watch", nargs="*", default=[], help="Image topics to read, as overlay")
    arguments = parser.parse_args()
    pictures, masks = read_video(arguments.davis, arguments.video, arguments.size)
    command = ["ros2", "launch", "bmvos_ros", "tracker.launch.py", "image:=/camera/image_raw"]
    robot, launched = Robot(), time.perf_counter()
    with tempfile.TemporaryDirectory() as logs, running(command, Path(logs, "log")) as launch:
        robot.plug_in(topic="/camera/image_raw")
        robot.show(pictures[0])
        assert robot.add(masks[0]).success
        robot.show(pictures[0])
        print(f"launch to first mask {time.perf_counter() - launched:.1f} s")
        for topic in arguments.watch:
            robot.node.create_subscription(Image, f"bmvos/{topic}", lambda _: None, 1)
        (node,) = psutil.Process(launch.pid).children()
        play(robot, node, pictures, [np.argwhere(m).mean(0) for m in masks], arguments.frames)
    robot.close()


if __name__ == "__main__":
    main()

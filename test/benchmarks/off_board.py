"""The tracker and a robot in two network namespaces, joined by a veth pair.

Run as `PYTHONPATH=test unshare -rn python -m benchmarks.off_board DAVIS`. `unshare` makes the
robot's namespace, so no traffic leaves the two.
"""

import argparse
import math
import os
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np
import psutil
from benchmarks.footage import read_video
from bmvos_ros.msg import TrackedObjectArray
from ros_harness import Robot, running, to_jpeg
from sensor_msgs.msg import CompressedImage
from std_msgs.msg import Header

from bmvos_ros.benchmark.clips import back_and_forth

# Each side waits for the link, since DDS only uses interfaces that are already running.
HOST = """
until ip link show host0; do sleep 0.1; done
ip link set lo up && ip address add 10.99.0.2/24 dev host0 && ip link set host0 up
sleep 2
exec ros2 launch bmvos_ros tracker.launch.py image:=/camera/image_raw/compressed
"""


RATE_HZ = 30


def play(robot, node, pictures, centres, count):
    images = [to_jpeg(picture, Header()) for picture in pictures]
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
    parser.add_argument("--frames", type=int, default=900)
    parser.add_argument("--rate", help="limit the robot's uplink, as 50mbit")
    arguments = parser.parse_args()
    if any(s.isup for s in psutil.net_if_stats().values()):
        raise SystemExit("run this inside `unshare -rn`")
    pictures, masks = read_video(arguments.davis, "cows", (854, 480))
    os.environ["ROS_AUTOMATIC_DISCOVERY_RANGE"] = "SUBNET"
    with (
        tempfile.TemporaryDirectory() as logs,
        running(["unshare", "-n", "sh", "-c", HOST], Path(logs, "log")) as launch,
    ):
        while os.readlink(f"/proc/{launch.pid}/ns/net") == os.readlink("/proc/self/ns/net"):
            time.sleep(0.01)
        commands = [
            f"ip link add robot0 type veth peer name host0 netns {launch.pid}",
            "ip link set lo up",
            "ip address add 10.99.0.1/24 dev robot0",
            "ip link set robot0 up",
        ]
        if arguments.rate:
            commands.append(
                f"tc qdisc add dev robot0 root tbf rate {arguments.rate} burst 32k latency 200ms"
            )
        for command in commands:
            subprocess.run(command.split(), check=True)
        time.sleep(2)
        robot = Robot()
        robot.plug_in(kind=CompressedImage, topic="/camera/image_raw/compressed")
        robot.show(pictures[0], encode=to_jpeg)
        assert robot.add(masks[0]).success
        (node,) = psutil.Process(launch.pid).children()
        before = psutil.net_io_counters(pernic=True)["robot0"].bytes_sent
        play(
            robot,
            node,
            pictures,
            [np.argwhere(m).mean(0) for m in masks],
            arguments.frames,
        )
        sent = psutil.net_io_counters(pernic=True)["robot0"].bytes_sent - before
        print(f"{sent / arguments.frames / 1000:.0f} kB a frame over the link")
    robot.close()


if __name__ == "__main__":
    main()

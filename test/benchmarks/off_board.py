"""The tracker and a robot in two network namespaces, joined by a veth pair.

Run as `PYTHONPATH=test unshare -rn python -m benchmarks.off_board DAVIS`. `unshare` makes the
robot's namespace, so no traffic leaves the two.
"""

import argparse
import os
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np
import psutil
from benchmarks.footage import read_video
from benchmarks.node import play
from ros_harness import Robot, running, to_jpeg
from sensor_msgs.msg import CompressedImage

# Each side waits for the link, since DDS only uses interfaces that are already running.
HOST = """
until ip link show host0; do sleep 0.1; done
ip link set lo up && ip address add 10.99.0.2/24 dev host0 && ip link set host0 up
sleep 2
exec ros2 launch bmvos_ros tracker.launch.py image:=/camera/image_raw/compressed
"""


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
            to_jpeg,
        )
        sent = psutil.net_io_counters(pernic=True)["robot0"].bytes_sent - before
        print(f"{sent / arguments.frames / 1000:.0f} kB a frame over the link")
    robot.close()


if __name__ == "__main__":
    main()

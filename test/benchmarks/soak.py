"""Ten rough minutes for a node started by `ros2 launch`, with every answer checked.

Run as `PYTHONPATH=test python -m benchmarks.soak`.
"""

import argparse
import math
import signal
import tempfile
import time
from collections import Counter
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
import psutil
from bmvos_ros.msg import TrackedObjectArray
from bmvos_ros.srv import AddObjects, RemoveObjects
from rclpy.qos import QoSProfile, ReliabilityPolicy
from ros_harness import Robot, calibration, running, to_image
from sensor_msgs.msg import CameraInfo, Image
from std_msgs.msg import Header
from visualization_msgs.msg import MarkerArray

from bmvos_ros.media.demo_scene import FRAMES, DemoScene
from bmvos_ros.ros.conversion import make_message
from bmvos_ros.stream.history import SECOND, stamp_of
from bmvos_ros.stream.messages import Messages

RATE_HZ, SIZE = 30, (640, 480)
MESSAGES = Messages(make_message)


class Sent(NamedTuple):
    number: int
    at_s: float
    labels: np.ndarray | None  # None if nothing could be seen.
    metres: float | None


class Soak:
    """Each frame's depth is unique, so a position shows which frame it was made from."""

    def __init__(self):
        self.scene = [
            (
                to_image(cv2.resize(frame, SIZE), Header()),
                cv2.resize(labels, SIZE, interpolation=cv2.INTER_NEAREST_EXACT),
            )
            for frame, labels in map(DemoScene().render, range(FRAMES))
        ]
        self.robot, self.camera = Robot(), None
        self.sent, self.counts, self.errors_px, self.ages_s = {}, Counter(), [], []
        self.offset, self.last_answered, self.ball = 1_000_000 * SECOND, 0, None
        self.adder = self.robot.node.create_client(AddObjects, "bmvos/add_objects")
        self.remover = self.robot.node.create_client(RemoveObjects, "bmvos/remove_objects")
        self.robot.node.create_subscription(TrackedObjectArray, "bmvos/objects", self.check, 100)
        self.robot.node.create_subscription(MarkerArray, "bmvos/markers", lambda _: None, 1)

    def start_camera(self, reliability):
        self.camera, qos = Robot(), QoSProfile(depth=5, reliability=reliability)
        self.image, self.depth, self.info = (
            self.camera.node.create_publisher(kind, topic, qos)
            for kind, topic in ((Image, "image"), (Image, "depth"), (CameraInfo, "camera_info"))
        )

    def header(self, number):
        return MESSAGES.header(self.offset + number * SECOND // RATE_HZ, "optical")

    def tick(self, number):
        self.robot.answers.clear()
        if number % 1800 == 900:
            self.camera.close()
            self.camera = None
        if self.camera is None and number % 1800 not in range(900, 960):
            self.counts["camera starts"] += 1
            reliable = self.counts["camera starts"] % 4
            self.start_camera(
                ReliabilityPolicy.RELIABLE if reliable else ReliabilityPolicy.BEST_EFFORT
            )
        if number % 1400 == 0:
            self.offset += (3600 if number % 2800 else -7200) * SECOND
            self.counts["time jumps"] += 1
        if self.camera:
            self.send(number)
        if number % 170 == 100:
            self.add(number - 20, 2, f"ball_{number}")
        if number % 170 == 0 and self.ball:
            self.remover.call_async(RemoveObjects.Request(names=[self.ball]))
            self.ball = None

    def send(self, number):
        (image, labels), header = self.scene[number % FRAMES], self.header(number)
        if number % 97 == 0:
            image, labels = Image(width=640, height=480, encoding="rgb8", step=number % 2000), None
            self.counts["corrupt frames"] += 1
        elif number % 1100 > 1070:
            image, labels = to_image(np.zeros((*SIZE[::-1], 3), np.uint8), header), None
        millimetres = None if number % 1300 > 1240 else 1000 + number
        image.header = header
        self.sent[stamp_of(image)] = Sent(
            number, time.monotonic(), labels, millimetres and millimetres / 1000
        )
        self.info.publish(calibration(header, *SIZE))
        if millimetres:
            self.depth.publish(to_image(np.full(SIZE[::-1], millimetres, np.uint16), header))
        self.image.publish(image)
        self.counts["frames"] += 1

    def add(self, number, label, name):
        def done(reply):
            self.counts["masks accepted" if reply.result().success else "masks refused"] += 1
            if reply.result().success and label == 2:
                self.ball = name

        mask = to_image(np.uint8(self.scene[number % FRAMES][1] == label), self.header(number))
        request = AddObjects.Request(mask=mask, names=[name])
        if label == 1:
            request.image = self.scene[number % FRAMES][0]
        self.adder.call_async(request).add_done_callback(done)

    def check(self, answer):
        sent = self.sent[stamp_of(answer)]
        self.counts["answers"] += 1
        self.counts["FAULT: out of order"] += sent.number <= self.last_answered
        self.last_answered = sent.number
        self.ages_s.append(time.monotonic() - sent.at_s)
        for item in answer.objects:
            if item.state == item.LOST:
                self.counts["FAULT: lost, with a position"] += (
                    item.position_valid or not math.isnan(item.centroid.x)
                )
                continue
            if sent.labels is None:
                self.counts["FAULT: seen in the dark"] += 1
                continue
            moments = cv2.moments(
                np.uint8(sent.labels[::4, ::4] == (1 if item.name == "mug" else 2))
            )
            truth = 4 * np.array([moments["m10"], moments["m01"]]) / moments["m00"]
            self.errors_px.append(math.dist(truth, (item.centroid.x, item.centroid.y)))
            if item.position_valid:
                self.counts["positions"] += 1
                self.counts["FAULT: another frame's depth"] += item.position.z != sent.metres


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=10)
    count = round(parser.parse_args().minutes * 60 * RATE_HZ)
    soak, memory = Soak(), {}
    command = ["ros2", "launch", "bmvos_ros", "tracker.launch.py"]
    with (
        tempfile.TemporaryDirectory() as folder,
        running(command, log := Path(folder, "log")) as launch,
    ):
        assert soak.adder.wait_for_service(90)
        (node,) = psutil.Process(launch.pid).children()
        soak.add(0, 1, "mug")
        assert soak.robot.spin_until(lambda: soak.counts["masks accepted"])
        start = time.monotonic()
        for number in range(1, count + 1):
            soak.tick(number)
            if number == 200 or number % 1800 == 0:
                memory[number] = node.memory_info().rss // 10**6
            soak.robot.executor.spin_once(0)
            soak.robot.spin_until(lambda: False, start + number / RATE_HZ - time.monotonic())
        print(f"{count / (time.monotonic() - start):.1f} Hz;", dict(soak.counts))
        print("node MB by frame", memory)
        print(
            "centroid error, px: median, p99, most",
            np.percentile(soak.errors_px, [50, 99, 100]).round(1),
        )
        print(
            "sent to answered, s: median, p99, most",
            np.percentile(soak.ages_s, [50, 99, 100]).round(3),
        )
        print(
            "object topics left",
            sum(name.endswith("/mask") for name, _ in soak.robot.node.get_topic_names_and_types()),
        )
        launch.send_signal(signal.SIGINT)
        launch.wait(30)
        print(
            "clean exit",
            "finished cleanly" in log.read_text(),
            "| errors logged",
            log.read_text().count("[ERROR]"),
        )


if __name__ == "__main__":
    main()

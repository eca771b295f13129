"""A camera and a client that talk to a real tracker process over DDS, on loopback."""

import contextlib
import math
import os
import signal
import subprocess
import sys
import time
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import rclpy
from ament_index_python import get_package_prefix
from bmvos_ros.msg import TrackedObjectArray
from bmvos_ros.srv import AddObjects
from builtin_interfaces.msg import Time
from diagnostic_msgs.msg import DiagnosticArray
from rclpy.executors import SingleThreadedExecutor
from sensor_msgs.msg import CameraInfo, Image
from std_msgs.msg import Header

from bmvos_ros.ros.conversion import make_message
from bmvos_ros.ros.outputs import latched
from bmvos_ros.stream.messages import Messages
from bmvos_ros.stream.topics import below

os.environ["ROS_AUTOMATIC_DISCOVERY_RANGE"] = "LOCALHOST"
os.environ["ROS_PYTHON_CHECK_FIELDS"] = "1"  # For the nodes that we start, as Humble always does.
os.environ["ROS_DOMAIN_ID"] = str(20 + os.getpid() % 80)
if os.environ.get("ROS_DISTRO") == "humble":
    os.environ["ROS_LOCALHOST_ONLY"] = "1"

PATIENCE_S = 90
LATCHED = latched(10)
to_image, to_jpeg = Messages(make_message).image, Messages(make_message).jpeg


def executable(name):
    return str(Path(get_package_prefix("bmvos_ros"), "lib/bmvos_ros", name))


def parameters(*settings):
    return [word for setting in settings for word in ("-p", setting)]


def assert_on(item, mask):
    assert item.state == item.TRACKING
    assert math.dist((item.centroid.y, item.centroid.x), np.argwhere(mask).mean(0)) < 4


def patched_tracker(code):
    """The command of a tracker whose process runs `code` first."""
    return [sys.executable, "-c", f"{code}\nfrom bmvos_ros.ros.tracker import main\nmain()"]


def calibration(header, width, height, focal=400.0):
    k = [focal, 0.0, (width - 1) / 2, 0.0, focal, (height - 1) / 2, 0.0, 0.0, 1.0]
    return CameraInfo(header=header, width=width, height=height, k=k)


@contextlib.contextmanager
def running(command, log):
    with log.open("w") as output:
        process = subprocess.Popen(command, stdout=output, stderr=output, start_new_session=True)
    try:
        yield process
    finally:
        with contextlib.suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()


class Robot:
    def __init__(self, namespace="", tracker="bmvos"):
        self.tracker = tracker
        self._context = rclpy.Context()
        self._context.init(args=[])
        self.node = rclpy.create_node("robot", namespace=namespace, context=self._context)
        self.executor = SingleThreadedExecutor(context=self._context)
        self.executor.add_node(self.node)
        self.answers = self.listen(TrackedObjectArray, "objects")
        self.camera, self._frames, self._clients = None, 0, {}

    def close(self):
        self.node.destroy_node()
        self._context.shutdown()

    def plug_in(self, qos=10, kind=Image, topic="image"):
        if self.camera:
            self.node.destroy_publisher(self.camera)
        self.camera = self.node.create_publisher(kind, topic, qos)

    def listen(self, kind, topic, qos=100):
        received = []
        self.node.create_subscription(kind, below(self.tracker, topic), received.append, qos)
        return received

    def header(self):
        self._frames += 1
        return Header(stamp=Time(sec=self._frames, nanosec=7), frame_id="camera_optical")

    def spin_until(self, done, timeout_s=PATIENCE_S):
        deadline = time.monotonic() + timeout_s
        while not done() and (left := deadline - time.monotonic()) > 0:
            self.executor.spin_once(min(left, 0.05))
        return bool(done())

    def show(self, picture, until=lambda: True, encode=to_image):
        """Publish a picture until it is answered and `until` holds; return the answer."""
        deadline, sent = time.monotonic() + PATIENCE_S, []

        def answered():
            return self.answers and self.answers[-1].header in sent and until()

        while time.monotonic() < deadline:
            sent.append(self.header())
            self.camera.publish(encode(picture, sent[-1]))
            if self.spin_until(answered, 1):
                return self.answers[-1]
        raise TimeoutError("the node did not answer")

    def diagnose(self, until=lambda status: True):
        """The next diagnostics status that `until` accepts; `values` becomes a dict."""
        name = f"{self.node.get_namespace()}/{self.tracker}: tracker".lstrip("/")
        accepted = []

        def receive(array):
            for item in array.status:
                values = {pair.key: pair.value for pair in item.values}
                status = SimpleNamespace(level=item.level, message=item.message, values=values)
                if item.name == name and until(status):
                    accepted.append(status)

        reader = self.node.create_subscription(DiagnosticArray, "/diagnostics", receive, 10)
        assert self.spin_until(lambda: accepted)
        self.node.destroy_subscription(reader)
        return accepted[0]

    def call(self, service, name, /, **fields):
        if name not in self._clients:
            self._clients[name] = self.node.create_client(service, f"{self.tracker}/{name}")
        assert self._clients[name].wait_for_service(PATIENCE_S)
        reply = self._clients[name].call_async(service.Request(**fields))
        assert self.spin_until(reply.done)
        return reply.result()

    def add(self, mask, stamp=None, **fields):
        message = to_image(mask, Header(stamp=stamp or Time()))
        return self.call(AddObjects, "add_objects", mask=message, **fields)

"""A camera and a client that talk to a real tracker process over DDS, on loopback."""

import contextlib
import os
import signal
import subprocess
import time
from pathlib import Path

import rclpy
from ament_index_python import get_package_prefix
from bmvos_ros.msg import TrackedObjectArray
from bmvos_ros.srv import AddObjects
from builtin_interfaces.msg import Time
from rclpy.executors import SingleThreadedExecutor
from sensor_msgs.msg import Image
from std_msgs.msg import Header

from bmvos_ros.ros.conversion import to_image

os.environ["ROS_AUTOMATIC_DISCOVERY_RANGE"] = "LOCALHOST"
os.environ["ROS_DOMAIN_ID"] = str(20 + os.getpid() % 80)
if os.environ.get("ROS_DISTRO") == "humble":
    os.environ["ROS_LOCALHOST_ONLY"] = "1"

PATIENCE_S = 90


def executable(name):
    return str(Path(get_package_prefix("bmvos_ros"), "lib/bmvos_ros", name))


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
    def __init__(self, namespace=""):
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

    def listen(self, kind, topic):
        received = []
        self.node.create_subscription(kind, f"bmvos/{topic}", received.append, 100)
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

    def call(self, service, name, **fields):
        if name not in self._clients:
            self._clients[name] = self.node.create_client(service, f"bmvos/{name}")
        assert self._clients[name].wait_for_service(PATIENCE_S)
        reply = self._clients[name].call_async(service.Request(**fields))
        assert self.spin_until(reply.done)
        return reply.result()

    def add(self, mask, stamp=None, **fields):
        message = to_image(mask, Header(stamp=stamp or Time()))
        return self.call(AddObjects, "add_objects", mask=message, **fields)

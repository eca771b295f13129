"""Timing the node for `bmvos benchmark`, as a camera at 30 Hz that reads `~/objects`."""

import contextlib
import os
import shutil
import signal
import subprocess
import time
import uuid
from collections.abc import Callable, Iterator
from itertools import cycle, islice
from pathlib import Path
from typing import Any

import numpy as np
import rclpy
from ament_index_python import get_package_prefix
from rclpy.node import Node
from sensor_msgs.msg import Image

from bmvos_ros.benchmark.cases import Measurement
from bmvos_ros.benchmark.clips import Clip, back_and_forth
from bmvos_ros.benchmark.contenders import Setup
from bmvos_ros.benchmark.memory import peak_mb
from bmvos_ros.errors import InputError
from bmvos_ros.media.footage import DEFAULT_RATE_HZ
from bmvos_ros.media.pictures import write_labels
from bmvos_ros.msg import TrackedObjectArray
from bmvos_ros.ros.conversion import make_message
from bmvos_ros.ros.process import ros_context
from bmvos_ros.srv import AddObjects, RemoveObjects
from bmvos_ros.stream.history import stamp_of
from bmvos_ros.stream.messages import Messages
from bmvos_ros.stream.topics import NODE_NAME

_MESSAGES = Messages(make_message)
_PATIENCE_S, _IDLE_S, _EXIT_S, _LAPS, _CHANGES = 120, 2, 10, 2, 3
# Away from a robot's own nodes, which must not see these objects.
_ISOLATION = {
    "ROS_DOMAIN_ID": "101",
    "ROS_AUTOMATIC_DISCOVERY_RANGE": "LOCALHOST",
    "ROS_STATIC_PEERS": "",
    **({"ROS_LOCALHOST_ONLY": "1"} if os.environ.get("ROS_DISTRO") == "humble" else {}),
}


def time_node(clip: Clip, setup: Setup) -> Measurement:
    """A frame's time is from publishing it to receiving its objects."""
    os.environ.update(_ISOLATION)
    namespace, measured = f"/benchmark_{uuid.uuid4().hex}", Measurement()
    with ros_context(), contextlib.closing(_Camera(namespace, clip)) as camera:
        write_labels(mask := setup.scratch / "first-mask.png", clip.first_labels())
        began = time.monotonic()
        with _launched(namespace, mask, setup) as launch:
            camera.wait_for_first_mask()
            measured.start_up_s = time.monotonic() - began
            pid = _tracker_pid(launch.pid)
            used, began = _cpu_s(pid), time.monotonic()
            sent = camera.play(_LAPS * camera.lap)
            busy = (_cpu_s(pid) - used) / (time.monotonic() - began)
            measured.seconds = camera.delays(sent)
            changing = camera.delays(camera.play_with_changes())
            camera.spin(1)  # For frames that DDS is still resending.
            used = _cpu_s(pid)
            camera.spin(_IDLE_S)
            measured.notes = {
                "answered, %": 100 * len(measured.seconds) / len(sent),
                "cores": busy,
                "idle, % of a core": 100 * (_cpu_s(pid) - used) / _IDLE_S,
                "latest while adding and removing, ms": 1000 * max(changing, default=float("inf")),
            }
            measured.notes["objects at most"] = camera.most_objects
            measured.peak_mb = peak_mb(pid)
    if not measured.seconds:
        raise InputError("the node answered no frame at 30 Hz")
    return measured


class _Camera:
    def __init__(self, namespace: str, clip: Clip) -> None:
        self._node = node = Node("camera", namespace=namespace)
        images = [_MESSAGES.image(frame, _MESSAGES.header(0)) for frame in clip.frames()]
        order, self._patch = back_and_forth(len(images)), np.zeros(clip.case.size[::-1], np.uint8)
        side = len(self._patch) // 4
        self._patch[side // 4 :, side // 4 :][:side, :side] = 1
        self.lap, self._first = len(order), images[0]
        self._images = cycle([images[index] for index in order])
        self._publisher = node.create_publisher(Image, "image", 10)
        self._add = node.create_client(AddObjects, f"{NODE_NAME}/add_objects")
        self._remove = node.create_client(RemoveObjects, f"{NODE_NAME}/remove_objects")
        self._answers: dict[int, int] = {}  # When each came, by stamp.
        self.most_objects = 0
        node.create_subscription(TrackedObjectArray, f"{NODE_NAME}/objects", self._note, 100)

    def wait_for_first_mask(self) -> None:
        deadline = time.monotonic() + _PATIENCE_S
        while not self._answers:
            if time.monotonic() > deadline:
                raise InputError("the node did not answer")
            self._publish(self._first)
            self.spin(0.1, lambda: bool(self._answers))

    def play(self, count: int) -> list[int]:
        """Return the frames' stamps."""
        stamps = []
        for image in islice(self._images, count):
            due = time.monotonic() + 1 / DEFAULT_RATE_HZ
            stamps.append(self._publish(image))
            self.spin(due - time.monotonic())
        return stamps

    def play_with_changes(self) -> list[int]:
        """On each lap's first frame, a corner becomes a second object; half way round, it goes."""
        stamps = []
        for _ in range(_CHANGES):
            stamps += self.play(1)
            mask = _MESSAGES.image(self._patch, _MESSAGES.header(stamps[-1]))
            self._add.call_async(AddObjects.Request(mask=mask, names=["second"]))
            stamps += self.play(self.lap // 2)
            self._remove.call_async(RemoveObjects.Request(names=["second"]))
            stamps += self.play(self.lap - 1 - self.lap // 2)
        return stamps

    def delays(self, stamps: list[int]) -> list[float]:
        self.spin(1, lambda: stamps[-1] in self._answers)
        return [(self._answers[at] - at) / 1e9 for at in stamps if at in self._answers]

    def spin(self, seconds: float, until: Callable[[], bool] = lambda: False) -> None:
        deadline = time.monotonic() + seconds
        while not until() and (left := deadline - time.monotonic()) > 0:
            rclpy.spin_once(self._node, timeout_sec=left)

    def close(self) -> None:
        self._node.destroy_node()

    def _publish(self, image: Any) -> int:
        image.header = _MESSAGES.header(stamp := time.monotonic_ns())
        self._publisher.publish(image)
        return stamp

    def _note(self, answer: Any) -> None:
        self._answers[stamp_of(answer)] = time.monotonic_ns()
        self.most_objects = max(self.most_objects, len(answer.objects))


@contextlib.contextmanager
def _launched(namespace: str, mask: Path, setup: Setup) -> Iterator["subprocess.Popen[bytes]"]:
    settings = [f"device:={setup.device}", f"threads:={setup.threads}", f"mask:={mask}"]
    if shutil.which("ros2"):
        command = ["ros2", "launch", "bmvos_ros", "tracker.launch.py", f"namespace:={namespace}"]
        command += settings
    else:
        command = [f"{get_package_prefix('bmvos_ros')}/lib/bmvos_ros/tracker", "--ros-args"]
        command += ["-r", f"__ns:={namespace}", *(word for s in settings for word in ("-p", s))]
    quiet: dict[str, Any] = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(command, start_new_session=True, **quiet) as process:
        try:
            yield process
            os.killpg(process.pid, signal.SIGINT)  # Killed, DDS leaves its files in /dev/shm.
            with contextlib.suppress(subprocess.TimeoutExpired):
                process.wait(_EXIT_S)
        finally:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)


def _tracker_pid(pid: int) -> int:
    """The launcher's child, if there is a launcher."""
    children = [
        c for task in Path(f"/proc/{pid}/task").glob("*/children") for c in task.read_text().split()
    ]
    return int(children[0]) if children else pid


def _cpu_s(pid: int) -> float:
    ticks = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:13]
    return sum(map(int, ticks)) / os.sysconf("SC_CLK_TCK")

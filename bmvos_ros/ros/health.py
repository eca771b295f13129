"""What the node says about itself, in its log and on /diagnostics."""

import time
from collections import deque

import numpy as np
from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue
from rclpy.node import Node

from bmvos_ros.stream.follower import Tracked
from bmvos_ros.stream.history import SECOND
from bmvos_ros.stream.troubles import Troubles
from bmvos_ros.tracking import State

_REPEAT_S = 5.0
_TIMED_FRAMES = 300


class Health:
    """The worker updates the counts, and the executor publishes them."""

    def __init__(self, node: Node, camera: str, timeout_s: float) -> None:
        self._node, self._camera, log = node, camera, node.get_logger()
        # rclpy ties a severity to each line that logs.
        self.warnings = Troubles(lambda message: log.warning(message), _REPEAT_S)
        self.errors = Troubles(lambda message: log.error(message), _REPEAT_S)
        self._lasting_warnings: list[str] = []
        self._timeout_s = timeout_s
        self.engine = ""
        self.received = self.published = self.dropped = self.unusable = self.failed = 0
        self.objects = self._lost = 0
        self.last_frame_s: float | None = None  # None while inactive.
        self._timings: deque[tuple[float, float, float]] = deque(maxlen=_TIMED_FRAMES)
        self._before = time.monotonic(), 0, 0
        self._publisher = node.create_publisher(DiagnosticArray, "/diagnostics", 10)

    def warn_lastingly(self, message: str) -> None:
        if message not in self._lasting_warnings:
            self._lasting_warnings.append(message)
            self._node.get_logger().warning(message)

    def count_output(self, tracked: Tracked) -> None:
        self.published += 1
        self._lost = sum(item.state is State.LOST for item in tracked.result.objects)
        latency_s = (time.monotonic_ns() - tracked.frame.received) / SECOND
        age_s = (self._node.get_clock().now().nanoseconds - tracked.frame.stamp) / SECOND
        self._timings.append((latency_s, tracked.step_s, age_s))

    def publish(self) -> None:
        level, message = self._verdict()
        status = DiagnosticStatus(
            level=level,
            name=f"{self._node.get_fully_qualified_name().lstrip('/')}: tracker",
            message=message,
            hardware_id=self._camera,
            values=[KeyValue(key=key, value=str(value)) for key, value in self._figures().items()],
        )
        array = DiagnosticArray(status=[status])
        array.header.stamp = self._node.get_clock().now().to_msg()
        self._publisher.publish(array)

    def _verdict(self) -> tuple[bytes, str]:
        errors = [trouble.message for trouble in self.errors.current()]
        warnings = [trouble.message for trouble in self.warnings.current()] + self._lasting_warnings
        if self.last_frame_s is None:
            warnings.insert(0, "not active")
        elif (silence_s := time.monotonic() - self.last_frame_s) > self._timeout_s:
            errors.insert(0, f"stale camera: no frame on {self._camera} for {silence_s:.0f} s")
        level = DiagnosticStatus.WARN if warnings else DiagnosticStatus.OK
        return DiagnosticStatus.ERROR if errors else level, "; ".join(errors + warnings) or "OK"

    def _figures(self) -> dict[str, object]:
        then_s, received, published = self._before
        self._before = now_s, _, _ = time.monotonic(), self.received, self.published
        figures: dict[str, object] = {
            "engine": self.engine,
            "objects": self.objects,
            "lost_objects": min(self._lost, self.objects),
            "input_hz": round((self.received - received) / (now_s - then_s), 1),
            "output_hz": round((self.published - published) / (now_s - then_s), 1),
            "frames_received": self.received,
            "frames_dropped": self.dropped,
            "frames_unusable": self.unusable,
            "errors": self.failed,
        }
        if timings := list(self._timings):
            latency_ms, step_ms, age_ms = 1000 * np.array(timings).T
            median, worst = np.percentile(latency_ms, [50, 99]).round(1)
            figures |= {"latency_ms": median, "latency_p99_ms": worst}
            figures["step_ms"] = np.median(step_ms).round(1)
            figures["age_ms"] = age_ms[-1].round(1)
        return figures

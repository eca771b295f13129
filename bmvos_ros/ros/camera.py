"""The camera subscription, which takes on its publisher's reliability.

A best-effort subscriber loses most large frames of a reliable camera, and a reliable one hears
nothing from a best-effort camera, so no fixed choice works.
"""

import time
from collections.abc import Callable

from rclpy.clock import Clock, ClockType
from rclpy.node import Node
from rclpy.qos import QoSProfile, ReliabilityPolicy
from sensor_msgs.msg import CompressedImage, Image

from bmvos_ros.errors import InputError
from bmvos_ros.ros.conversion import Frame

_POLL_S = 0.25
_PATIENCE_S = 3.0
_REMINDER_S = 30.0


class Camera:
    def __init__(self, node: Node, transport: str, on_frame: Callable[[Frame], None]) -> None:
        if transport not in ("raw", "compressed"):
            raise InputError(f"image_transport must be raw or compressed, not {transport!r}")
        self.topic: str = node.resolve_topic_name("image")
        if transport == "compressed" and not self.topic.endswith("/compressed"):
            self.topic += "/compressed"
        self._type = CompressedImage if self.topic.endswith("/compressed") else Image
        self._node, self._on_frame = node, on_frame
        self._warn_at = time.monotonic() + _PATIENCE_S
        self._subscribe(ReliabilityPolicy.BEST_EFFORT)
        # A steady clock keeps ticking under simulated time with no /clock.
        node.create_timer(_POLL_S, self._follow, clock=Clock(clock_type=ClockType.STEADY_TIME))

    def _subscribe(self, reliability: ReliabilityPolicy) -> None:
        self._reliability = reliability
        self._subscription = self._node.create_subscription(
            self._type, self.topic, self._on_frame, QoSProfile(depth=1, reliability=reliability)
        )

    def _follow(self) -> None:
        wanted = f"sensor_msgs/msg/{self._type.__name__}"
        publishers = self._node.get_publishers_info_by_topic(self.topic)
        offered = {p.qos_profile.reliability for p in publishers if p.topic_type == wanted}
        if not offered:
            if time.monotonic() > self._warn_at:
                found = ", ".join(sorted({p.topic_type for p in publishers})) or "no publisher"
                self._node.get_logger().warning(f"no {wanted} on {self.topic}; found {found}")
                self._warn_at = time.monotonic() + _REMINDER_S
            return
        self._warn_at = time.monotonic() + _PATIENCE_S
        reliability = offered.pop() if len(offered) == 1 else ReliabilityPolicy.BEST_EFFORT
        if reliability != self._reliability:
            self._node.destroy_subscription(self._subscription)
            self._subscribe(reliability)

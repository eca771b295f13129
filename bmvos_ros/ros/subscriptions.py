"""Subscriptions that take on their publishers' quality of service.

A best-effort subscriber loses most large frames of a reliable camera, and a reliable one hears
nothing from a best-effort camera, so no fixed choice works.
"""

import time
from collections.abc import Callable
from typing import Any

from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from rclpy.subscription import SubscriptionEventCallbacks

from bmvos_ros.ros.conversion import message_class
from bmvos_ros.stream.topics import CAMERA_INFO, TF_MESSAGE

_PATIENCE_S = 3.0


class Subscription:
    """Call `follow` a few times a second."""

    def __init__(
        self, node: Node, topic: str, kind: str, depth: int, receive: Callable[[Any], None]
    ) -> None:
        self._node, self._topic, self._kind, self._receive = node, topic, kind, receive
        self._last_offered_s = time.monotonic()
        self._depth, self._found = depth, ""
        self._subscribe(self._qos_for(self._offers()))

    @property
    def trouble(self) -> str:
        if time.monotonic() - self._last_offered_s < _PATIENCE_S:
            return ""
        return f"no {self._kind} on {self._topic}; found {self._found or 'no publisher'}"

    def follow(self) -> None:
        if (qos := self._qos_for(self._offers())) != self._qos:
            self.close()
            self._subscribe(qos)

    def close(self) -> None:
        self._node.destroy_subscription(self._subscription)

    def _offers(self) -> list[QoSProfile]:
        publishers = self._node.get_publishers_info_by_topic(self._topic)
        self._found = ", ".join(sorted({publisher.topic_type for publisher in publishers}))
        offers = [p.qos_profile for p in publishers if p.topic_type == self._kind]
        if offers:
            self._last_offered_s = time.monotonic()
        return offers

    def _qos_for(self, offers: list[QoSProfile]) -> QoSProfile:
        """Reliable while there is no publisher, so that a reliable one's first message arrives."""
        qos = QoSProfile(depth=self._depth)
        if any(offer.reliability != ReliabilityPolicy.RELIABLE for offer in offers):
            qos.reliability = ReliabilityPolicy.BEST_EFFORT
        # A latched calibration still holds, but a latched picture is stale.
        latched = {offer.durability for offer in offers} == {DurabilityPolicy.TRANSIENT_LOCAL}
        if latched and self._kind in (CAMERA_INFO, TF_MESSAGE):
            qos.durability = DurabilityPolicy.TRANSIENT_LOCAL
        return qos

    def _subscribe(self, qos: QoSProfile) -> None:
        silent = SubscriptionEventCallbacks(use_default_callbacks=False)
        self._qos = qos
        self._subscription = self._node.create_subscription(
            message_class(self._kind), self._topic, self._receive, qos, event_callbacks=silent
        )

"""The node's publishers. A message is only made for a topic that someone reads."""

from collections.abc import Iterable

from rclpy.node import Node
from rclpy.publisher import Publisher, PublisherEventCallbacks
from rclpy.qos import DurabilityPolicy, QoSProfile

from bmvos_ros.ros.conversion import is_installed, make_message, message_class
from bmvos_ros.stream import topics
from bmvos_ros.stream.messages import Messages
from bmvos_ros.stream.prompts import Action, Prompt
from bmvos_ros.stream.reports import Report

_SMALL_DEPTH, _IMAGE_DEPTH = 10, 2
_LATCHED_PROMPTS = 8  # For a recorder that starts after the node.


class Outputs:
    def __init__(self, node: Node, frame_prefix: str, settings: str) -> None:
        self._node = node
        self._messages = Messages(make_message, frame_prefix or node.get_fully_qualified_name())
        self._fixed = {name: kind for name, kind in topics.OUTPUTS.items() if is_installed(kind)}
        self._publishers: dict[str, Publisher] = {}
        self._prompts = self._create("prompts", topics.PROMPT, latched(_LATCHED_PROMPTS))
        self._marks = self._create(
            "keypoint_prompts", topics.KEYPOINT_PROMPT, latched(_LATCHED_PROMPTS)
        )
        self._settings = self._create("settings", topics.STRING, latched(1))
        self._settings.publish(make_message(topics.STRING, data=settings))
        self.advertise([])

    def advertise(self, names: Iterable[str]) -> None:
        """Keep per-object topics for exactly these objects."""
        wanted = dict(self._fixed)
        for name in names:
            wanted |= topics.object_outputs(name)
        for output in self._publishers.keys() - wanted.keys():
            self._node.destroy_publisher(self._publishers.pop(output))
        for output in wanted.keys() - self._publishers.keys():
            is_image = wanted[output] in (topics.IMAGE, topics.COMPRESSED_IMAGE)
            depth = _IMAGE_DEPTH if is_image else _SMALL_DEPTH
            self._publishers[output] = self._create(output, wanted[output], QoSProfile(depth=depth))

    def publish_objects(self, report: Report) -> None:
        self._publishers["objects"].publish(self._messages.objects(report))

    def publish_the_rest(self, report: Report) -> None:
        for output, message in self._messages.others(report, self.is_read):
            self._publishers[output].publish(message)

    def publish_prompt(self, prompt: Prompt) -> None:
        if prompt.action is not Action.MARK:
            self._prompts.publish(self._messages.of_prompt(prompt))
        if prompt.marks:
            self._marks.publish(self._messages.of_marks(prompt, prompt.marks))

    def close(self) -> None:
        for publisher in self._prompts, self._marks, self._settings, *self._publishers.values():
            self._node.destroy_publisher(publisher)

    def is_read(self, output: str) -> bool:
        return output in self._publishers and self._publishers[output].get_subscription_count() > 0

    def _create(self, output: str, kind: str, qos: QoSProfile) -> Publisher:
        # With no event handlers the executor never touches a publisher, so the worker may own it.
        silent = PublisherEventCallbacks(use_default_callbacks=False)
        topic = topics.below("~", output)
        return self._node.create_publisher(message_class(kind), topic, qos, event_callbacks=silent)


def latched(depth: int) -> QoSProfile:
    return QoSProfile(depth=depth, durability=DurabilityPolicy.TRANSIENT_LOCAL)

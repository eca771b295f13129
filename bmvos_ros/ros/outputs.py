"""The node's topics. A picture is only made for a topic that someone reads."""

import re
from collections.abc import Iterable
from typing import NamedTuple

import cv2
import numpy as np
from geometry_msgs.msg import PointStamped
from rclpy.node import Node
from rclpy.publisher import Publisher
from sensor_msgs.msg import CompressedImage, Image
from std_msgs.msg import Header

from bmvos_ros.errors import InputError
from bmvos_ros.media.overlay import draw_overlay
from bmvos_ros.msg import TrackedObjectArray
from bmvos_ros.ros.conversion import to_bytes_field, to_image, to_object
from bmvos_ros.tracking import Result, State

_TOPIC_TOKEN = re.compile(r"(?!.*__)[A-Za-z][A-Za-z0-9_]{0,63}")
_RESERVED = (
    *("objects", "labels", "overlay", "markers", "detections"),
    *("add_objects", "remove_objects", "reset"),
)
_SMALL_DEPTH, _IMAGE_DEPTH = 10, 2


def check_object_name(name: str) -> None:
    if not _TOPIC_TOKEN.fullmatch(name):
        raise InputError(
            f"the name {name[:80]!r} cannot be a topic; use a letter, then up to 63 letters, "
            "digits and single underscores"
        )
    if name in _RESERVED:
        raise InputError(f"the name {name!r} clashes with one of the node's own")


class _ObjectTopics(NamedTuple):
    mask: Publisher
    centroid: Publisher


class Outputs:
    def __init__(self, node: Node) -> None:
        self._node = node
        self._objects = node.create_publisher(TrackedObjectArray, "~/objects", _SMALL_DEPTH)
        self._labels = node.create_publisher(Image, "~/labels", _IMAGE_DEPTH)
        self._overlay = node.create_publisher(Image, "~/overlay", _IMAGE_DEPTH)
        self._jpeg = node.create_publisher(CompressedImage, "~/overlay/compressed", _IMAGE_DEPTH)
        self._by_name: dict[str, _ObjectTopics] = {}

    def advertise(self, names: Iterable[str]) -> None:
        """Keep per-object topics for exactly these objects."""
        wanted = set(names)
        for name in self._by_name.keys() - wanted:
            for publisher in self._by_name.pop(name):
                self._node.destroy_publisher(publisher)
        for name in wanted - self._by_name.keys():
            self._by_name[name] = _ObjectTopics(
                self._node.create_publisher(Image, f"~/{name}/mask", _IMAGE_DEPTH),
                self._node.create_publisher(PointStamped, f"~/{name}/centroid", _SMALL_DEPTH),
            )

    def publish(self, header: Header, frame: np.ndarray, result: Result) -> None:
        """Small messages go first, since controllers wait for them."""
        objects = [to_object(item) for item in result.objects]
        height, width = result.labels.shape
        self._objects.publish(
            TrackedObjectArray(
                header=header, image_width=width, image_height=height, objects=objects
            )
        )
        for item, message in zip(result.objects, objects, strict=True):
            if item.state is State.TRACKING:
                # No frame_id, so that no tool takes pixels for metres.
                point = PointStamped(header=Header(stamp=header.stamp), point=message.centroid)
                self._by_name[item.name].centroid.publish(point)
        for item in result.objects:
            if (publisher := self._by_name[item.name].mask).get_subscription_count():
                mask = (result.labels == item.id).view(np.uint8) * np.uint8(255)
                publisher.publish(to_image(mask, header))
        if self._labels.get_subscription_count():
            self._labels.publish(to_image(result.labels, header))
        self._publish_overlay(header, frame, result)

    def _publish_overlay(self, header: Header, frame: np.ndarray, result: Result) -> None:
        raw, compressed = (p.get_subscription_count() for p in (self._overlay, self._jpeg))
        if not (raw or compressed):
            return
        overlay = draw_overlay(frame, result.labels, result.objects)
        if raw:
            self._overlay.publish(to_image(overlay, header))
        if compressed:
            data = to_bytes_field(cv2.imencode(".jpg", cv2.cvtColor(overlay, cv2.COLOR_RGB2BGR))[1])
            self._jpeg.publish(
                CompressedImage(header=header, format="rgb8; jpeg compressed bgr8", data=data)
            )

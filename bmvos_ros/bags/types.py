"""Message classes for bags: Jazzy's, which Humble shares as far as we use them, and our own."""

from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from rosbags.interfaces import Nodetype
from rosbags.typesys import Stores, get_types_from_msg, get_typestore
from rosbags.typesys.store import Typestore

# rosbags knows only the packages of a ROS base installation.
_VISION_MSGS = {
    "Point2D": "float64 x\nfloat64 y",
    "Pose2D": "Point2D position\nfloat64 theta",
    "BoundingBox2D": "Pose2D center\nfloat64 size_x\nfloat64 size_y",
    "ObjectHypothesis": "string class_id\nfloat64 score",
    "ObjectHypothesisWithPose": "ObjectHypothesis hypothesis\n"
    "geometry_msgs/PoseWithCovariance pose",
    "Detection2D": "std_msgs/Header header\nObjectHypothesisWithPose[] results\n"
    "BoundingBox2D bbox\nstring id",
    "Detection2DArray": "std_msgs/Header header\nDetection2D[] detections",
}


@cache
def typestore() -> Typestore:
    store = get_typestore(Stores.ROS2_JAZZY)
    for path in Path(__file__).with_name("msg").glob("*.msg"):
        store.register(get_types_from_msg(path.read_text("utf-8"), f"bmvos_ros/msg/{path.stem}"))
    for name, definition in _VISION_MSGS.items():
        store.register(get_types_from_msg(definition, f"vision_msgs/msg/{name}"))
    return store


def make_message(kind: str, /, **fields: Any) -> Any:
    """Fields that are not given have their defaults, as in rclpy."""
    return typestore().types[kind](**_defaults(kind) | fields)


@cache
def _defaults(kind: str) -> dict[str, Any]:
    defaults = {name: _zero(*field) for name, field in typestore().fielddefs[kind][1]}
    return defaults | {"w": 1.0} if kind == "geometry_msgs/msg/Quaternion" else defaults


def _zero(node: Nodetype, details: Any) -> Any:
    if node == Nodetype.NAME:
        return make_message(details)
    if node == Nodetype.BASE:
        return "" if details[0] == "string" else np.zeros((), details[0]).item()
    (element_node, element), length = details
    if element_node == Nodetype.NAME or element[0] == "string":
        return []
    return np.zeros(length if node == Nodetype.ARRAY else 0, element[0])

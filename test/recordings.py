"""Messages and bags for tests that need no ROS."""

import contextlib

import cv2
import numpy as np
from rosbags import rosbag1, rosbag2
from rosbags.typesys import Stores, get_typestore

from bmvos_ros.bags.reading import Bag
from bmvos_ros.bags.types import make_message, typestore
from bmvos_ros.stream.history import SECOND
from bmvos_ros.stream.messages import Messages
from bmvos_ros.stream.topics import CAMERA_INFO, COMPRESSED_IMAGE, IMAGE, TF_MESSAGE

PERIOD = SECOND // 25
FOCAL = 400.0
MESSAGES = Messages(make_message)


def stamp_at(index):
    return 1_700_000_000 * SECOND + 7 + index * PERIOD


def header(index=0, frame_id="optical"):
    return MESSAGES.header(stamp_at(index), frame_id)


def image(encoding, pixels, padding=0, **changes):
    """Rows are padded with 0xFF, and the byte order is that of `pixels`."""
    rows = np.ascontiguousarray(pixels).view(np.uint8).reshape(len(pixels), -1)
    rows = np.pad(rows, ((0, 0), (0, padding)), constant_values=255)
    fields = {"height": pixels.shape[0], "width": pixels.shape[1], "step": rows.shape[1]}
    fields |= {"encoding": encoding, "is_bigendian": pixels.dtype.byteorder == ">"}
    return make_message(IMAGE, **fields | {"data": rows.ravel()} | changes)


def compressed(description, pixels, suffix=".png", prefix=b"", **changes):
    data = np.frombuffer(prefix + cv2.imencode(suffix, pixels)[1].tobytes(), np.uint8)
    return make_message(COMPRESSED_IMAGE, format=description, data=data, **changes)


def camera_info(width, height, focal=FOCAL, **changes):
    k = np.array([focal, 0, (width - 1) / 2, 0, focal, (height - 1) / 2, 0, 0, 1])
    return make_message(CAMERA_INFO, **{"width": width, "height": height, "k": k} | changes)


def transform(stamp, parent, child, position=(0, 0, 0), rotation=(0, 0, 0, 1), make=make_message):
    def part(kind, values):
        return make(
            f"geometry_msgs/msg/{kind}", **dict(zip("xyzw", map(float, values), strict=False))
        )

    motion = make(
        "geometry_msgs/msg/Transform",
        translation=part("Vector3", position),
        rotation=part("Quaternion", rotation),
    )
    stamped = make(
        "geometry_msgs/msg/TransformStamped",
        header=Messages(make).header(stamp, parent),
        child_frame_id=child,
        transform=motion,
    )
    return make(TF_MESSAGE, transforms=[stamped])


def write_bag(path, events, storage="mcap"):
    """`events` are (topic, time, message); a message may be (type, bytes)."""
    store, connections = typestore(), {}
    if storage == "ros1":
        writer, definitions = rosbag1.Writer(path), get_typestore(Stores.ROS1_NOETIC)
    else:
        plugin = rosbag2.StoragePlugin[storage.upper()]
        writer, definitions = rosbag2.Writer(path, version=8, storage_plugin=plugin), store
    with writer:
        for topic, time, message in events:
            if not isinstance(message, tuple):
                message = message.__msgtype__, store.serialize_cdr(message, message.__msgtype__)
            kind, data = message
            if topic not in connections:
                connections[topic] = writer.add_connection(topic, kind, typestore=definitions)
            writer.write(
                connections[topic],
                time,
                store.cdr_to_ros1(data, kind) if storage == "ros1" else data,
            )
    return path


def read_bag(path):
    """Lists of messages, by topic."""
    found = {}
    with contextlib.closing(Bag(path)) as bag:
        wanted = {item.topic: (item.msgtype,) for item in bag.connections}
        for topic, _, message in bag.messages(wanted):
            found.setdefault(topic, []).append(message)
    return found

"""Between messages and the tracker's arrays and dataclasses."""

import array
import math
from typing import TypeAlias

import numpy as np
from geometry_msgs.msg import Point
from sensor_msgs.msg import CompressedImage, Image, RegionOfInterest
from std_msgs.msg import Header

from bmvos_ros import msg
from bmvos_ros.media.encodings import decode_frame
from bmvos_ros.media.pictures import read_picture
from bmvos_ros.tracking import TrackedObject

Frame: TypeAlias = Image | CompressedImage


def to_picture(frame: Frame) -> np.ndarray:
    return decode_frame(frame) if isinstance(frame, Image) else read_picture(bytes(frame.data))


def to_bytes_field(data: np.ndarray) -> "array.array[int]":
    """rclpy checks any other sequence element by element, which takes longer than tracking."""
    field = array.array("B")
    field.frombytes(np.ascontiguousarray(data).data)
    return field


def to_image(pixels: np.ndarray, header: Header) -> Image:
    """`mono8` from HxW uint8, `rgb8` from HxWx3."""
    return Image(
        header=header,
        height=pixels.shape[0],
        width=pixels.shape[1],
        encoding="mono8" if pixels.ndim == 2 else "rgb8",
        step=pixels[0].size,
        data=to_bytes_field(pixels),
    )


def to_object(item: TrackedObject) -> msg.TrackedObject:
    x, y = item.centroid or (math.nan, math.nan)
    x0, y0, x1, y1 = item.box or (0, 0, 0, 0)
    return msg.TrackedObject(
        id=item.id,
        name=item.name,
        state=getattr(msg.TrackedObject, item.state.name),
        confidence=item.confidence,
        centroid=Point(x=x, y=y),
        box=RegionOfInterest(x_offset=x0, y_offset=y0, width=x1 - x0, height=y1 - y0),
        area=item.area,
    )

"""The pixel layouts of `sensor_msgs/Image`, decoded without ROS or cv_bridge."""

from typing import Any, NamedTuple, Protocol

import cv2
import numpy as np

from bmvos_ros.errors import InputError
from bmvos_ros.limits import check_frame_size
from bmvos_ros.media.masks import to_labels


class RawImage(Protocol):
    height: int
    width: int
    encoding: str
    is_bigendian: int
    step: int
    data: Any


class _Layout(NamedTuple):
    channels: int
    to_rgb: int | None  # OpenCV's conversion code.
    dtype: str = "u1"


_PLAIN = {
    "rgb8": _Layout(3, None),
    "bgr8": _Layout(3, cv2.COLOR_BGR2RGB),
    "8UC3": _Layout(3, cv2.COLOR_BGR2RGB),
    "rgba8": _Layout(4, cv2.COLOR_RGBA2RGB),
    "bgra8": _Layout(4, cv2.COLOR_BGRA2RGB),
    "8UC4": _Layout(4, cv2.COLOR_BGRA2RGB),
    "mono8": _Layout(1, cv2.COLOR_GRAY2RGB),
    "8UC1": _Layout(1, cv2.COLOR_GRAY2RGB),
}
_FRAMES = _PLAIN | {
    "yuyv": _Layout(2, cv2.COLOR_YUV2RGB_YUY2),
    "yuv422_yuy2": _Layout(2, cv2.COLOR_YUV2RGB_YUY2),
    "uyvy": _Layout(2, cv2.COLOR_YUV2RGB_UYVY),
    "yuv422": _Layout(2, cv2.COLOR_YUV2RGB_UYVY),
    # OpenCV names a Bayer pattern by its second row.
    "bayer_rggb8": _Layout(1, cv2.COLOR_BayerBG2RGB),
    "bayer_bggr8": _Layout(1, cv2.COLOR_BayerRG2RGB),
    "bayer_gbrg8": _Layout(1, cv2.COLOR_BayerGR2RGB),
    "bayer_grbg8": _Layout(1, cv2.COLOR_BayerGB2RGB),
}
_MASKS = _PLAIN | {
    "mono16": _Layout(1, None, "u2"),
    "16UC1": _Layout(1, None, "u2"),
    "32SC1": _Layout(1, None, "i4"),
    "32FC1": _Layout(1, None, "f4"),
}


def decode_frame(image: RawImage) -> np.ndarray:
    """RGB uint8. It may share the message's memory."""
    pixels, layout = _view(image, _FRAMES, "the image")
    if layout.channels == 2 and image.width % 2:
        raise InputError(f"a {image.encoding} image needs an even width, not {image.width}")
    return pixels if layout.to_rgb is None else cv2.cvtColor(pixels, layout.to_rgb)


def decode_mask(image: RawImage) -> np.ndarray:
    """A label image, as `to_labels` reads it."""
    return to_labels(_view(image, _MASKS, "the mask")[0])


def _view(image: RawImage, layouts: dict[str, _Layout], what: str) -> tuple[np.ndarray, _Layout]:
    check_frame_size(image.width, image.height, what)
    if image.encoding not in layouts:
        raise InputError(f"{what} has encoding {image.encoding!r}; use {', '.join(layouts)}")
    layout = layouts[image.encoding]
    dtype = np.dtype(layout.dtype).newbyteorder(">" if image.is_bigendian else "<")
    pixel = layout.channels * dtype.itemsize
    if image.step < image.width * pixel or len(image.data) < image.height * image.step:
        raise InputError(
            f"{what} is {image.width}x{image.height} {image.encoding}, which does not fit "
            f"step {image.step} and {len(image.data)} bytes of data"
        )
    shape = image.height, image.width, layout.channels
    strides = image.step, pixel, dtype.itemsize
    return np.ndarray(shape, dtype, image.data, strides=strides), layout

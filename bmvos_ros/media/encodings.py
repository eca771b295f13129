"""`sensor_msgs/Image` and `CompressedImage`, from topics or bags, without ROS or cv_bridge."""

from typing import Any, NamedTuple

import cv2
import numpy as np

from bmvos_ros.errors import InputError
from bmvos_ros.limits import check_frame_size
from bmvos_ros.media.compressed_depth import decode_compressed_depth, is_compressed_depth
from bmvos_ros.media.exposure import Exposure
from bmvos_ros.media.masks import to_labels
from bmvos_ros.media.pictures import decode_stored

ImageMessage = Any  # rclpy's and rosbags' classes have the same fields.


class _Layout(NamedTuple):
    dtype: str
    channels: int
    to_rgb: int | None = None  # OpenCV's code; without one, the channel count decides.


_CHANNEL_ORDERS = {
    "mono": (1, None),
    "rgb": (3, None),
    "rgba": (4, cv2.COLOR_RGBA2RGB),
    "bgr": (3, cv2.COLOR_BGR2RGB),
    "bgra": (4, cv2.COLOR_BGRA2RGB),
    # OpenCV names a Bayer pattern by its second row.
    "bayer_rggb": (1, cv2.COLOR_BayerBG2RGB),
    "bayer_bggr": (1, cv2.COLOR_BayerRG2RGB),
    "bayer_gbrg": (1, cv2.COLOR_BayerGR2RGB),
    "bayer_grbg": (1, cv2.COLOR_BayerGB2RGB),
}
_LAYOUTS = {
    **{
        f"{name}{bits}": _Layout(f"u{bits // 8}", *order)
        for name, order in _CHANNEL_ORDERS.items()
        for bits in (8, 16)
    },
    **{
        f"{bits}{kind}C{channels}": _Layout(f"{letter}{bits // 8}", channels)
        for kind, letter, depths in (
            ("U", "u", (8, 16)),
            ("S", "i", (8, 16, 32)),
            ("F", "f", (32, 64)),
        )
        for bits in depths
        for channels in (1, 2, 3, 4)
    },
    **dict.fromkeys(["yuyv", "yuv422_yuy2"], _Layout("u1", 2, cv2.COLOR_YUV2RGB_YUY2)),
    **dict.fromkeys(["uyvy", "yuv422"], _Layout("u1", 2, cv2.COLOR_YUV2RGB_UYVY)),
}
# Bytes per pixel, and the conversion once chroma is 4:2:0.
_PLANAR = {
    "nv12": (1.5, cv2.COLOR_YUV2RGB_NV12),
    "nv21": (1.5, cv2.COLOR_YUV2RGB_NV21),
    "nv24": (3.0, cv2.COLOR_YUV2RGB_NV12),
}


def is_compressed(image: ImageMessage) -> bool:
    return hasattr(image, "format")


def decode_frame(image: ImageMessage, exposure: Exposure | None = None) -> np.ndarray:
    """RGB uint8, which may share the message's memory. Give a stream's frames one `exposure`."""
    if is_compressed(image):
        pixels, to_rgb = _compressed_pixels(image)
    elif image.encoding in _PLANAR:
        return _decode_planar(image)
    else:
        pixels, to_rgb = view_pixels(image, "the image"), _LAYOUTS[image.encoding].to_rgb
        if pixels.shape[2] == 2 and to_rgb is not None and image.width % 2:
            raise InputError(f"a {image.encoding} image needs an even width, not {image.width}")
        if to_rgb is None and not image.encoding.startswith("rgb"):
            pixels = _opencv_to_rgb_order(pixels)
    if to_rgb is not None:
        pixels = cv2.cvtColor(pixels, to_rgb)
    return (exposure or Exposure()).to_rgb(pixels)


def decode_mask(image: ImageMessage) -> np.ndarray:
    """A label image, as `to_labels` reads it."""
    if image.encoding in _PLANAR or image.encoding.startswith("bayer"):
        raise InputError(f"the mask has encoding {image.encoding!r}; use mono8")
    return to_labels(view_pixels(image, "the mask"))


def decompress(image: ImageMessage, what: str) -> np.ndarray:
    """Grey or BGR. The data says whether it is JPEG or PNG; `format` is often wrong or empty."""
    if is_compressed_depth(image.format, image.data):
        return decode_compressed_depth(image.format, image.data)
    return decode_stored(image.data, what)


def view_pixels(image: ImageMessage, what: str) -> np.ndarray:
    """HxWxC in the machine's byte order, without row padding."""
    check_frame_size(image.width, image.height, what)
    if image.encoding not in _LAYOUTS:
        raise InputError(f"{what} has the unknown encoding {image.encoding[:80]!r}")
    layout = _LAYOUTS[image.encoding]
    dtype = np.dtype(layout.dtype).newbyteorder(">" if image.is_bigendian else "<")
    pixel = layout.channels * dtype.itemsize
    if image.step < image.width * pixel or len(image.data) < image.height * image.step:
        raise _misfit(image, what)
    shape = image.height, image.width, layout.channels
    strides = image.step, pixel, dtype.itemsize
    pixels: np.ndarray = np.ndarray(shape, dtype, image.data, strides=strides)
    return np.require(pixels, layout.dtype, "A")  # OpenCV misreads unaligned rows.


def _misfit(image: ImageMessage, what: str) -> InputError:
    return InputError(
        f"{what} is {image.width}x{image.height} {image.encoding}, which does not fit "
        f"step {image.step} and {len(image.data)} bytes of data"
    )


def _opencv_to_rgb_order(pixels: np.ndarray) -> np.ndarray:
    """Unnamed channels are grey, BGR or BGRA; of two, the first is taken as grey."""
    if pixels.shape[2] < 3:
        return pixels[..., :1]
    if pixels.dtype == np.uint8:
        return cv2.cvtColor(pixels, cv2.COLOR_BGR2RGB)
    return np.ascontiguousarray(pixels[..., 2::-1])


def _compressed_pixels(image: ImageMessage) -> tuple[np.ndarray, int | None]:
    pixels = decompress(image, "the compressed image")
    source, _, stored = image.format.partition(";")
    # image_transport leaves a Bayer mosaic as it is, unless it says that it made it grey.
    if source.startswith("bayer") and source in _LAYOUTS and pixels.ndim == 2:
        return pixels, None if "mono" in stored else _LAYOUTS[source].to_rgb
    return _opencv_to_rgb_order(np.atleast_3d(pixels)), None


def _decode_planar(image: ImageMessage) -> np.ndarray:
    height, width, step = image.height, image.width, image.step
    check_frame_size(width, height, "the image")
    depth, to_rgb = _PLANAR[image.encoding]
    if width % 2 or height % 2:
        raise InputError(f"a {image.encoding} image needs even sides, not {width}x{height}")
    if step == depth * width and len(image.data) == height * step:
        step = width  # Some drivers count the chroma in `step`.
    if step < width or len(image.data) < depth * height * step:
        raise _misfit(image, "the image")
    data = np.frombuffer(image.data, np.uint8, int(depth * height * step))
    luma, chroma = data[: height * step].reshape(height, step), data[height * step :]
    if image.encoding == "nv24":
        pairs = chroma.view(np.uint16).reshape(height, step)[::2, :width:2]
        chroma, step = np.ascontiguousarray(pairs).view(np.uint8), width
    planes = np.vstack([luma[:, :width], chroma.reshape(height // 2, step)[:, :width]])
    return cv2.cvtColor(planes, to_rgb)

"""Depth images (REP 118), raw or from image_transport's compressors."""

import struct
from typing import NamedTuple

import numpy as np

from bmvos_ros.errors import InputError
from bmvos_ros.limits import check_frame_size
from bmvos_ros.media.encodings import ImageMessage, is_compressed, view_pixels
from bmvos_ros.media.pictures import decode_stored

_METRES_PER_UNIT = {"16UC1": 0.001, "mono16": 0.001, "32FC1": 1.0, "64FC1": 1.0}
_CODEC_HEADER = struct.Struct("<iff")  # Unused, then A and B of metres = A / (value - B).
_PNG = b"\x89PNG"


class Depth(NamedTuple):
    values: np.ndarray
    metres_per_unit: float

    def metres(self, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        """Depth at these pixels; 0 where there is no reading."""
        values = self.values[rows, columns]
        valid = np.isfinite(values) & (values > 0)
        if values.dtype == np.uint16:
            valid &= values < 65535  # Some cameras mark saturation so.
        return np.where(valid, values, 0) * np.float64(self.metres_per_unit)


def decode_depth(image: ImageMessage) -> Depth:
    if is_compressed(image):
        return _decompress(image.format, bytes(image.data))
    if image.encoding not in _METRES_PER_UNIT:
        raise InputError(f"the depth has encoding {image.encoding[:80]!r}; use 16UC1 or 32FC1")
    return Depth(view_pixels(image, "the depth")[..., 0], _METRES_PER_UNIT[image.encoding])


def _decompress(description: str, data: bytes) -> Depth:
    if "compressedDepth" not in description or data.startswith(_PNG):
        return Depth(_decode_16_bits(description, data), _METRES_PER_UNIT["16UC1"])
    if len(data) < _CODEC_HEADER.size + 8:
        raise InputError(f"the compressed depth has only {len(data)} bytes")
    payload = data[_CODEC_HEADER.size :]
    is_rvl = description.rstrip().endswith("rvl")
    values = _decode_rvl(payload) if is_rvl else _decode_16_bits(description, payload)
    if not description.startswith("32F"):
        return Depth(values, _METRES_PER_UNIT["16UC1"])
    _, scale, offset = _CODEC_HEADER.unpack_from(data)
    with np.errstate(all="ignore"):
        return Depth(np.where(values, scale / (values.astype(np.float32) - offset), 0), 1.0)


def _decode_16_bits(description: str, data: bytes) -> np.ndarray:
    values = decode_stored(data, "the compressed depth")
    if values.dtype != np.uint16 or values.ndim != 2:
        raise InputError(
            f"the depth has format {description[:80]!r}, which is not 16-bit grey and so holds "
            "no distances; use the raw or compressedDepth topic"
        )
    return values


def _decode_rvl(data: bytes) -> np.ndarray:
    """RVL: a count of zeros, a count of readings, then those readings as differences; repeated."""
    width, height = struct.unpack_from("<II", data)
    check_frame_size(width, height, "the compressed depth")
    numbers = _rvl_numbers(data[8:])
    filled, is_reading = np.zeros(width * height, bool), np.zeros(len(numbers), bool)
    at = pixel = 0
    while pixel < filled.size and at + 1 < len(numbers):
        zeros, readings = numbers[at : at + 2].tolist()
        filled[pixel + zeros : pixel + zeros + readings] = True
        is_reading[at + 2 : at + 2 + readings] = True
        at, pixel = at + 2 + readings, pixel + zeros + readings
    if pixel != filled.size or at > len(numbers):
        raise InputError("the compressed depth is damaged")
    zigzag, values = numbers[is_reading], np.zeros(filled.size, np.uint16)
    values[filled] = np.cumsum((zigzag >> 1) ^ -(zigzag & 1))
    return values.reshape(height, width)


def _rvl_numbers(data: bytes) -> np.ndarray:
    """Each number is a run of nibbles: three bits, lowest first, and a fourth to say "more"."""
    octets = np.frombuffer(data, "<u4", len(data) // 4).astype(">u4").view(np.uint8)
    nibbles = np.stack([octets >> 4, octets & 15], 1).ravel()
    ends = np.flatnonzero(nibbles < 8)
    numbers = nibbles[ends].astype(np.int64)
    longer, length = np.flatnonzero(np.diff(ends, prepend=-1) > 1), 1
    while longer.size and length < 11:
        numbers[longer] = numbers[longer] << 3 | nibbles[ends[longer] - length] & 7
        length += 1
        longer = longer[(ends[longer] >= length) & (nibbles[ends[longer] - length] >= 8)]
    return numbers

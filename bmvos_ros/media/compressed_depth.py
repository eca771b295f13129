"""image_transport's `compressedDepth`: a header, then PNG or RVL."""

import struct

import numpy as np

from bmvos_ros.errors import InputError
from bmvos_ros.limits import check_frame_size
from bmvos_ros.media.pictures import decode_stored

_HEADER = struct.Struct("<iff")  # Unused, then A and B of metres = A / (value - B).
_NAME = "the compressed depth"


def is_compressed_depth(description: str, data: bytes) -> bool:
    """Some drivers say so, but send a plain PNG."""
    return "compressedDepth" in description and bytes(data[:4]) != b"\x89PNG"


def decode_compressed_depth(description: str, data: bytes) -> np.ndarray:
    """Millimetres as uint16, or metres as float32; 0 where there is no reading."""
    if len(data) < _HEADER.size + 8:
        raise InputError(f"{_NAME} has only {len(data)} bytes")
    payload = bytes(data[_HEADER.size :])
    values = (
        _decode_rvl(payload)
        if description.rstrip().endswith("rvl")
        else decode_stored(payload, _NAME)
    )
    if not description.startswith("32F") or values.dtype != np.uint16:
        return values
    _, scale, offset = _HEADER.unpack_from(data)
    with np.errstate(all="ignore"):
        return np.where(values, scale / (values.astype(np.float32) - offset), 0).astype(np.float32)


def _decode_rvl(data: bytes) -> np.ndarray:
    """RVL: a count of zeros, a count of readings, then those readings as differences; repeated."""
    width, height = struct.unpack_from("<II", data)
    check_frame_size(width, height, _NAME)
    numbers = _rvl_numbers(data[8:])
    filled, is_reading = np.zeros(width * height, bool), np.zeros(len(numbers), bool)
    at = pixel = 0
    while pixel < filled.size and at + 1 < len(numbers):
        zeros, readings = numbers[at : at + 2].tolist()
        filled[pixel + zeros : pixel + zeros + readings] = True
        is_reading[at + 2 : at + 2 + readings] = True
        at, pixel = at + 2 + readings, pixel + zeros + readings
    if pixel != filled.size or at > len(numbers):
        raise InputError(f"{_NAME} is damaged")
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

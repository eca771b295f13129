import contextlib
import itertools
import struct

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from recordings import compressed, image

from bmvos_ros.bags.types import make_message
from bmvos_ros.errors import InputError
from bmvos_ros.media.depth import decode_depth, metres_at
from bmvos_ros.stream.topics import COMPRESSED_IMAGE

PLANE = np.full((6, 641), 1500, np.uint16)


def rvl(payload):
    data = np.frombuffer(bytes(12) + payload, np.uint8)
    return make_message(COMPRESSED_IMAGE, format="16UC1; compressedDepth rvl", data=data)


def encode_rvl(values):
    numbers, previous = [0] * bool(values.flat[0]), 0
    for is_reading, run in itertools.groupby(values.ravel().tolist(), bool):
        run = list(run)
        numbers.append(len(run))
        for value in run * is_reading:
            numbers.append(
                2 * (value - previous) if value >= previous else 2 * (previous - value) - 1
            )
            previous = value
    digits = ""
    for number in numbers + [0] * (not values.flat[-1]):
        *lower, top = map(int, reversed(f"{number:o}"))
        digits += "".join(f"{digit + 8:x}" for digit in lower) + str(top)
    words = [int(digits[at : at + 8].ljust(8, "0"), 16) for at in range(0, len(digits), 8)]
    return struct.pack(f"<{2 + len(words)}I", *values.shape[::-1], *words)


@pytest.mark.parametrize(
    "message",
    [
        image("16UC1", PLANE),
        image("mono16", PLANE.astype(">u2"), padding=62),
        image("32FC1", (PLANE / 1000).astype(">f4"), padding=3),
        compressed("16UC1; png compressed ", PLANE),
        compressed("16UC1; compressedDepth", PLANE),
        compressed("16UC1; compressedDepth png", PLANE, prefix=bytes(12)),
        compressed("32FC1; compressedDepth", PLANE, prefix=struct.pack("<iff", 0, 3000, -500)),
        rvl(encode_rvl(PLANE)),
    ],
)
def test_a_plane_is_at_its_distance(message):
    np.testing.assert_allclose(metres_at(decode_depth(message), *np.indices(PLANE.shape)), 1.5)


def test_what_is_no_reading_is_zero():
    for values in np.float32([[0, -1, np.nan, np.inf, -np.inf]]), np.uint16([[0, 65535]]):
        assert not metres_at(values, *np.indices(values.shape)).any()


@pytest.mark.parametrize(
    ("message", "fault"),
    [
        (
            compressed("16UC1; jpeg compressed mono8", np.uint8(PLANE // 256), ".jpg"),
            "jpeg.*no distances",
        ),
        (image("mono8", np.uint8(PLANE // 256)), "'mono8'"),
        (rvl(encode_rvl(PLANE)[:-40]), "damaged"),
        (rvl(struct.pack("<II", 10**9, 10**9)), "limit"),
        (rvl(b""), "only 12 bytes"),
    ],
)
def test_unusable_depth_is_refused_by_name(message, fault):
    with pytest.raises(InputError, match=fault):
        decode_depth(message)


@given(st.integers(1, 30), st.integers(0, 10**6))
def test_rvl_is_lossless(width, seed):
    rng = np.random.default_rng(seed)
    values = rng.integers(0, 2**16, (3, width), np.uint16) * (rng.random((3, width)) < rng.random())
    np.testing.assert_array_equal(decode_depth(rvl(encode_rvl(values))), values)


@given(st.binary(max_size=64))
def test_any_rvl_gives_depth_or_a_refusal(data):
    with contextlib.suppress(InputError):
        assert decode_depth(rvl(struct.pack("<II", 3, 2) + data)).shape == (2, 3)

from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bmvos_ros.errors import InputError
from bmvos_ros.media.encodings import decode_frame, decode_mask


def message(encoding, pixels, padding=0, **changes):
    rows = np.pad(pixels.view(np.uint8).reshape(len(pixels), -1), ((0, 0), (0, padding)), "maximum")
    fields = {"height": pixels.shape[0], "width": pixels.shape[1], "step": rows.shape[1]}
    fields |= {"encoding": encoding, "is_bigendian": pixels.dtype.byteorder == ">"}
    return SimpleNamespace(data=rows.tobytes(), **fields | changes)


RED_TILES = {
    "rgb8": [[[255, 0, 0]]],
    "bgr8": [[[0, 0, 255]]],
    "8UC3": [[[0, 0, 255]]],
    "rgba8": [[[255, 0, 0, 0]]],
    "bgra8": [[[0, 0, 255, 0]]],
    "yuyv": [[[81, 90], [81, 240]]],
    "yuv422_yuy2": [[[81, 90], [81, 240]]],
    "uyvy": [[[90, 81], [240, 81]]],
    "yuv422": [[[90, 81], [240, 81]]],
    "bayer_rggb8": [[[255], [0]], [[0], [0]]],
    "bayer_grbg8": [[[0], [255]], [[0], [0]]],
    "bayer_gbrg8": [[[0], [0]], [[255], [0]]],
    "bayer_bggr8": [[[0], [0]], [[0], [255]]],
}


@pytest.mark.parametrize("padding", [0, 5])
@pytest.mark.parametrize("encoding", RED_TILES)
def test_red_stays_red(encoding, padding):
    pixels = np.tile(np.array(RED_TILES[encoding], np.uint8), (8, 8, 1))
    picture = decode_frame(message(encoding, pixels, padding))
    np.testing.assert_allclose(picture, np.broadcast_to((255, 0, 0), picture.shape), atol=2)


@given(st.integers(1, 40), st.integers(0, 9), st.sampled_from(["u1", "<u2", ">u2", "<i4", ">f4"]))
def test_masks_ignore_padding_and_byte_order(width, padding, dtype):
    labels = np.random.default_rng(width).choice([0, 3, 7], (5, width))
    encoding = {"u1": "mono8", "u2": "16UC1", "i4": "32SC1", "f4": "32FC1"}[dtype[-2:]]
    decoded = decode_mask(message(encoding, labels.astype(dtype), padding))
    np.testing.assert_array_equal(decoded, labels)


@pytest.mark.parametrize(
    ("changes", "fault"),
    [
        ({"height": 9}, "does not fit"),
        ({"step": 0}, "step 0"),
        ({"width": 0}, "empty"),
        ({"width": 10**6}, "limit"),
    ],
)
def test_a_malformed_image_is_named(changes, fault):
    with pytest.raises(InputError, match=fault):
        decode_frame(message("mono8", np.zeros((8, 8), np.uint8), **changes))

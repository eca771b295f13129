import contextlib
import io

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from bmvos_ros.bags.types import make_message
from bmvos_ros.errors import InputError
from bmvos_ros.media.depth import decode_depth
from bmvos_ros.media.encodings import decode_frame
from bmvos_ros.media.pictures import read_mask, read_picture
from bmvos_ros.stream.topics import COMPRESSED_IMAGE

SQUARE = np.pad(np.full((12, 12), 255, np.uint8), 6)
DAMAGE = st.lists(st.tuples(st.integers(0, 220), st.integers(0, 255)), max_size=4)
DESCRIPTIONS = "", "bayer_rggb8; png", "32FC1; compressedDepth", "16UC1; compressedDepth rvl"


def damaged(kind, mode, changes, kept):
    Image.fromarray(SQUARE).convert(mode).save(file := io.BytesIO(), kind)
    data = bytearray(file.getvalue())
    for place, value in changes:
        data[place % len(data)] = value
    return bytes(data[: int(kept * len(data))])


@pytest.mark.filterwarnings("ignore::UserWarning")  # Pillow's, about metadata.
@pytest.mark.parametrize("kind", ["png", "jpeg", "bmp", "tiff", "webp", "ppm", "gif"])
@given(st.sampled_from(["L", "RGB"]), DAMAGE, st.just(1) | st.floats(0, 1))
def test_a_damaged_file_gives_pixels_or_a_refusal(tmp_path_factory, kind, mode, changes, kept):
    path = tmp_path_factory.getbasetemp() / f"damaged.{kind}"
    path.write_bytes(damaged(kind, mode, changes, kept))
    for read, channels in (read_picture, (3,)), (read_mask, ()):
        try:
            pixels = read(path)
        except InputError:
            assert changes or kept < 1
        else:
            assert (pixels.dtype, pixels.shape[2:]) == (np.uint8, channels)


@pytest.mark.parametrize("description", DESCRIPTIONS)
@given(st.sampled_from(["png", "jpeg"]), st.sampled_from([0, 12]), DAMAGE, st.floats(0.5, 2))
def test_a_damaged_message_gives_pixels_or_a_refusal(description, kind, prefix, changes, kept):
    data = np.frombuffer(bytes(prefix) + damaged(kind, "L", changes, kept), np.uint8)
    message = make_message(COMPRESSED_IMAGE, format=description, data=data)
    for decode, channels in (decode_frame, (3,)), (decode_depth, ()):
        with contextlib.suppress(InputError):
            assert decode(message).shape[2:] == channels

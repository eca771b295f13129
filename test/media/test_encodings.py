import contextlib
import itertools

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from recordings import compressed, image

from bmvos_ros.errors import InputError
from bmvos_ros.media.depth import decode_depth
from bmvos_ros.media.encodings import decode_frame, decode_mask

RED_TILES = {
    "rgb8": [[[255, 0, 0]]],
    "bgr8": [[[0, 0, 255]]],
    "8UC3": [[[0, 0, 255]]],
    "8UC4": [[[0, 0, 255, 0]]],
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
NUMBERS = {"8U": "u1", "8S": "i1", "16U": "u2", "16S": "i2", "32S": "i4", "32F": "f4", "64F": "f8"}


def red(encoding):
    return np.tile(np.array(RED_TILES[encoding], np.uint8), (8, 8, 1))


def assert_red(picture, tolerance=2):
    np.testing.assert_allclose(picture, np.broadcast_to((255, 0, 0), picture.shape), atol=tolerance)


@pytest.mark.parametrize("padding", [0, 5])
@pytest.mark.parametrize("encoding", RED_TILES)
def test_red_stays_red(encoding, padding):
    assert_red(decode_frame(image(encoding, red(encoding), padding)))


@pytest.mark.parametrize("order", "<>")
@pytest.mark.parametrize("encoding", [name for name in RED_TILES if name.endswith("8")])
def test_red_stays_red_in_16_bits(encoding, order):
    pixels = (red(encoding).astype(int) * 4 + 300).astype(f"{order}u2")
    assert_red(decode_frame(image(encoding[:-1] + "16", pixels, padding=3)))


@pytest.mark.parametrize("padding", [0, 16])
@pytest.mark.parametrize(
    ("encoding", "chroma", "rows"),
    [("nv12", (90, 240), 24), ("nv21", (240, 90), 24), ("nv24", (90, 240), 48)],
)
def test_planar_red_stays_red(encoding, chroma, rows, padding):
    luma = np.pad(np.full((48, 64), 81, np.uint8), ((0, 0), (0, padding)))
    pairs = np.tile(np.uint8(chroma), (rows, 64 * rows // 48))
    pairs = np.pad(pairs, ((0, 0), (0, padding * rows // 24)))
    data = np.concatenate([luma.ravel(), pairs.ravel()])
    for step in [64 + padding] + [len(data) // 48] * (not padding):
        picture = decode_frame(image(encoding, luma[:, :64], step=step, data=data))
        assert picture.shape == (48, 64, 3)
        assert_red(picture)


def test_nv12_keeps_things_in_their_places(scene):
    frame = scene[0][0]
    planes = cv2.cvtColor(frame, cv2.COLOR_RGB2YUV_I420)
    data = np.concatenate([planes[:240].ravel(), planes[240:].reshape(2, -1).T.ravel()])
    assert (
        np.abs(decode_frame(image("nv12", planes[:240], data=data)).astype(int) - frame).mean() < 3
    )


@pytest.mark.parametrize(("number", "channels"), [*itertools.product(NUMBERS, (1, 2, 3, 4))])
def test_every_generic_encoding_shows_the_picture(number, channels):
    ramp = np.tile(np.arange(120), (40, 1))
    pixels = np.dstack([ramp] * channels).astype(">" + NUMBERS[number])
    picture = decode_frame(image(f"{number}C{channels}", pixels, padding=1))
    assert (picture.shape, picture.dtype) == ((40, 120, 3), np.uint8)
    assert np.corrcoef(picture[..., 1].ravel(), ramp.ravel())[0, 1] > 0.999


def test_wide_padding_is_ignored():
    pixels = np.random.default_rng(0).integers(0, 255, (9, 641, 3), np.uint8)
    np.testing.assert_array_equal(decode_frame(image("rgb8", pixels, 1984 - 3 * 641)), pixels)
    for encoding in "mono8", "8UC1":
        grey = decode_frame(image(encoding, pixels[..., 0], 63))
        np.testing.assert_array_equal(grey, pixels[..., [0, 0, 0]])


@given(st.integers(1, 40), st.integers(0, 9), st.sampled_from(["u1", "<u2", ">u2", "<i4", ">f4"]))
def test_masks_ignore_padding_and_byte_order(width, padding, dtype):
    labels = np.random.default_rng(width).choice([0, 3, 7], (5, width))
    encoding = {"u1": "mono8", "u2": "16UC1", "i4": "32SC1", "f4": "32FC1"}[dtype[-2:]]
    decoded = decode_mask(image(encoding, labels.astype(dtype), padding))
    np.testing.assert_array_equal(decoded, labels)


@pytest.mark.parametrize("suffix", [".jpg", ".png"])
@pytest.mark.parametrize("description", ["", "jpg", "rgb8; jpeg compressed bgr8"])
def test_compressed_red_stays_red(description, suffix):
    assert_red(decode_frame(compressed(description, red("bgr8"), suffix)))


def test_what_the_compressor_made_grey_is_grey():
    for description in "yuv422_yuy2; jpeg compressed mono8", "bayer_rggb8; png compressed mono8":
        grey = red("bayer_rggb8")
        np.testing.assert_array_equal(
            decode_frame(compressed(description, grey)), grey.repeat(3, 2)
        )


def test_compressed_mosaics_and_deep_colour_are_red():
    assert_red(decode_frame(compressed("bayer_grbg8; png compressed ", red("bayer_grbg8"))))
    assert_red(decode_frame(compressed("rgb16; png compressed bgr16", red("bgr8").astype("u2"))))


@pytest.mark.parametrize(
    ("changes", "fault"),
    [
        ({"height": 9}, "64 bytes"),
        ({"step": 0}, "step 0"),
        ({"width": 0}, "empty"),
        ({"width": 10**6}, "limit"),
        ({"encoding": "sepia"}, "'sepia'"),
        ({"encoding": "nv12"}, "does not fit"),
        ({"encoding": "yuyv", "width": 3}, "even"),
    ],
)
def test_a_malformed_image_is_named(changes, fault):
    with pytest.raises(InputError, match=fault):
        decode_frame(image(**{"encoding": "mono8", "pixels": np.zeros((8, 8), np.uint8)} | changes))


@pytest.mark.parametrize("suffix", [".jpg", ".png"])
@pytest.mark.parametrize("share", [0, 0.001, 0.5, 0.95])
def test_a_cut_off_compressed_image_is_refused(scene, suffix, share):
    message = compressed("", scene[0][0], suffix)
    message.data = message.data[: int(share * len(message.data))]
    with pytest.raises(InputError, match="cannot read the compressed image"):
        decode_frame(message)


def test_a_jpeg_may_be_padded_and_its_thumbnail_does_not_hide_a_cut(scene):
    message = compressed("jpeg", scene[0][0], ".jpg")
    whole, expected = bytes(message.data), decode_frame(message)
    comment = b"\xff\xfe\x00\x06\xff\xda\xff\xd9"  # Holds the markers that a thumbnail would.
    message.data = data = whole[:2] + comment + whole[2:] + bytes(99) + b"\xff\xda"
    assert np.array_equal(decode_frame(message), expected)
    message.data = data[: len(data) // 2]
    with pytest.raises(InputError, match="cut short"):
        decode_frame(message)


def test_a_compressed_image_past_the_limit_is_refused():
    with pytest.raises(InputError, match="the limit is"):
        decode_frame(compressed("png", np.zeros((1, 20_000), np.uint8)))


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "encoding", [*RED_TILES, "nv12", "nv24", "bayer_rggb16", "rgba16", "32FC1", "64FC3", "32SC2"]
)
@given(st.integers(0, 6), st.integers(0, 6), st.integers(0, 150), st.integers(0, 999))
def test_any_bytes_give_a_picture_or_a_refusal(encoding, height, width, step, seed):
    data = np.random.default_rng(seed).integers(0, 256, seed, np.uint8)
    message = image(encoding, np.zeros((1, 1)), height=height, width=width, step=step, data=data)
    for decode, shape in (decode_frame, (3,)), (decode_mask, ()), (decode_depth, ()):
        with contextlib.suppress(InputError):
            assert decode(message).shape == (height, width, *shape)

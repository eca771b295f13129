import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from bmvos_ros.errors import InputError
from bmvos_ros.media.masks import present_ids, to_labels
from bmvos_ros.media.pictures import read_mask, write_labels
from bmvos_ros.training.scoring import region_similarity


def disc(x, soft=False):
    canvas = np.zeros((120, 200), np.uint8)
    return cv2.circle(canvas, (x, 60), 35, 255, cv2.FILLED, cv2.LINE_AA if soft else cv2.LINE_8)


def painted(grey, colour):
    return (grey[..., None] / 255 * colour).astype(np.uint8)


def with_palette(indices, *colours):
    image = Image.fromarray(indices)
    image.putpalette([value for colour in colours for value in colour])
    return image


ONE = disc(50)
NOISE = np.random.default_rng(0).integers(0, 256, (120, 200, 3), np.uint8)
ONE_OBJECT = {
    "0-1.png": ONE // 255,
    "0-255.png": ONE,
    "one-bit.png": ONE > 0,
    "sixteen-bit.png": ONE.astype(np.uint16) * 257,
    "white.png": painted(ONE, (255, 255, 255)),
    "red.bmp": painted(ONE, (200, 0, 0)),
    "dark-red.png": painted(ONE, (30, 0, 0)),
    "opaque.png": np.dstack([ONE, ONE, ONE, 255 + 0 * ONE]),
    "cut-out.png": np.dstack([NOISE, disc(50, soft=True)]),
    "grey-cut-out.png": np.dstack([NOISE[..., 0], ONE]),
    "anti-aliased.png": disc(50, soft=True),
    "feathered.png": cv2.GaussianBlur(ONE, (0, 0), 3),
    "grey.jpg": ONE,
    "green.jpg": painted(disc(50, soft=True), (0, 255, 0)),
    "float.tiff": ONE.astype(np.float32) / 255,
    "white-first-palette.png": with_palette((ONE == 0).view(np.uint8), [255] * 3, [0] * 3),
    "optimised.png": Image.fromarray(painted(disc(50, soft=True), (255, 255, 255))).quantize(),
}


def saved(path, picture):
    (picture if isinstance(picture, Image.Image) else Image.fromarray(picture)).save(path)
    return path


@pytest.mark.parametrize("name", ONE_OBJECT)
def test_one_object_however_it_was_saved(tmp_path, name):
    labels = read_mask(saved(tmp_path / name, ONE_OBJECT[name]))
    assert present_ids(labels) in ([1], [255])
    assert region_similarity(labels > 0, ONE > 0) > 0.94


@pytest.mark.parametrize("name", ["two.png", "two.jpg"])
@pytest.mark.parametrize("colours", [((255, 0, 0), (0, 90, 255)), ((255, 0, 0), (128, 0, 0))])
def test_two_colours_are_two_objects(tmp_path, name, colours):
    picture = painted(disc(50, True), colours[0]) + painted(disc(140, True), colours[1])
    labels = read_mask(saved(tmp_path / name, picture))
    assert present_ids(labels) == [1, 2]
    assert region_similarity(labels == 1, disc(50) > 0) > 0.93
    assert region_similarity(labels == 2, disc(140) > 0) > 0.93


@given(st.lists(st.integers(1, 255), min_size=1, max_size=30, unique=True))
def test_ids_survive_arrays_and_palette_files(tmp_path_factory, ids):
    labels = np.kron([[0, *ids]], np.ones((6, 5), int))
    path = tmp_path_factory.mktemp("ids") / "labels.png"
    write_labels(path, labels.astype(np.uint8))
    np.testing.assert_array_equal(to_labels(labels), labels)
    np.testing.assert_array_equal(read_mask(path), labels)


@pytest.mark.parametrize(
    ("name", "picture", "message"),
    [
        ("noise.png", NOISE, "photo"),
        ("ids.jpg", ONE // 255 * 2, "save the mask as PNG"),
        ("big-id.png", ONE.astype(np.uint16) * 2, "ids end at 255"),
        ("nan.tiff", np.full((9, 9), np.nan, np.float32), "non-finite"),
    ],
)
def test_what_is_no_mask_is_refused(tmp_path, name, picture, message):
    with pytest.raises(InputError, match=message):
        read_mask(saved(tmp_path / name, picture))


def test_a_frame_given_as_the_mask_is_refused(scene):
    with pytest.raises(InputError, match="photo"):
        to_labels(scene[0][0])

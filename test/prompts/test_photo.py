import cv2
import numpy as np
import pytest

from bmvos_ros.media.demo_scene import DemoScene
from bmvos_ros.media.places import box_around, widened
from bmvos_ros.prompts import PhotoFinder
from bmvos_ros.tracking import InputError
from bmvos_ros.training.scoring import region_similarity


@pytest.fixture(scope="module")
def finder():
    """Its photo is mostly the mug: of another moment, mirrored, at twice the scale, on white."""
    frame, labels = DemoScene().render(20)
    photo = np.where((labels == 1)[..., None], frame, np.uint8(245))
    return PhotoFinder(photo[widened(box_around(labels == 1), 0.1, labels.shape)][:, ::-1])


def test_the_object_is_found(finder, scene):
    frame, labels = scene[0]
    assert region_similarity(finder.find(frame), labels == 1) > 0.9


def test_nothing_else_will_do(finder, scene):
    frame, labels = scene[0]
    mug = cv2.dilate(np.uint8(labels == 1), np.ones((5, 5), np.uint8))
    assert finder.find(cv2.inpaint(frame, mug, 3, cv2.INPAINT_TELEA)) is None
    assert (
        finder.find(np.where(mug[..., None], frame[..., [1, 0, 2]], frame)) is None
    )  # A green one.
    assert finder.find(np.zeros((1, 9, 3), np.uint8)) is None


def test_a_photos_mask_must_mark_one_object_in_it(scene):
    frame, labels = scene[0]
    for mask, cause in (labels, "marks 2 objects"), (0 * labels, "empty"), (labels.T, "240x426"):
        with pytest.raises(InputError, match=cause):
            PhotoFinder(frame, mask)


def test_an_object_on_its_side_is_found(finder, scene):
    frame, labels = map(np.rot90, scene[0])
    assert region_similarity(finder.find(frame), labels == 1) > 0.9

from concurrent.futures import Future

import cv2
import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from bmvos_ros.correspondence import KeypointTracker
from bmvos_ros.media.places import box_around
from bmvos_ros.prompts import outline
from bmvos_ros.slow_work import run_now
from bmvos_ros.tracking import InputError

POINTS = {"logo": (82, 135), "rim": (84, 105), "handle": (136, 135)}
TENTH = 8  # Of the mug's size, in pixels.


def pose(scene, index):
    """The first frame, turned and moved; with its mug's mask, and where `POINTS` are."""
    matrix = cv2.getRotationMatrix2D((90, 135), 0.5 * index, 1)
    matrix[0, 2] += 3 * index
    frame, mug = (
        cv2.warpAffine(p, matrix, (426, 240)) for p in (scene[0][0], np.uint8(scene[0][1] == 1))
    )
    return frame, mug > 0, np.c_[[*POINTS.values()], np.ones(3)] @ matrix.T


def assert_on(keypoints, truth, pixels):
    assert [(point.name, point.visible) for point in keypoints] == [(name, True) for name in POINTS]
    assert (
        np.linalg.norm([(point.x, point.y) for point in keypoints] - truth, axis=1).max() < pixels
    )


def start(scene, **options):
    return KeypointTracker(scene[0][0], POINTS, scene[0][1] == 1, **options)


def test_points_are_carried_between_rare_matches(scene):
    jobs = []

    def counted(function, *arguments):
        jobs.append(function.__name__)
        return run_now(function, *arguments)

    tracker = start(scene, is_frame=True, submit=counted)
    for index in [*range(65), *range(65, 0, -1)]:
        frame, mask, truth = pose(scene, index)
        assert_on(tracker.step(frame, mask), truth, TENTH if index else 1e-3)
    assert jobs.count("_match") == 1


def test_a_lost_object_has_no_points_and_gets_them_back(scene):
    tracker = start(scene, is_frame=True)
    frame, mask, truth = pose(scene, 50)
    for _ in range(3):
        assert {(p.x, p.y, p.visible) for p in tracker.step(frame, 0 * mask > 0)} == {
            (None, None, False)
        }
    assert_on(tracker.step(frame, mask), truth, TENTH)


def test_a_covered_point_is_not_visible(scene):
    tracker = start(scene, is_frame=True)
    frame, mask, _ = pose(scene, 1)
    frame[:, 125:], mask[:, 125:] = 90, False
    assert [(p.visible, p.x is None) for p in tracker.step(frame, mask)[1:]] == [
        (True, False),
        (False, True),
    ]


def test_a_slow_match_is_brought_up_to_date(scene):
    held = []

    def later(function, *arguments):
        held.append((Future(), function(*arguments)))
        return held[-1][0]

    tracker = start(scene, submit=later)
    for index in range(40):
        assert not any(point.visible for point in tracker.step(*pose(scene, index)[:2]))
    Future.set_result(*held[-1])
    frame, mask, truth = pose(scene, 40)
    assert_on(tracker.step(frame, mask), truth, TENTH)


@pytest.mark.parametrize("shape", [(1, 1), (1, 426), (240, 2), (240, 426)])
def test_any_mask_will_do(scene, shape):
    tracker, mask = start(scene, is_frame=True), np.zeros((240, 426), bool)
    mask[: shape[0], : shape[1]] = True
    for _ in range(2):
        assert len(tracker.step(scene[1][0], mask)) == 3


@pytest.mark.parametrize(
    ("keypoints", "cause"),
    [
        ({}, "no keypoints"),
        ({"a": (5, 300)}, "outside"),
        ({"": (5, 5)}, "name"),
        ({"a\n": (5, 5)}, "name"),
        ([None], "two numbers"),
    ],
)
def test_bad_keypoints_are_refused(scene, keypoints, cause):
    with pytest.raises(InputError, match=cause):
        KeypointTracker(scene[0][0], keypoints)


def test_a_plain_object_keeps_its_points_until_its_outline_changes():
    def box_at(x, width=120):
        frame, mask = np.full((240, 426, 3), 200, np.uint8), np.zeros((240, 426), bool)
        mask[60:180, x : x + width] = True
        return frame, mask

    tracker = KeypointTracker(
        box_at(0)[0], [(30, 120)], box_at(0)[1], is_frame=True, submit=lambda *_: Future()
    )
    for x in range(0, 100, 2):
        (point,) = tracker.step(*box_at(x))
        assert (point.x, point.y) == (30 + x, 120)
    assert not tracker.step(*box_at(60, 300))[0].visible


@given(st.lists(st.tuples(*[st.integers(0, 239)] * 4, st.integers(0, 59)), max_size=8))
def test_a_visible_point_is_always_on_the_mask(scene, steps):
    tracker = start(scene, is_frame=True, submit=lambda *_: Future())
    for x, y, width, height, index in steps:
        mask = np.zeros((240, 426), bool)
        mask[y : y + height, x : x + width] = True
        for point in tracker.step(scene[index][0], mask):
            assert 0 <= point.confidence <= 1
            assert point.visible == (point.x is not None) == (point.confidence >= 0.5)
            if point.visible:
                assert np.abs(np.argwhere(mask) - (point.y, point.x)).max(1).min() <= 8


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
def test_matching_and_outlining_on_a_gpu(scene):
    frame, mask, truth = pose(scene, 20)
    assert_on(start(scene, device="cuda").step(frame, mask), truth, TENTH)
    outlined = outline(frame, box_around(mask), device="cuda")
    assert (outlined & mask).sum() > 0.9 * (outlined | mask).sum()

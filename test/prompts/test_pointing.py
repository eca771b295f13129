import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bmvos_ros.media.places import box_around, checked_box, widened
from bmvos_ros.prompts import outline
from bmvos_ros.prompts.pointing import point_at
from bmvos_ros.prompts.sam import Sam
from bmvos_ros.tracking import InputError
from bmvos_ros.training.scoring import region_similarity


def middle(mask):
    return np.argwhere(mask).mean(0)[::-1]


def test_a_box_or_a_click_gives_the_object(scene):
    frame, labels = scene[0]
    assert region_similarity(outline(frame, box_around(labels == 1)), labels == 1) > 0.9
    assert region_similarity(outline(frame, clicks=[middle(labels == 2)]), labels == 2) > 0.9


def test_a_negative_click_takes_a_part_off_a_mask(scene):
    frame, labels = scene[30]
    mended = outline(frame, None, [middle(labels == 1)], [middle(labels == 2)], mask=labels > 0)
    assert region_similarity(mended, labels == 1) > 0.85


def test_a_click_far_from_the_mask_starts_afresh(scene):
    frame, labels = scene[0]
    assert point_at(frame, clicks=[middle(labels == 1)], mask=labels == 1).prior is not None
    assert point_at(frame, clicks=[middle(labels == 2)], mask=labels == 1).prior is None


@pytest.mark.parametrize(
    ("prompt", "cause"),
    [
        ({"box": (50, 50, 20, 90)}, "inverted"),
        ({"box": (50, 50, 50, 90)}, "empty"),
        ({"box": (0.1, 0.1, 0.6, 0.6)}, "in pixels"),
        ({"box": (400, 100, 900, 200)}, "outside the 426x240"),
        ({"box": (0, 0, np.nan, 9)}, "four numbers"),
        ({"box": "0 0 9 9"}, "four numbers"),
        ({"clicks": [(427, 5)]}, r"\(427, 5\) is outside"),
        ({"clicks": [(np.nan, 5)]}, "outside"),
        ({"clicks": (5, 5)}, "in a list"),
        ({"clicks": [(5, 5), (6,)]}, "two numbers"),
        ({"clicks": [(5, 5)] * 1001}, "the limit is 1000"),
        ({"clicks": [(5, 5)], "negative_clicks": [(5, -2)]}, "outside"),
        ({"negative_clicks": [(5, 5)]}, "a click on the object"),
    ],
)
def test_bad_pointing_is_refused_by_name(scene, prompt, cause):
    with pytest.raises(InputError, match=cause):
        outline(scene[0][0], **prompt)


@given(st.tuples(*[st.floats(-60, 160)] * 4), st.floats(0, 1))
def test_an_accepted_box_has_pixels_in_the_picture(box, margin):
    try:
        x0, y0, x1, y1 = accepted = checked_box(box, (80, 100))
    except InputError:
        assert not (0 <= box[0] <= box[2] - 1.01 <= 98 and 0 <= box[1] <= box[3] - 1.01 <= 78)
    else:
        assert 0 <= x0 < x1 <= 100
        assert 0 <= y0 < y1 <= 80
        assert np.ones((80, 100))[widened(accepted, margin, (80, 100))].size >= (x1 - x0) * (
            y1 - y0
        )


def test_without_the_extra_or_its_weights_the_error_says_what_to_do(monkeypatch):
    def unreachable(*_):
        raise OSError

    monkeypatch.setattr("transformers.Sam2VideoConfig.from_pretrained", unreachable)
    with pytest.raises(InputError, match="bmvos download sam"):
        Sam("cpu", 512)
    monkeypatch.setitem(sys.modules, "transformers", None)
    with pytest.raises(InputError, match=r"pip install .*\[prompts\]"):
        Sam("cpu", 512)

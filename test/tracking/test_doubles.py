import numpy as np
import pytest

from bmvos_ros.tracking.doubles import is_scattered, without_doubles


def boxes(*spans):
    mask = np.zeros((40, 120), np.float32)
    for start, stop in spans:
        mask[10:30, start:stop] = 1
    return mask


@pytest.mark.parametrize(
    ("before", "now", "kept"),
    [
        ([(10, 30)], [(12, 32), (70, 90)], [(12, 32)]),  # A double turns up.
        ([(70, 90)], [(8, 32), (72, 92)], [(72, 92)]),  # A larger one.
        ([(10, 30), (40, 56)], [(10, 30), (42, 62)], [(10, 30)]),  # One that had merged parts.
        ([(10, 20)], [(10, 20), (30, 40)], None),  # The rest comes out from behind a pole.
        ([(10, 28), (32, 36)], [(10, 28), (33, 37)], None),  # A pole hides a strip of it.
        ([(10, 28), (40, 44)], [(10, 28), (40, 44)], [(10, 28)]),  # A leak is left behind.
        ([(10, 30)], [(10, 30), (31, 36)], None),  # A crack is no gap.
        ([], [(10, 30), (70, 90)], None),  # Nothing tells which is which.
    ],
)
def test_only_pieces_that_the_object_cannot_have_are_dropped(before, now, kept):
    allowed = without_doubles(boxes(*now) - 0.5, 400, False, lambda: boxes(*before))
    if kept is None:
        assert allowed is None
    else:
        np.testing.assert_array_equal(boxes(*now) * allowed, boxes(*kept))


def test_an_object_that_was_shown_in_pieces_keeps_them():
    pieces = boxes((10, 28), (60, 64))
    assert is_scattered(pieces > 0)
    assert not is_scattered(boxes((10, 30), (31, 36)) > 0)
    assert without_doubles(pieces - 0.5, 400, True, lambda: pieces) is None

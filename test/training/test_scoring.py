import numpy as np
import pytest

from bmvos_ros.training.scoring import contour_accuracy, region_similarity


def right_of(column):
    return np.broadcast_to(np.arange(854) >= column, (480, 854))


def test_region_similarity_is_intersection_over_union():
    assert region_similarity(right_of(754), right_of(454)) == 0.25


@pytest.mark.parametrize(("shift", "expected"), [(0, 1), (8, 1), (9, 0)])
def test_contours_match_within_eight_pixels_at_480p(shift, expected):
    assert contour_accuracy(right_of(400 + shift), right_of(400)) == expected


def test_a_spurious_edge_halves_the_precision():
    assert contour_accuracy(right_of(400) & ~right_of(600), right_of(400)) == pytest.approx(2 / 3)


@pytest.mark.parametrize("measure", [region_similarity, contour_accuracy])
def test_empty_masks(measure):
    nothing = right_of(854)
    assert (measure(nothing, nothing), measure(nothing, right_of(400))) == (1, 0)

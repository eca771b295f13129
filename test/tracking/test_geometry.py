from types import SimpleNamespace

import cv2
import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from bmvos_ros.tracking.geometry import WorkingSize


@given(st.integers(1, 16_000), st.integers(1, 16_000))
def test_the_working_size_is_bounded_and_padded_to_whole_cells(height, width):
    rows, columns = WorkingSize.for_frame(height, width, 480).padded
    assert rows % 16 == columns % 16 == 0
    assert rows * columns <= 1_100_000


@given(st.integers(200, 1500), st.integers(200, 1500), st.sampled_from([1, 4]), st.floats(0.3, 0.7))
def test_a_mask_comes_back_where_it_was(height, width, stride, place):
    mask = np.zeros((height, width), np.uint8)
    centre = round(place * width), round((1 - place) * height)
    cv2.ellipse(mask, centre, (width // 5, height // 5), 0, 0, 360, 1, cv2.FILLED)
    size = WorkingSize.for_frame(height, width, 480)
    margin = cv2.resize(size.fit_mask(mask > 0), None, None, 1 / stride, 1 / stride, cv2.INTER_AREA)
    patch, corner = size.restore(
        SimpleNamespace(margin=margin - 0.5, stride=stride, corner=(0, 0)), height, width
    )
    found, wanted = np.argwhere(patch > 0)[:, ::-1] + corner, np.argwhere(mask)[:, ::-1]
    np.testing.assert_allclose(found.mean(0), wanted.mean(0), atol=0.4)
    np.testing.assert_allclose(len(found), len(wanted), rtol=0.02)

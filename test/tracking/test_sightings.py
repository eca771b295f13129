import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from bmvos_ros.tracking.sightings import Sighting, paint


@given(st.integers(0, 2**16), st.integers(0, 5))
def test_each_pixel_goes_to_the_largest_positive_margin(seed, count):
    rng, margins, sightings = np.random.default_rng(seed), np.zeros((count + 1, 20, 20)), {}
    for object_id in range(1, count + 1):
        patch = rng.integers(-2, 4, rng.integers(1, 12, 2)).astype(np.float32)
        sightings[object_id] = seen = Sighting(patch, tuple(rng.integers(0, 9, 2)), 1.0)
        margins[object_id][seen.region] = patch
    np.testing.assert_array_equal(paint(sightings, (20, 20, 3)), margins.argmax(0))

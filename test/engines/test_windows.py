import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from bmvos_ros.engines.windows import Window, shapes_within, union

sides, places = st.integers(1, 12), st.integers(0, 12)
windows = st.builds(Window, sides, sides, places, places)
WORLD = Window(24, 24)


def shown(picture, window, scale):
    rows, columns, top, left = (scale * cells for cells in window)
    return picture[top : top + rows, left : left + columns]


@given(windows, windows, st.sampled_from([1, 2, 4]))
def test_every_layout_moves_with_the_window(source, target, scale):
    world = np.random.default_rng(0).integers(1, 99, (24 * scale, 24 * scale, 3))
    known = np.zeros_like(world)
    shown(known, source, scale)[:] = given_part = shown(world, source, scale).copy()
    expected = shown(known, target, scale)
    planes = target.planes(np.moveaxis(given_part, 2, 0)[None], source)
    np.testing.assert_array_equal(np.moveaxis(planes[0], 0, 2), expected)
    np.testing.assert_array_equal(target.pixels(given_part[None], source), expected[None])
    outside = -shown(world, target, scale).reshape(1, -1, 3)
    np.testing.assert_array_equal(
        target.pixels(given_part.reshape(1, -1, 3), source, outside),
        np.where(expected.reshape(1, -1, 3), expected.reshape(1, -1, 3), outside),
    )


@given(st.integers(4, 70), st.integers(4, 70), st.integers(0, 2**16))
def test_each_window_holds_its_region_and_lies_in_the_shared_one(rows, columns, seed):
    whole, shapes = Window(rows, columns), shapes_within(rows, columns)
    rng, size = np.random.default_rng(seed), 16 * np.array([columns, rows])
    centres, reaches = rng.uniform(0, size, (2, 2)), rng.uniform(1, 250, (2, 2))
    regions = [(*(at - reach), *(at + reach)) for at, reach in zip(centres, reaches, strict=True)]
    shared = whole.around(union(regions), shapes)
    for region in regions:
        own = shared.around(region, shapes)
        assert own[:2] in [*shapes, whole[:2]]
        for inner, outer in (own, shared), (shared, whole):
            assert inner.planes(np.ones(outer[:2]), outer).all()
        corner = 16 * np.array([own.left, own.top])
        # Windows lie on whole cells, which each of the two may miss by half.
        assert (corner - 16 <= np.maximum(region[:2], 0)).all()
        assert (corner + 16 * np.array(own[1::-1]) + 16 >= np.minimum(region[2:], size)).all()


def test_a_mask_may_touch_the_frames_edge_but_not_a_cut():
    def confined(window, row, column):
        logit = np.full((1, 1, 16, 16), -1.0)
        logit[0, 0, row, column] = 1
        return window.confines(logit, WORLD)

    inside, top_left, bottom_right = Window(4, 4, 9, 9), Window(4, 4), Window(4, 4, 20, 20)
    edges = (3, 8), (8, 3), (12, 8), (8, 12)
    assert [confined(inside, *at) for at in ((4, 4), (11, 11), *edges)] == 2 * [True] + 4 * [False]
    assert [confined(top_left, *at) for at in edges] == [True, True, False, False]
    assert [confined(bottom_right, *at) for at in edges] == [False, False, True, True]
    assert not inside.confines(np.full((1, 1, 16, 16), -1.0), WORLD)

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from torch.nn import functional as F

from bmvos_ros.correspondence.consensus import ask_neighbours, crowding
from bmvos_ros.correspondence.detector import Detection, candidates, holding
from bmvos_ros.correspondence.features import ConvolutionalSpatialTransformer, cell_places, sample
from bmvos_ros.correspondence.region import cut_out


def test_sampling_is_bilinear():
    torch.manual_seed(0)
    grid, cells = torch.randn(5, 7, 3), torch.rand(40, 2) * 9 - 1
    places = (cells / torch.tensor([6, 4]) * 2 - 1)[None, None]
    expected = F.grid_sample(grid.permute(2, 0, 1)[None], places, "bilinear", "border", True)
    torch.testing.assert_close(sample(grid, cells), expected[0, :, 0].T)


@pytest.mark.parametrize("quarter_turns", [0, 1])
def test_the_spatial_transformer_is_a_convolution_with_a_turned_kernel(quarter_turns):
    layer, grid = ConvolutionalSpatialTransformer(4).requires_grad_(False), torch.randn(6, 6, 4)
    layer.pose.bias[0] = quarter_turns * torch.pi / 2
    kernel = layer.kernel.weight.view(4, 3, 3, 4).permute(0, 3, 1, 2).rot90(-quarter_turns, (2, 3))
    expected = F.conv2d(grid.permute(2, 0, 1), kernel, layer.kernel.bias).permute(1, 2, 0)
    torch.testing.assert_close(layer(grid)[1:-1, 1:-1], expected)


def test_neighbours_place_a_point_despite_wrong_matches():
    source = cell_places(12, 12, torch.zeros(1)).flatten(0, 1) / 12
    target = source * torch.tensor([-1, 1]) + torch.tensor([1, 0.1])
    likeness = torch.eye(144)
    likeness[[3, 65, 66, 100]] = likeness[[100, 3, 65, 66]]
    likeness[0, 0] = 0.5
    (motion,) = ask_neighbours(likeness, source, target, source[[65]]).motion
    torch.testing.assert_close(motion[2], target[65], atol=0.01, rtol=0)


def test_a_cell_that_everything_likes_is_crowded():
    likeness = 0.8 * torch.eye(6)
    likeness[:, 2] = 0.85
    assert crowding(likeness).argmax() == 2


@given(st.integers(1, 300), st.integers(1, 300), st.data())
def test_a_region_is_searched_and_maps_back(height, width, data):
    y, x = (data.draw(st.integers(0, side - 1)) for side in (height, width))
    mask = np.zeros((height, width), bool)
    mask[y : y + data.draw(st.integers(1, 99)), x : x + data.draw(st.integers(1, 99))] = True
    cutout = cut_out(np.zeros((height, width, 3), np.uint8), mask, 324)
    grid, pixels = cutout.grid, np.argwhere(mask)[:, ::-1]
    cells = grid.to_cells(pixels)
    assert cutout.pixels.shape[:2] == tuple(16 * np.array(grid.searched.shape))
    assert grid.searched.size < 400
    assert grid.searched[tuple(cells.round().astype(int).T[::-1])].all()
    np.testing.assert_allclose(grid.to_pixels(cells), pixels, atol=1e-6)


def test_the_region_is_the_smallest_object_under_the_points_and_its_kind_elsewhere():
    table, cup, cat = (
        Detection(kind, box)
        for kind, box in enumerate([(0, 0, 500, 500), (40, 40, 90, 90), (200, 0, 300, 90)])
    )
    assert holding(np.array([[50, 50], [92, 60]]), [table, cat, cup]) is cup
    assert holding(np.array([[50, 50]]), [cat]) is None
    assert candidates(cup, [table, cup]) == [cup.box]
    assert candidates(cup, [cat]) == [None, cat.box]

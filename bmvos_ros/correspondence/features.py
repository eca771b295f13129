"""Stage 2: a descriptor for every cell, from hypercolumns and UCN features."""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from bmvos_ros.network.encoders import DinoEncoder

LAYER_SHARES = {6: 0.08, 10: 0.22, 12: 0.7}  # Of a hypercolumn's squared length.
COLUMN_WIDTH, UCN_WIDTH = len(LAYER_SHARES) * DinoEncoder.LAYER_WIDTH, 96
_UCN_SHARE = 0.25


def cell_places(height: int, width: int, like: Tensor) -> Tensor:
    """[H, W, 2] of x, y."""
    axes = torch.meshgrid(torch.arange(width), torch.arange(height), indexing="xy")
    return torch.stack(axes, 2).to(like)


def sample(grid: Tensor, cells: Tensor) -> Tensor:
    """`grid` [H, W, C] at `cells` [..., 2] of x, y -> [..., C], interpolated."""
    last = cells.new_tensor([grid.shape[1] - 1, grid.shape[0] - 1])
    cells = cells.clamp(min=0).minimum(last)
    first = cells.detach().floor().minimum(last - 1)
    right, down = (cells - first).unbind(-1)
    index = (first[..., 1] * grid.shape[1] + first[..., 0]).long()
    corners = index[..., None] + index.new_tensor([0, 1, grid.shape[1], grid.shape[1] + 1])
    shares = [(1 - right) * (1 - down), right * (1 - down), (1 - right) * down, right * down]
    mixed = F.embedding_bag(
        corners.view(-1, 4),
        grid.flatten(0, 1),
        per_sample_weights=torch.stack(shares, -1).view(-1, 4),
        mode="sum",
    )
    return mixed.view(*cells.shape[:-1], -1)


def patches(grid: Tensor, cells: Tensor, spacing: float) -> Tensor:
    """The 3x3 neighbourhood of each of `cells` [..., 2] -> [..., 9, C]."""
    offsets = cell_places(3, 3, cells).flatten(0, 1) - 1
    return sample(grid, cells[..., None, :] + spacing * offsets)


class Hypercolumns(nn.Module):
    """Layers [H, W, C] -> unit vectors. A few channels dwarf the rest until standardised."""

    mean: Tensor
    spread: Tensor

    def __init__(self) -> None:
        super().__init__()
        self.register_buffer("mean", torch.zeros(COLUMN_WIDTH))
        self.register_buffer("spread", torch.ones(COLUMN_WIDTH))

    def forward(self, layers: Tensor) -> Tensor:
        apart = ((layers - self.mean) / self.spread).unflatten(2, (len(LAYER_SHARES), -1))
        lengths = apart.new_tensor([*LAYER_SHARES.values()]).sqrt()
        return (F.normalize(apart, dim=3) * lengths[:, None]).flatten(2)


class ConvolutionalSpatialTransformer(nn.Module):
    """A 3x3 convolution, [H, W, C], whose kernel each cell turns and scales for itself."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.pose = nn.Conv2d(width, 2, 3, padding=1)
        self.kernel = nn.Linear(9 * width, width)
        for parameter in self.pose.parameters():
            nn.init.zeros_(parameter)

    def forward(self, grid: Tensor) -> Tensor:
        angle, growth = self.pose(grid.permute(2, 0, 1))[..., None]
        cos, sin = (wave(angle) * growth.tanh().exp() for wave in (torch.cos, torch.sin))
        x, y = cell_places(3, 3, grid).flatten(0, 1).T - 1
        taps = torch.stack([cos * x - sin * y, sin * x + cos * y], 3)
        places = cell_places(grid.shape[0], grid.shape[1], grid)[:, :, None]
        return self.kernel(sample(grid, places + taps).flatten(2))


class UniversalFeatures(nn.Module):
    """UCN: hypercolumns [H, W, C] -> unit vectors, trained so that matching cells are close."""

    def __init__(self) -> None:
        super().__init__()
        self.narrow = nn.Sequential(nn.Dropout(0.2), nn.Linear(COLUMN_WIDTH, UCN_WIDTH))
        self.transformer = ConvolutionalSpatialTransformer(UCN_WIDTH)

    def forward(self, columns: Tensor) -> Tensor:
        narrow = self.narrow(columns * COLUMN_WIDTH**0.5)
        return F.normalize(narrow + self.transformer(F.gelu(narrow)), dim=2)


def join(columns: Tensor, universal: Tensor | None) -> Tensor:
    """One unit vector per cell. Without UCN features, their place holds zeros."""
    if universal is None:
        return F.pad(columns, (0, UCN_WIDTH))
    return torch.cat([columns * (1 - _UCN_SHARE) ** 0.5, universal * _UCN_SHARE**0.5], 2)

"""What the rest of the object says about where a point goes. The paper has neither step."""

from typing import NamedTuple

import torch
from torch import Tensor

_SOFTNESS, _ROUNDS = 0.05, 3
# Lengths are over the side of a cut-out.
_ROUND_TRIP, _NEAREST, _NEIGHBOURHOOD, _OUTLIER = 0.05, 0.03, 0.15, 0.04


def crowding(likeness: Tensor) -> Tensor:
    """Likeness [M, N] -> [N]: how much too many source cells want each target cell (Sinkhorn)."""
    wish = ((likeness - 1) / _SOFTNESS).exp()
    room = wish.new_ones(wish.shape[1])
    for _ in range(_ROUNDS):
        room = 1 / (1 / (wish @ room) @ wish)
    return -_SOFTNESS * (room.log() - room.log().median())


class Neighbours(NamedTuple):
    motion: Tensor  # [P, 3, 2]: an affine map's linear part, then where the point lands.
    mutual: Tensor  # [P]: the share of the nearest cells that are their match's match.
    likeness: Tensor  # [P]: theirs, with their matches.


def ask_neighbours(likeness: Tensor, source: Tensor, target: Tensor, points: Tensor) -> Neighbours:
    """From likeness [M, N] and places [M, 2] and [N, 2], for points [P, 2] of the source."""
    best, match = likeness.max(1)
    mutual = closeness(source[likeness.argmax(0)[match]] - source, _ROUND_TRIP)
    offsets = source - points[:, None]
    nearest = (-offsets.square().sum(2) / (2 * _NEAREST**2)).softmax(1)
    prior = mutual * (best - best.min() + 1e-3) ** 2 * closeness(offsets, _NEIGHBOURHOOD)
    return Neighbours(
        _robust_affine(offsets, target[match], prior), nearest @ mutual, nearest @ best
    )


def closeness(offsets: Tensor, spread: float) -> Tensor:
    return (-offsets.square().sum(-1) / (2 * spread**2)).exp()


def _robust_affine(offsets: Tensor, goals: Tensor, prior: Tensor) -> Tensor:
    inputs, weights = torch.cat([offsets, torch.ones_like(offsets[..., :1])], 2), prior
    ridge = goals.new_tensor([1e-4, 1e-4, 1e-6]).diag()
    for _ in range(_ROUNDS):
        weighted = (inputs * (weights / (weights.sum(1, keepdim=True) + 1e-30))[..., None]).mT
        maps = torch.linalg.solve(weighted @ inputs + ridge, weighted @ goals)
        weights = prior / (1 + (inputs @ maps - goals).square().sum(2) / _OUTLIER**2) ** 2
    return maps

"""What the rest of the object says about where a point goes. The paper has neither step."""

import torch
from torch import Tensor

_SOFTNESS, _ROUNDS = 0.05, 3
# Lengths are over the side of a cut-out.
_ROUND_TRIP, _NEIGHBOURHOOD, _OUTLIER = 0.05, 0.15, 0.04


def crowding(likeness: Tensor) -> Tensor:
    """Likeness [M, N] -> [N]: how much too many source cells want each target cell (Sinkhorn)."""
    wish = ((likeness - 1) / _SOFTNESS).exp()
    room = wish.new_ones(wish.shape[1])
    for _ in range(_ROUNDS):
        room = 1 / (1 / (wish @ room) @ wish)
    return -_SOFTNESS * (room.log() - room.log().median())


def local_motion(likeness: Tensor, source: Tensor, target: Tensor, points: Tensor) -> Tensor:
    """Fit an affine map around each point to the cells' mutual matches.

    Takes likeness [M, N] and places [M, 2], [N, 2] and [P, 2]. Returns [P, 3, 2]: the linear part,
    then where the point lands.
    """
    best, match = likeness.max(1)
    missed_by = (source[likeness.argmax(0)[match]] - source).square().sum(1)
    trust = (-missed_by / (2 * _ROUND_TRIP**2)).exp() * (best - best.min() + 1e-3) ** 2
    offsets = source - points[:, None]
    prior = trust * (-offsets.square().sum(2) / (2 * _NEIGHBOURHOOD**2)).exp()
    inputs, weights = torch.cat([offsets, torch.ones_like(offsets[..., :1])], 2), prior
    ridge = points.new_tensor([1e-4, 1e-4, 1e-6]).diag()
    for _ in range(_ROUNDS):
        weighted = (inputs * (weights / (weights.sum(1, keepdim=True) + 1e-30))[..., None]).mT
        maps = torch.linalg.solve(weighted @ inputs + ridge, weighted @ target[match])
        weights = prior / (1 + (inputs @ maps - target[match]).square().sum(2) / _OUTLIER**2) ** 2
    return maps

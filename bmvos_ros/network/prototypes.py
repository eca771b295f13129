"""A fixed number of keys that stand for a whole reference frame.

Global matching against prototypes costs a tenth of matching against every pixel.
Prototypes are [B, 2, M, C]: M unit keys each for background and foreground.
"""

import torch
from torch import Tensor
from torch.nn import functional as F

from bmvos_ros.network.matching import class_weights

_ASSIGNMENT_SHARPNESS = 30.0
_CLUSTERING_ROUNDS = 2
_FAMILIAR = 0.8  # The cosine above which a view adds nothing.
_MISTRUST = 0.25  # A view that resembles the other class is probably a leak.


def summarise(keys: Tensor, mask: Tensor, count: int) -> Tensor:
    """Cluster [B, HW, C] keys into `count` prototypes a class, given a [B, 1, H, W] mask."""
    weights = _pure_weights(mask / mask.amax((2, 3), keepdim=True).clamp(min=1e-6))
    # Background next to the object is what the object gets confused with, so it gets more seeds.
    nearness = 1 + 3 * F.max_pool2d(mask, 7, 1, 3).flatten(2)
    prototypes = _seeds(keys, weights * nearness + 1e-9, count)
    for _ in range(_CLUSTERING_ROUNDS):
        prototypes = _pull(prototypes, keys, weights, 1.0)
    # A small object yields identical prototypes; the offsets let them part as it grows.
    steps = torch.arange(count * keys.shape[2], device=keys.device, dtype=torch.float32)
    return prototypes + 0.005 * torch.sin(steps * steps % 1009).view(count, -1)


def follow(prototypes: Tensor, keys: Tensor, mask: Tensor, rate: Tensor) -> Tensor:
    """Move prototypes towards this frame's keys, by a [B, 1 or 2, 1, 1] rate."""
    return torch.where(rate > 0, _pull(prototypes, keys, _pure_weights(mask), rate), prototypes)


def keep_newest(lasting: Tensor, running: Tensor, fixed: int, sure: Tensor) -> Tensor:
    """Where `sure`, each class stores its least familiar running prototype, if that is new.

    The first `fixed` prototypes stay. The rest are a queue, and the oldest leaves.
    """
    swapped = torch.cat([lasting[:, 1:], lasting[:, :1]], 1)
    own, other = ((running @ known.transpose(2, 3)).amax(3, True) for known in (lasting, swapped))
    least, index = torch.maximum(own, other + _MISTRUST).min(2, keepdim=True)
    newest = running.gather(2, index.expand(-1, -1, -1, running.shape[3]))
    stored = torch.cat([lasting[:, :, :fixed], newest, lasting[:, :, fixed:-1]], 2)
    return torch.where(sure & (least < _FAMILIAR), stored, lasting)


def match(prototypes: Tensor, keys: Tensor) -> tuple[Tensor, Tensor]:
    """Surjective matching: each key's best cosine per class, [B, 2, HW].

    Also how well the frame recalls the object: its prototypes' mean best cosine, [B, 1].
    """
    cosines = _cosines(prototypes, keys)
    return cosines.amax(2), cosines[:, 1, ::4].amax(2).mean(1, keepdim=True)


def _pure_weights(mask: Tensor) -> Tensor:
    """Class weights that all but ignore mixed and uncertain pixels."""
    return class_weights(mask) ** 4


def _cosines(prototypes: Tensor, keys: Tensor) -> Tensor:
    """[B, 2, M, HW]."""
    return (prototypes.flatten(1, 2) @ keys.transpose(1, 2)).unflatten(1, (2, -1))


def _seeds(keys: Tensor, weights: Tensor, count: int) -> Tensor:
    """Pick keys at even steps of each class's cumulative weight."""
    cumulative = weights.float().cumsum(2)
    marks = (torch.arange(count, device=keys.device) + 0.5) / count * cumulative[:, :, -1:]
    picked = (cumulative[:, :, None] < marks[..., None]).sum(3).flatten(1)
    return keys.gather(1, picked[..., None].expand(-1, -1, keys.shape[2])).unflatten(1, (2, -1))


def _pull(prototypes: Tensor, keys: Tensor, weights: Tensor, rate: float | Tensor) -> Tensor:
    """One soft k-means step. Prototypes that attract no key stay, and so keep old views."""
    cosines = _cosines(prototypes.detach(), keys.detach())
    shares = (_ASSIGNMENT_SHARPNESS * cosines).softmax(2) * weights[:, :, None]
    mass = shares.sum(3, keepdim=True)
    total = (shares.flatten(1, 2) @ keys).unflatten(1, (2, -1))
    moved = prototypes + rate * (total - mass * prototypes) / (mass + 0.25)
    return F.normalize(moved, dim=3, eps=1e-4)

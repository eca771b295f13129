"""Whether a mask is on the object at all. The head alone settles for the nearest thing to it."""

import torch
from torch import Tensor
from torch.nn import functional as F

_ABSENT_LOGIT = -16.0


def mask_weights(logit: Tensor, *strides: int) -> list[Tensor]:
    """For each stride, [B, HW] weights of the cells that the logit's mask covers."""
    probability = (2 * logit.float()).sigmoid()
    return [F.avg_pool2d(probability, stride).flatten(1) ** 2 for stride in strides]


def mean(scores: Tensor, weights: Tensor) -> Tensor:
    """[B, HW] -> [B, 1]."""
    return (weights * scores).sum(1, keepdim=True) / (weights.sum(1, keepdim=True) + 1e-6)


def keep_if(present: Tensor, logit: Tensor) -> Tensor:
    """Empty the masks for which [B, 1] `present` is false."""
    return torch.where(present[..., None, None], logit, _ABSENT_LOGIT)

"""Whether a mask is on the object at all. The head alone settles for the nearest thing to it."""

import torch
from torch import Tensor
from torch.nn import functional as F

_ABSENT_LOGIT = -16.0


def mean_inside(logit: Tensor, scores: Tensor, stride: int) -> Tensor:
    """Mean of [B, HW] scores, `stride` times coarser than the logit, under its mask: [B, 1]."""
    weights = F.avg_pool2d((2 * logit.float()).sigmoid(), stride).flatten(1) ** 2
    return (weights * scores).sum(1, keepdim=True) / (weights.sum(1, keepdim=True) + 1e-6)


def keep_if(present: Tensor, logit: Tensor) -> Tensor:
    """Empty the masks for which [B, 1] `present` is false."""
    return torch.where(present[..., None, None], logit, _ABSENT_LOGIT)

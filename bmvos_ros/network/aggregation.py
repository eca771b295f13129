"""Soft aggregation: objects compete for each pixel."""

import math

import torch
from torch import Tensor

_LOGIT_LIMIT = math.log(1e7)  # The published model clamps probabilities to 1e-7..1-1e-7.


def aggregate(logits: Tensor) -> Tensor:
    """[objects, ...] logits -> probabilities of the same shape, in fp32.

    Normalising odds is a softmax of logits. The background's probability is the smallest that
    any object leaves it, so its logit is minus the largest.
    """
    logits = logits.float().clamp(-_LOGIT_LIMIT, _LOGIT_LIMIT)
    return torch.cat([-logits.amax(0, keepdim=True), logits]).softmax(0)[1:]


def margins(logits: Tensor) -> Tensor:
    """Each logit less its strongest rival, the background's 0 included.

    At most one margin is positive at a pixel, and that stays true after interpolation.
    """
    order = torch.arange(logits.shape[0], device=logits.device).view(-1, *[1] * (logits.ndim - 1))
    logits = logits.float() * (1 - 2**-22 * order)  # The last bits give a tie to the first.
    best = logits.amax(0, keepdim=True).clamp(min=0)
    runner_up = torch.where(logits < best, logits, 0).amax(0, keepdim=True).clamp(min=0)
    return logits - torch.where(logits < best, best, runner_up)

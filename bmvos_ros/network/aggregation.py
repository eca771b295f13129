"""Soft aggregation: objects compete for each pixel.

Logits are [objects, ...] in fp32, and `library` is theirs: torch or NumPy.
"""

import math
from types import ModuleType
from typing import Any

ABSENT_LOGIT = -16.0
_LOGIT_LIMIT = math.log(1e7)  # The published model clamps probabilities to 1e-7..1-1e-7.


def aggregate(logits: Any, library: ModuleType) -> Any:
    """Each object's probability: its share of the odds.

    The background's probability is the smallest that any object leaves it, so its odds are the
    inverse of the largest.
    """
    logits = logits.clip(-_LOGIT_LIMIT, _LOGIT_LIMIT)
    best = library.amax(logits, 0)
    odds = library.exp(logits - abs(best))  # At most 1, so an exported graph survives fp16.
    return odds / (odds.sum(0) + library.exp(-best - abs(best)))


def margins(logits: Any, library: ModuleType) -> Any:
    """Each logit less its strongest rival, the background's 0 included.

    At most one margin is positive at a pixel, and that stays true after interpolation.
    """
    if len(logits) == 1:
        return logits
    order = library.ones_like(logits.reshape(len(logits), -1)[:, 0]).cumsum(0)
    order = order.reshape(-1, *[1] * (logits.ndim - 1))
    logits = logits * (1 - 2**-22 * order)  # The last bits give a tie to the first.
    best = library.amax(logits, 0).clip(min=0)
    beaten = logits < best
    runner_up = library.amax(logits * beaten, 0).clip(min=0)
    return logits - library.where(beaten, best, runner_up)

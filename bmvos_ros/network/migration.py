"""Tensors of format 1 weight files, brought up to date."""

import torch
from torch import Tensor

from bmvos_ros.network.narrow_head import VERDICTS, WIDTH_S16
from bmvos_ros.network.presence import Presence

_RUNNING, _LOCAL, _FINE = 4, 7, 11 + VERDICTS  # Foreground scores among the evidence.
_STEEPNESS = 100.0


def presence_from_thresholds(least_likeness: float, least_continuity: float) -> dict[str, Tensor]:
    """Format 1 kept a mask that passed either threshold. These layers say the same."""
    layers = {name: torch.zeros_like(t) for name, t in Presence().state_dict().items()}
    layers["hidden.weight"][0, [_RUNNING, _FINE]] = 1 / 6  # Scores are 3 x cosine - 2.
    layers["hidden.weight"][1, _LOCAL] = 1 / 2
    layers["hidden.bias"][:2] = torch.tensor([2 / 3 - least_likeness, -least_continuity])
    layers["odds.weight"][0, :2] = _STEEPNESS
    layers["odds.bias"][0] = -0.1
    return {f"presence.{name}": tensor for name, tensor in layers.items()} | {
        "head.verdicts.weight": torch.zeros(VERDICTS, WIDTH_S16, 1, 1),
        "head.verdicts.bias": torch.zeros(VERDICTS),
    }

"""Whether a mask is on the object at all. The head alone settles for the nearest thing to it."""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from bmvos_ros.network.aggregation import ABSENT_LOGIT
from bmvos_ros.network.narrow_head import VERDICTS

_NEAR = 5  # Cells of 16 pixels.


class Presence(nn.Module):
    """Gives the log odds that most of the candidate lies on the object.

    The evidence is averaged over the candidate, so the frame's size does not matter.
    """

    def __init__(self) -> None:
        super().__init__()
        self.hidden = nn.Linear(9 + 1 + VERDICTS + 3 + 2 + 3, 48)
        self.odds = nn.Linear(48, 1)

    def forward(
        self,
        logit: Tensor,
        scores_s16: Tensor,
        scores_s8: Tensor,
        previous: Tensor,
        verdicts: Tensor,
        recalled: Tensor,
    ) -> tuple[Tensor, Tensor]:
        """Return those odds, and the candidate's continuity; [B, 1] each.

        Continuity is 1 on the previous mask, 2/3 near it, and 0 elsewhere.
        Scores are [B, C, HW]; `previous` is a map at stride 16; `recalled` is [B, 2].
        """
        logit = logit.detach().float()
        s8, s16 = candidate(logit)
        near = F.max_pool2d(previous, 2 * _NEAR + 1, 1, _NEAR).flatten(2)
        previous = previous.flatten(2)
        evidence = [
            mean(torch.cat([scores_s16.detach(), previous, verdicts.flatten(2)], 1), s16),
            mean(scores_s8.detach(), s8),
            recalled.detach(),
            torch.tanh(_peak(logit).flatten(1) / 6),
            torch.tanh(torch.log(s8.sum(2) + 0.1) / 3 - 1),
            previous.amax(2),
        ]
        on, beside = (mean(previous, s16) > 0.1).float(), (mean(near, s16) > 0.3).float()
        hidden = F.relu(self.hidden(torch.cat(evidence, 1)))
        # Spelt out, since on one thread OpenVINO 2026.5 fuses two linear layers and crashes.
        odds = (hidden * self.odds.weight).sum(1, keepdim=True) + self.odds.bias
        return odds, torch.maximum(on, beside * 2 / 3)


def candidate(logit: Tensor) -> tuple[Tensor, Tensor]:
    """[B, 1, HW] weights at strides 8 and 16: the mask or, if it is empty, the likeliest place."""
    cells = logit.flatten(2)  # OpenVINO does not vectorise over a map of one channel.
    raised = 2 * (cells + F.relu(1 - cells.amax(2, keepdim=True)))
    s8 = F.avg_pool2d(raised.sigmoid().view_as(logit), 2)
    return s8.flatten(2) ** 2, F.avg_pool2d(s8, 2).flatten(2) ** 2


def mean(scores: Tensor, weights: Tensor) -> Tensor:
    """[B, C, HW] -> [B, C]."""
    return (weights * scores).sum(2) / (weights.sum(2) + 1e-6)


def keep_if(present: Tensor, logit: Tensor) -> Tensor:
    """Sink the logits for which [B, 1] `present` is false. Their peaks stay where they are."""
    peak = _peak(logit)
    return logit + torch.where(present[..., None, None] & (peak > 0), 0, ABSENT_LOGIT - peak)


def _peak(logit: Tensor) -> Tensor:
    return logit.amax((2, 3), keepdim=True)

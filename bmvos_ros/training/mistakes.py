"""Errors put into the masks that training feeds back, so that a network learns to shed its own."""

import torch
from torch import Tensor
from torch.nn import functional as F

from bmvos_ros.network.narrow import Features


def with_blobs(probability: Tensor) -> Tensor:
    """Add or erase blobs in some of the [B, 1, H, W] masks."""
    clips, device = len(probability), probability.device
    noise = torch.randn(clips, 1, 7, 7, device=device)
    field = F.interpolate(noise, probability.shape[2:], mode="bicubic")
    chance = torch.rand(clips, 1, 1, 1, device=device)
    added = (8 * (field - 1.4)).sigmoid() * (chance < 0.08)
    erased = (8 * (field - 0.5)).sigmoid() * (chance > 0.88)
    return torch.maximum(probability, added) * (1 - erased)


@torch.no_grad()
def with_leaks(probability: Tensor, logit: Tensor, seen: Features, share: float) -> Tensor:
    """In `share` of the masks, add a patch of background that looks like one thing.

    Real leaks are such patches, and start where the network was nearly fooled.
    """
    clips, (rows, columns) = torch.arange(len(logit)), seen.skip_s8.shape[1:3]
    outside = F.max_pool2d(probability, 6, 2, 2) < 0.5
    temptation = (F.avg_pool2d(logit.float(), 2).clamp(-12, 0) / 2).exp()
    seed = torch.multinomial((temptation * outside).flatten(1) + 1e-9, 1)[:, 0]
    row, column = seed // columns, seed % columns

    def likeness(keys: Tensor, cell: Tensor, height: int) -> Tensor:
        cosines = (keys @ keys[clips, cell][..., None]).float().view(len(keys), 1, height, -1)
        return F.interpolate(cosines, logit.shape[2:], mode="bilinear")

    ys, xs = (torch.arange(length, device=seed.device) / 2 for length in logit.shape[2:])
    distance = torch.hypot(ys[:, None] - row.view(-1, 1, 1, 1), xs - column.view(-1, 1, 1, 1))
    score = likeness(seen.fine_key, seed, rows) - distance / rows
    score += likeness(seen.key, row // 2 * (columns // 2) + column // 2, rows // 2)
    ranked = score.flatten(1).sort(1, descending=True).values
    size, chance = torch.rand(2, len(seed), device=seed.device)
    cut = ranked[clips, (ranked.shape[1] * 0.005 * 30**size).long()].view(-1, 1, 1, 1)
    return torch.maximum(
        probability, (40 * (score - cut)).sigmoid() * (chance < share).view_as(cut)
    )

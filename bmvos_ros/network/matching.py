"""Pixel-level matching (section 3.1 of the paper).

Keys are [B, pixels, C] with unit length. Score matrices are [B, Q, R]: query pixels by reference
pixels. That is the paper's S transposed, since OpenVINO's top-K is three times faster this way.
"""

import math

import torch
from torch import Tensor

# (period in cells, weight): together they make local similarity fall smoothly with distance.
_POSITION_WAVES = ((128, 0.15), (40, 0.06), (14, 0.02))


def to_keys(features: Tensor) -> Tensor:
    """[B, C, H, W] features -> [B, HW, C] keys."""
    # Unlike `F.normalize`, this lets OpenVINO keep the channels last throughout.
    features = features.to(torch.promote_types(features.dtype, torch.float32))
    squared_lengths = (features**2).sum(1, keepdim=True).clamp(min=1e-8)
    return (features * squared_lengths.rsqrt()).permute(0, 2, 3, 1).flatten(1, 2)


def with_position(keys: Tensor) -> Tensor:
    """[B, H, W, C] keys, with 12 more channels that make their product fall with distance."""
    batch, rows, columns, _ = keys.shape
    cells = torch.arange(rows * columns, device=keys.device)
    position = torch.stack([cells // columns, cells % columns], 1).unflatten(0, (rows, columns))
    waves = [
        math.sqrt(weight) * wave(position * (2 * math.pi / period))
        for period, weight in _POSITION_WAVES
        for wave in (torch.sin, torch.cos)
    ]
    keys = torch.cat([keys, torch.cat(waves, 2).expand(batch, -1, -1, -1)], 3)
    return keys / math.sqrt(1 + 2 * sum(weight for _, weight in _POSITION_WAVES))


def class_weights(mask: Tensor) -> Tensor:
    """[B, 1, H, W] foreground share -> [B, 2, HW] background and foreground shares."""
    return torch.cat([1 - mask, mask], 1).flatten(2)


def similarity(query: Tensor, reference: Tensor) -> Tensor:
    """Equation 1: cosine similarity, moved to 0..1."""
    return (query @ reference.transpose(1, 2) + 1) / 2


def surjective_match(scores: Tensor, weights: Tensor) -> Tensor:
    """Equation 2, then each query pixel's best score per class: [B, 2, R] weights -> [B, 2, Q]."""
    return (scores[:, None] * weights[:, :, None]).amax(3)


def keep_top_k(scores: Tensor, k: int | None) -> Tensor:
    """The bijective step: a reference pixel keeps its K best scores, and ties with the K-th.

    The rest become its lowest score. `None` is K = infinity. A mask only scales each reference
    pixel's scores, so one result serves every object and both classes.
    """
    if k is None:
        return scores
    cut = top_k_links(scores, k)[0][:, -1:]
    return torch.where(scores < cut, scores.amin(1, keepdim=True), scores)


def top_k_links(scores: Tensor, k: int | None) -> tuple[Tensor, Tensor]:
    """The bijective step as a list: each reference pixel's K best scores and queries, [B, K, R]."""
    queries = scores.shape[1]
    best, chosen = scores.topk(queries if k is None or k > queries else k, dim=1)
    return best, chosen


def banded_links(
    query: Tensor, reference: Tensor, k: int | None, reach: int
) -> tuple[Tensor, Tensor]:
    """`top_k_links` of cosines, for [B, H, W, C] keys, within `reach` rows of each reference pixel.

    At the top and bottom the band slides inwards, so that every row has as many candidates.
    """
    _, rows, columns, _ = query.shape
    row = torch.arange(rows, device=query.device)
    band = row[: 2 * reach + 1]
    first = torch.minimum(row - reach, rows - 1 - band[-1:]).clamp(min=0)
    candidates = query.index_select(1, (first[:, None] + band).flatten())
    candidates = candidates.unflatten(1, (rows, -1)).flatten(2, 3).flatten(0, 1)
    links = top_k_links(candidates @ reference.flatten(0, 1).transpose(1, 2), k)
    best, chosen = (x.unflatten(0, (-1, rows)).transpose(1, 2) for x in links)
    return best.flatten(2), (chosen + first[:, None] * columns).flatten(2)


def transfer(best: Tensor, chosen: Tensor, weights: Tensor, reduce: str) -> Tensor:
    """Carry [B, 2, R] class weights along links to as many queries, by "amax" or "sum".

    A query pixel that no reference pixel chose gets 0.
    """
    carried = (best[:, None] * weights[:, :, None]).flatten(2)
    targets = chosen.flatten(1)[:, None].expand(-1, 2, -1)
    return torch.zeros_like(weights, dtype=carried.dtype).scatter_reduce(
        2, targets, carried, reduce
    )

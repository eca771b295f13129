"""Pixel-level matching (section 3.1 of the paper).

Keys are [B, pixels, C] with unit length. Score matrices are [B, Q, R]: query pixels by reference
pixels. That is the paper's S transposed, since OpenVINO's top-K is three times faster this way.
"""

import torch
from torch import Tensor
from torch.nn import functional as F


def to_keys(features: Tensor) -> Tensor:
    """[B, C, H, W] features -> [B, HW, C] keys."""
    return F.normalize(features.flatten(2).transpose(1, 2), dim=2, eps=1e-4)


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

"""From two regions' descriptors to where each point of one is in the other."""

from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional as F

from bmvos_ros.correspondence.comparator import GAIN, Comparator
from bmvos_ros.correspondence.consensus import ask_neighbours, closeness, crowding
from bmvos_ros.correspondence.features import cell_places, sample

EVIDENCE = 6
_SHORT_LIST = 32
_CROWDING, _SUPPORT = 0.5, 0.3  # Weights, in units of likeness.
_LEEWAY, _REACH = 0.15, 0.13  # Of the neighbours' support and of averaging, over a grid's side.


class Cells:
    """Descriptors [H, W, C], and those of them that are searched as a list."""

    def __init__(self, grid: Tensor, searched: Tensor) -> None:
        self.grid, self.side = grid, searched.numel() ** 0.5
        self.descriptors = grid[searched]
        self.places = cell_places(grid.shape[0], grid.shape[1], grid)[searched]

    def at(self, points: Tensor) -> Tensor:
        return F.normalize(sample(self.grid, points), dim=1)


class Found(NamedTuple):
    points: Tensor  # [P, 2], in cells.
    evidence: Tensor  # [P, 6], from which confidence is estimated.


def search(
    source: Cells, points: Tensor, target: Cells, comparator: Comparator | None, refine: bool
) -> Found:
    """Without `refine` the best cell wins, as in the paper; without `comparator`, the nearest."""
    wanted = source.at(points)
    likeness, dense = wanted @ target.descriptors.T, source.descriptors @ target.descriptors.T
    crowded = _CROWDING * crowding(dense)
    places = source.places / source.side, target.places / target.side
    motion, mutual, near_likeness = ask_neighbours(dense - crowded, *places, points / source.side)
    support = (_support(motion[:, 2], places[1]) - crowded) * refine

    listed = short_list(likeness + support)[1]
    candidates, likeness = target.places[listed], likeness.gather(1, listed)
    scores = GAIN * likeness
    if comparator:
        patches = (
            comparator.patches(source.grid, points),
            comparator.patches(target.grid, candidates),
        )
        scores = comparator(*patches, likeness)
    scores = scores + GAIN * support.gather(1, listed)
    found = candidates[torch.arange(len(points)), scores.argmax(1)]
    if refine:
        # Averaging pulls a point inwards, by as much as it does when matched to its own picture.
        own = wanted @ source.descriptors.T + _support(points / source.side, places[0])
        own, cells = short_list(own)
        bias = _around_best(GAIN * own, source.places[cells], source.side) - points
        pull = (bias[:, None] @ motion[:, :2])[:, 0] * target.side / source.side
        found = _around_best(scores, candidates, target.side) - pull

    reached = target.at(found)
    back = source.places[(reached @ source.descriptors.T).argmax(1)]
    evidence = [
        (wanted * reached).sum(1),
        mutual,
        near_likeness,
        dense.amax(1).mean().expand(len(points)),
        ((back - points).norm(dim=1) / source.side + 0.05).log(),
        ((found / target.side - motion[:, 2]).norm(dim=1) + 0.02).log(),
    ]
    return Found(found, torch.stack(evidence, 1))


def short_list(likeness: Tensor) -> tuple[Tensor, Tensor]:
    """The best of each row, and their indices."""
    return likeness.topk(min(_SHORT_LIST, likeness.shape[1]))


def _support(expected: Tensor, places: Tensor) -> Tensor:
    return _SUPPORT * closeness(places - expected[:, None], _LEEWAY)


def _around_best(scores: Tensor, places: Tensor, side: float) -> Tensor:
    """The mean of the places [P, K, 2] near the best one, by their scores [P, K]."""
    best = places[torch.arange(len(places)), scores.argmax(1)]
    far = (places - best[:, None]).norm(dim=2) > _REACH * side
    return (scores.masked_fill(far, -torch.inf).softmax(1)[..., None] * places).sum(1)

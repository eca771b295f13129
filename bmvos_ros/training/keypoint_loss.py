"""The correspondence paper's two losses, on one pair of views."""

import torch
from torch import Tensor
from torch.nn import functional as F

from bmvos_ros.correspondence.features import join
from bmvos_ros.correspondence.network import CorrespondenceNetwork
from bmvos_ros.correspondence.search import Cells, short_list
from bmvos_ros.training.keypoint_views import View

_MARGIN, _HARD_NEGATIVES = 1.0, 4
_SAME, _DIFFERENT = 0.05, 0.1  # Distances from the true point, over the cut-out's side.
_WITHOUT_UCN = 1 / 3  # The share of pairs that the comparator sees with hypercolumns alone.


def pair_losses(network: CorrespondenceNetwork, first: View, second: View) -> dict[str, Tensor]:
    shared = (first.points + second.points).isfinite().all(1)
    points, truth, views = first.points[shared], second.points[shared], (first, second)
    columns = [network.hypercolumns(view.layers) for view in views]
    universal = [network.universal(grid) for grid in columns]
    source, target = (Cells(grid, v.searched) for grid, v in zip(universal, views, strict=True))
    errors = torch.cdist(truth, target.places) / target.side
    contrastive = _contrastive(source.at(points), target.at(truth), target.descriptors, errors)

    is_alone = torch.rand(()) < _WITHOUT_UCN
    source, target = (
        Cells(join(grid, None if is_alone else learned.detach()), view.searched)
        for grid, learned, view in zip(columns, universal, views, strict=True)
    )
    likeness, listed = short_list(source.at(points) @ target.descriptors.T)
    comparator = network.comparator
    logits = comparator(
        comparator.patches(source.grid, points),
        comparator.patches(target.grid, target.places[listed]),
        likeness,
    )
    return {"contrastive": contrastive, "comparison": _balanced(logits, errors.gather(1, listed))}


def _contrastive(wanted: Tensor, matching: Tensor, others: Tensor, errors: Tensor) -> Tensor:
    """Equation 2, for unit vectors. The negatives are the wrong cells that look most alike."""
    likeness = (wanted @ others.T).masked_fill(errors < _DIFFERENT, -1)
    distances = (2 - 2 * likeness.topk(_HARD_NEGATIVES).values).clamp(min=1e-6).sqrt()
    apart = F.relu(_MARGIN - distances).square().mean()
    return ((wanted - matching).square().sum(1).mean() + _HARD_NEGATIVES * apart) / 2


def _balanced(logits: Tensor, errors: Tensor) -> Tensor:
    """Equation 3, with positives and negatives weighing the same."""
    sides = F.softplus(-logits[errors < _SAME]), F.softplus(logits[errors > _DIFFERENT])
    return torch.stack([side.sum() / max(len(side), 1) for side in sides]).mean()

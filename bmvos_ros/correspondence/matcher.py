"""The three stages, from cut-outs to matches."""

from functools import cache
from pathlib import Path

import numpy as np
import torch

from bmvos_ros.correspondence.descriptions import Description, Matches, Method
from bmvos_ros.correspondence.features import join
from bmvos_ros.correspondence.network import encode, load_correspondence, load_encoder
from bmvos_ros.correspondence.region import Cutout
from bmvos_ros.correspondence.search import Cells, search
from bmvos_ros.engines import resolve_device


class Matcher:
    def __init__(
        self, device: str, weights: str | Path | None = None, method: Method | None = None
    ) -> None:
        self.device, self._method = resolve_device(device), method or Method()
        self._network = load_correspondence(weights, self.device)
        load_encoder(self.device)

    def hypercolumns(self, cutout: Cutout) -> torch.Tensor:
        return self._network.hypercolumns(encode(cutout.pixels, self.device))

    def describe(self, cutout: Cutout) -> Description:
        columns = self.hypercolumns(cutout)
        joined = join(columns, self._network.universal(columns) if self._method.ucn else None)
        return Description(joined.half().cpu().numpy(), cutout.grid)

    def transfer(self, source: Description, points: np.ndarray, target: Description) -> Matches:
        """Where `points` of the source, [N, 2], are in the target."""
        cells = torch.from_numpy(source.grid.to_cells(points)).float().to(self.device)
        comparator = self._network.comparator if self._method.comparator else None
        found = search(
            self._cells(source), cells, self._cells(target), comparator, self._method.refine
        )
        confidence = self._network.confidence(found.evidence)[:, 0].sigmoid()
        return Matches(target.grid.to_pixels(found.points.cpu().numpy()), confidence.cpu().numpy())

    def _cells(self, description: Description) -> Cells:
        grid, searched = (
            torch.from_numpy(values).to(self.device)
            for values in (description.descriptors, description.grid.searched)
        )
        return Cells(grid.float(), searched)


@cache
def load_matcher(device: str, weights: str | Path | None = None) -> Matcher:
    return Matcher(device, weights)

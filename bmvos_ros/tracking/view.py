"""An engine that takes pictures of any size, and reports in their pixels."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from bmvos_ros.engines import Engine, ObjectMemory, Outcome, Region
from bmvos_ros.engines.base import Previous
from bmvos_ros.tracking.doubles import without_doubles
from bmvos_ros.tracking.geometry import WorkingSize
from bmvos_ros.tracking.sightings import Sighting
from bmvos_ros.tracking.window import Place


class Look(NamedTuple):
    seen: Sighting | None
    found: Outcome


class View:
    def __init__(self, model: Engine, size: WorkingSize, prunes: bool) -> None:
        self._engine, self._size, self._prunes = model.for_size(*size.padded), size, prunes

    def start(self, picture: np.ndarray, masks: Iterable[np.ndarray]) -> list[ObjectMemory]:
        return self._engine.start(self._size.fit_frame(picture), map(self._size.fit_mask, masks))

    def look(
        self,
        picture: np.ndarray,
        memories: Sequence[ObjectMemory],
        places: Sequence[Place],
        regions: Sequence[Region | None],
        zoom: float = 1.0,
        corner: tuple[int, int] = (0, 0),
    ) -> Iterator[Look]:
        """`zoom` is this view's over the working size; `corner` is the picture's in the frame."""
        if not memories:
            return

        def prune(at: int, margin: np.ndarray, stride: int, last: Previous) -> np.ndarray | None:
            area = places[at].area * (zoom / stride) ** 2
            return without_doubles(margin, area, places[at].scattered, last)

        frame = self._size.fit_frame(picture)
        padded = [region and self._size.to_padded(region) for region in regions]
        for found in self._engine.step(frame, memories, prune if self._prunes else None, padded):
            patch, (x, y) = self._size.restore(found, picture.shape[0], picture.shape[1])
            seen = Sighting(patch, (corner[0] + x, corner[1] + y), found.confidence)
            yield Look(seen if seen.mask.any() else None, found)

"""An engine that takes pictures of any size, and reports in their pixels."""

import math
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from bmvos_ros.engines import Engine, ObjectMemory
from bmvos_ros.engines.base import Previous
from bmvos_ros.tracking.doubles import without_doubles
from bmvos_ros.tracking.geometry import WorkingSize
from bmvos_ros.tracking.sightings import Sighting
from bmvos_ros.tracking.window import Place


class Look(NamedTuple):
    seen: Sighting | None
    memory: ObjectMemory
    margin: np.ndarray
    confidence: float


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
        zoom: float = 1.0,
        corner: tuple[int, int] = (0, 0),
    ) -> Iterator[Look]:
        """`zoom` is this view's over the working size; `corner` is the picture's in the frame."""
        if not memories:
            return
        pixels = math.prod(self._size.padded)

        def prune(index: int, margin: np.ndarray, previous: Previous) -> np.ndarray | None:
            area = places[index].area * zoom**2 * margin.size / pixels
            return without_doubles(margin, area, places[index].scattered, previous)

        frame = self._size.fit_frame(picture)
        found = self._engine.step(frame, memories, prune if self._prunes else None)
        for margin, confidence, memory in zip(*found, strict=True):
            patch, (x, y) = self._size.restore(margin, picture.shape[0], picture.shape[1])
            seen = Sighting(patch, (corner[0] + x, corner[1] + y), float(confidence))
            yield Look(seen if seen.mask.any() else None, memory, margin, seen.confidence)

"""What the tracker reports about a frame."""

from dataclasses import dataclass
from enum import Enum

import cv2
import numpy as np


class State(str, Enum):
    TRACKING = "TRACKING"
    LOST = "LOST"

    def __str__(self) -> str:
        return self.value


@dataclass(frozen=True)
class TrackedObject:
    """Positions are pixels of the frame; (0, 0) is the centre of the top-left one."""

    id: int
    name: str
    state: State = State.LOST
    confidence: float = 0.0
    centroid: tuple[float, float] | None = None
    box: tuple[int, int, int, int] | None = None  # x0, y0, x1, y1; the ends are exclusive.
    area: int = 0


@dataclass(frozen=True, eq=False)
class Result:
    labels: np.ndarray  # HxW uint8 ids, 0 for background.
    objects: tuple[TrackedObject, ...]  # In order of id, lost ones included.


def measure(
    object_id: int, name: str, patch: np.ndarray, origin: tuple[int, int], confidence: float
) -> TrackedObject:
    """Describe the object whose bool mask is `patch`, with its corner at `origin` (x, y)."""
    if not patch.any():
        return TrackedObject(object_id, name)
    columns, rows = (
        cv2.reduce(patch.view(np.uint8), axis, cv2.REDUCE_SUM, dtype=cv2.CV_32S).ravel()
        for axis in (0, 1)
    )
    xs, ys = np.flatnonzero(columns), np.flatnonzero(rows)
    area, (left, top) = int(rows.sum()), origin
    centroid = left + float(xs @ columns[xs]) / area, top + float(ys @ rows[ys]) / area
    box = left + int(xs[0]), top + int(ys[0]), left + int(xs[-1]) + 1, top + int(ys[-1]) + 1
    return TrackedObject(object_id, name, State.TRACKING, confidence, centroid, box, area)

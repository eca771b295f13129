"""Where each object was seen in one frame, and who gets the pixels that several claim."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from bmvos_ros.media.places import box_around


@dataclass(frozen=True)
class Sighting:
    margin: np.ndarray  # A patch of the frame, positive on the object.
    corner: tuple[int, int]  # x, y
    confidence: float

    @cached_property
    def mask(self) -> np.ndarray:
        return self.margin > 0

    @property
    def region(self) -> tuple[slice, slice]:
        (x, y), (height, width) = self.corner, self.margin.shape
        return slice(y, y + height), slice(x, x + width)

    @property
    def box(self) -> np.ndarray:
        return np.array(box_around(self.mask)) + np.tile(self.corner, 2)

    def whole_mask(self, shape: tuple[int, ...]) -> np.ndarray:
        mask = np.zeros(shape[:2], bool)
        mask[self.region] = self.mask
        return mask


def paint(sightings: dict[int, Sighting], shape: tuple[int, ...]) -> np.ndarray:
    """Return each pixel's id: that of the largest positive margin."""
    labels, best = np.zeros(shape[:2], np.uint8), np.zeros(shape[:2], np.float32)
    for object_id, seen in sightings.items():
        won = seen.mask
        if len(sightings) > 1:
            won = seen.margin > best[seen.region]
            np.maximum(best[seen.region], seen.margin, out=best[seen.region])
        np.putmask(labels[seen.region], won, object_id)
    return labels

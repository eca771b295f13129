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
    labels = np.zeros(shape[:2], np.uint8)
    for object_id, seen in sightings.items():
        owners, won = labels[seen.region], seen.mask
        if owners.any():
            for rival in np.unique(owners[won & (owners > 0)]):
                rows, columns = np.nonzero(won & (owners == rival))
                x, y = np.subtract(seen.corner, sightings[rival].corner)
                beaten = seen.margin[rows, columns] > sightings[rival].margin[rows + y, columns + x]
                owners[rows[beaten], columns[beaten]] = 0
            won = won & (owners == 0)
        owners |= won.view(np.uint8) * np.uint8(object_id)
    return labels

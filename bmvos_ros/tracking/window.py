"""Where an object is, and the part of the frame that a close-up of it shows."""

from dataclasses import dataclass, replace

import numpy as np

from bmvos_ros.engines import Region
from bmvos_ros.tracking.geometry import WorkingSize

# The object's longer side, as shares of a close-up's: below one a close-up begins, at the next it
# is kept, and above the last it ends.
ENTER, FILL, LEAVE = 0.3, 0.4, 0.45
_MOST_ZOOM = 2.5
_CONTEXT, _GROWTH = 32, 0.05  # Around a mask: pixels, and a share of its sides.
_LEAD = 0.6  # How much of the last movement the window expects again.


@dataclass(frozen=True)
class Place:
    """In pixels of the working size. Sizes shrink slowly, since an object may be partly covered."""

    centre: np.ndarray
    extent: float  # The longer side.
    area: float
    velocity: np.ndarray
    sides: np.ndarray  # Width and height.
    scattered: bool = False  # The prompt was in several pieces.

    def moved_to(self, seen: "Place") -> "Place":
        extent = min(max(seen.extent, 0.97 * self.extent), 1.25 * self.extent)
        area = min(max(seen.area, 0.98 * self.area), 1.05 * self.area)
        sides = np.maximum(seen.sides, 0.97 * self.sides)
        return Place(seen.centre, extent, area, seen.centre - self.centre, sides, self.scattered)

    def found_at(self, seen: "Place") -> "Place":
        extent, area = max(seen.extent, self.extent), max(seen.area, self.area)
        return replace(seen, extent=extent, area=area, scattered=self.scattered)

    def surroundings(self) -> Region:
        """Where the next frame's mask will be, with the context it needs."""
        reach = (0.5 + _GROWTH) * self.sides + _CONTEXT + _LEAD * np.abs(self.velocity)
        aim = self.centre + _LEAD * self.velocity
        return (*(aim - reach).tolist(), *(aim + reach).tolist())

    def window(self, side: int, size: WorkingSize, frame: np.ndarray) -> tuple[slice, slice]:
        """The rows and columns of the frame for a close-up of `side` pixels."""
        full = np.array(frame.shape[1::-1])
        scale = full / (size.width, size.height)
        length = np.clip(np.round(side / self.zoom(side) * scale), 1, full).astype(int)
        aim = (self.centre + _LEAD * self.velocity) * scale
        x, y = np.clip(np.round(aim - length / 2), 0, full - length).astype(int)
        return slice(int(y), y + length[1]), slice(int(x), x + length[0])

    def zoom(self, side: int) -> float:
        return min(max(FILL * side / self.extent, 1), _MOST_ZOOM)

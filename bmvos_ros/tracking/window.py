"""The part of the frame that a close-up shows, and how it follows a small object."""

from dataclasses import dataclass

import numpy as np

from bmvos_ros.tracking.geometry import WorkingSize

# The object's longer side, as shares of a close-up's: below one a close-up begins, at the next it
# is kept, and above the last it ends.
ENTER, FILL, LEAVE = 0.3, 0.4, 0.45
_MOST_ZOOM = 2.5
_LEAD = 0.6  # How much of the last movement the window expects again.


@dataclass(frozen=True)
class Place:
    """Where an object was last seen, in pixels of the working size."""

    centre: np.ndarray
    extent: float  # Its longer side. It shrinks slowly, since an object may be partly covered.
    velocity: np.ndarray

    @classmethod
    def of_box(cls, box: np.ndarray) -> "Place":
        return cls((box[:2] + box[2:]) / 2, float(max(box[2:] - box[:2])), np.zeros(2))

    def moved_to(self, seen: "Place") -> "Place":
        extent = min(max(seen.extent, 0.97 * self.extent), 1.25 * self.extent)
        return Place(seen.centre, extent, seen.centre - self.centre)

    def window(self, side: int, size: WorkingSize, frame: np.ndarray) -> tuple[slice, slice]:
        """The rows and columns of the frame for a close-up of `side` pixels."""
        span = min(max(self.extent / FILL, side / _MOST_ZOOM), side)
        full = np.array(frame.shape[1::-1])
        zoom = full / (size.width, size.height)
        length = np.clip(np.round(span * zoom), 1, full).astype(int)
        aim = (self.centre + _LEAD * self.velocity) * zoom
        x, y = np.clip(np.round(aim - length / 2), 0, full - length).astype(int)
        return slice(y, y + length[1]), slice(x, x + length[0])

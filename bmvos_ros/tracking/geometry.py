"""Between a frame's pixels and the padded picture that the network works on."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from bmvos_ros.engines import Outcome, Region
from bmvos_ros.limits import CELL, MIN_WORKING_SIDE
from bmvos_ros.media.places import box_around

_WIDEST_ASPECT = 2.0  # Beyond it, the area stops growing.


@dataclass(frozen=True)
class WorkingSize:
    """The size that frames are resized to, before padding."""

    height: int
    width: int

    @classmethod
    def for_frame(cls, height: int, width: int, shorter_side: int) -> "WorkingSize":
        scale = min(
            1.0,
            shorter_side / min(height, width),
            shorter_side * math.sqrt(_WIDEST_ASPECT / (height * width)),
        )
        return cls(*(max(MIN_WORKING_SIDE, round(side * scale)) for side in (height, width)))

    @property
    def padded(self) -> tuple[int, int]:
        return self.height + -self.height % CELL, self.width + -self.width % CELL

    @property
    def _corner(self) -> tuple[int, int]:
        """Padding above and to the left, which gets the odd pixel."""
        return (-self.height % CELL + 1) // 2, (-self.width % CELL + 1) // 2

    def fit_frame(self, frame: np.ndarray) -> np.ndarray:
        if frame.strides[2] < 0:  # `bgr[..., ::-1]`, which OpenCV would first copy, slowly.
            return cv2.cvtColor(self.fit_frame(frame[..., ::-1]), cv2.COLOR_BGR2RGB)
        # Exact halving is ten times faster than area resampling by any other factor.
        while frame.shape[0] >= 2 * self.height and frame.shape[1] >= 2 * self.width:
            half = frame.shape[1] // 2, frame.shape[0] // 2
            frame = cv2.resize(frame, half, interpolation=cv2.INTER_LINEAR)
        return self._fit(frame, cv2.INTER_LINEAR)

    def fit_mask(self, mask: np.ndarray) -> np.ndarray:
        """Bool -> float32 shares, so that a thin object survives shrinking."""
        return self._fit(mask.astype(np.float32), cv2.INTER_AREA)

    def restore(
        self, found: Outcome, height: int, width: int
    ) -> tuple[np.ndarray, tuple[int, int]]:
        """The margin, in the pixels of a frame of this size.

        Return the patch around its positive values, and that patch's corner (x, y).
        """
        x0, y0, x1, y1 = box_around(found.margin > 0)
        if not x1:
            return np.zeros((0, 0), np.float32), (0, 0)
        left, top = self._offset(found)
        x0, x1, x_step, x_start = _span(x0, x1, found.stride, left, self.width, width)
        y0, y1, y_step, y_start = _span(y0, y1, found.stride, top, self.height, height)
        if x1 <= x0 or y1 <= y0:  # It lies in the padding.
            return np.zeros((0, 0), np.float32), (0, 0)
        patch = cv2.warpAffine(
            found.margin,
            np.array([[x_step, 0, x_start], [0, y_step, y_start]]),
            (x1 - x0, y1 - y0),
            flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP,
            borderMode=cv2.BORDER_REPLICATE,
        )
        return patch, (x0, y0)

    def peak(self, found: Outcome) -> np.ndarray:
        """Where the margin is highest, as (x, y) in pixels of this size."""
        return (np.array(cv2.minMaxLoc(found.margin)[3]) + 0.5) * found.stride - self._offset(found)

    def to_padded(self, region: Region) -> Region:
        (x0, y0, x1, y1), (top, left) = region, self._corner
        return x0 + left, y0 + top, x1 + left, y1 + top

    def _offset(self, found: Outcome) -> tuple[int, int]:
        """Where the unpadded picture begins in the margin's window, as x and y."""
        return self._corner[1] - found.corner[0], self._corner[0] - found.corner[1]

    def _fit(self, picture: np.ndarray, interpolation: int) -> np.ndarray:
        if picture.shape[:2] != (self.height, self.width):
            picture = cv2.resize(picture, (self.width, self.height), interpolation=interpolation)
        top, left = self._corner
        bottom, right = self.padded[0] - self.height - top, self.padded[1] - self.width - left
        return cv2.copyMakeBorder(picture, top, bottom, left, right, cv2.BORDER_REFLECT_101)


def _span(
    first: int, end: int, stride: int, padding: int, working: int, full: int
) -> tuple[int, int, float, float]:
    """Along one axis: the frame pixels near these cells, and the map from pixels to cells."""
    zoom = full / working
    start = max(0, math.floor(((first - 1) * stride - padding) * zoom))
    stop = min(full, math.ceil(((end + 1) * stride - padding) * zoom))
    return start, stop, 1 / (zoom * stride), ((start + 0.5) / zoom + padding) / stride - 0.5

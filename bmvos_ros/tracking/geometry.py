"""Between a frame's pixels and the padded picture that the network works on."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from bmvos_ros.limits import MIN_WORKING_SIDE

_CELL = 16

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
        return self.height + -self.height % _CELL, self.width + -self.width % _CELL

    @property
    def _corner(self) -> tuple[int, int]:
        """Padding above and to the left, which gets the odd pixel."""
        return (-self.height % _CELL + 1) // 2, (-self.width % _CELL + 1) // 2

    def fit_frame(self, frame: np.ndarray) -> np.ndarray:
        # Exact halving is ten times faster than area resampling by any other factor.
        while frame.shape[0] >= 2 * self.height and frame.shape[1] >= 2 * self.width:
            half = frame.shape[1] // 2, frame.shape[0] // 2
            frame = cv2.resize(frame, half, interpolation=cv2.INTER_LINEAR)
        return self._fit(frame, cv2.INTER_LINEAR)

    def fit_mask(self, mask: np.ndarray) -> np.ndarray:
        """Bool -> float32 shares, so that a thin object survives shrinking."""
        return self._fit(mask.astype(np.float32), cv2.INTER_AREA)

    def restore(
        self, margin: np.ndarray, height: int, width: int
    ) -> tuple[np.ndarray, tuple[int, int]]:
        """`margin`, a map of the padded picture, in the pixels of a frame of this size.

        Return the patch around its positive values, and that patch's corner (x, y).
        """
        x, y, columns, rows = cv2.boundingRect((margin > 0).view(np.uint8))
        stride = self.padded[0] / margin.shape[0]
        top, left = self._corner
        x0, x1, x_step, x_start = _span(x, columns, stride, left, self.width, width)
        y0, y1, y_step, y_start = _span(y, rows, stride, top, self.height, height)
        if not columns or x1 <= x0 or y1 <= y0:
            return np.zeros((0, 0), np.float32), (0, 0)
        patch = cv2.warpAffine(
            margin,
            np.array([[x_step, 0, x_start], [0, y_step, y_start]]),
            (x1 - x0, y1 - y0),
            flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP,
            borderMode=cv2.BORDER_REPLICATE,
        )
        return patch, (x0, y0)

    def peak(self, margin: np.ndarray) -> np.ndarray:
        """Where `margin` is highest, as (x, y) in pixels of this size."""
        cell = np.array(cv2.minMaxLoc(margin)[3])
        return (cell + 0.5) * self.padded[0] / margin.shape[0] - self._corner[::-1]

    def _fit(self, picture: np.ndarray, interpolation: int) -> np.ndarray:
        if picture.shape[:2] != (self.height, self.width):
            picture = cv2.resize(picture, (self.width, self.height), interpolation=interpolation)
        top, left = self._corner
        bottom, right = self.padded[0] - self.height - top, self.padded[1] - self.width - left
        return cv2.copyMakeBorder(picture, top, bottom, left, right, cv2.BORDER_REFLECT_101)


def _span(
    first: int, cells: int, stride: float, padding: int, working: int, full: int
) -> tuple[int, int, float, float]:
    """Along one axis: the frame pixels near these cells, and the map from pixels to cells."""
    zoom = full / working
    start = max(0, math.floor(((first - 1) * stride - padding) * zoom))
    stop = min(full, math.ceil(((first + cells + 1) * stride - padding) * zoom))
    return start, stop, 1 / (zoom * stride), ((start + 0.5) / zoom + padding) / stride - 0.5

"""What a mask's outline says: a point well inside it, and its long axis."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from bmvos_ros.tracking import TrackedObject

_SAMPLES = 1000  # A grid of this many mask pixels, so that large masks cost no more.


@dataclass(frozen=True, eq=False)
class Shape:
    columns: np.ndarray  # The sampled pixels.
    rows: np.ndarray
    clearance: np.ndarray  # Of each from the outline: 1 for the deepest.
    inside_point: tuple[float, float]
    orientation: float
    elongation: float


def measure_shape(labels: np.ndarray, item: TrackedObject) -> Shape:
    assert item.box
    assert item.centroid
    x0, y0, x1, y1 = item.box
    stride = max(1, round(math.sqrt(item.area / _SAMPLES)))
    x0 += int(np.argmax(labels[y0, x0:x1] == item.id)) % stride  # So the grid cannot miss.
    grid = (labels[y0:y1:stride, x0:x1:stride] == item.id).view(np.uint8)
    padded = cv2.copyMakeBorder(grid, 1, 1, 1, 1, cv2.BORDER_CONSTANT, value=(0,))
    distance = cv2.distanceTransform(padded, cv2.DIST_L2, 3)[1:-1, 1:-1]
    rows, columns = np.nonzero(grid)
    clearance = distance[rows, columns]
    clearance /= clearance.max()
    columns, rows = x0 + stride * columns, y0 + stride * rows

    # Of the deep pixels, the one nearest the centroid: the deepest alone jumps along a ridge.
    offsets = (columns - item.centroid[0]) ** 2 + (rows - item.centroid[1]) ** 2
    best = np.where(clearance >= 0.8, offsets, np.inf).argmin()

    moments = cv2.moments(grid, binaryImage=True)
    xx, yy, xy = (moments[name] / moments["m00"] for name in ("mu20", "mu02", "mu11"))
    mean, spread = (xx + yy) / 2 + 1 / 12, math.hypot((xx - yy) / 2, xy)  # 1/12: a cell's own.
    return Shape(
        columns,
        rows,
        clearance,
        inside_point=(float(columns[best]), float(rows[best])),
        orientation=math.atan2(2 * xy, xx - yy) / 2,
        elongation=math.sqrt((mean + spread) / (mean - spread)),
    )

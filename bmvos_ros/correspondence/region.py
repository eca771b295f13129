"""Stage 1: the object's extended region, cut out so that it fills the encoder's view."""

import math
from dataclasses import dataclass, replace

import cv2
import numpy as np

from bmvos_ros.limits import CELL
from bmvos_ros.media.places import Box, box_around, spanning, widened

STILL_CELLS, LIVE_CELLS = 900, 324  # A cut-out's area.
_CONTEXT, _EXTENSION = 0.12, 0.06  # Seen and searched around the object, over its longer side.

Region = np.ndarray | Box | None  # A bool mask, a box, or the whole picture.


@dataclass(frozen=True, eq=False)
class Grid:
    """Cells laid over part of a picture. Cell (0, 0) is the centre of the first."""

    corner: np.ndarray  # x, y
    step: np.ndarray  # Pixels per cell.
    searched: np.ndarray  # [H, W] bool: the extended region.

    def to_cells(self, pixels: np.ndarray) -> np.ndarray:
        return np.asarray((pixels + 0.5 - self.corner) / self.step - 0.5)

    def to_pixels(self, cells: np.ndarray) -> np.ndarray:
        return np.asarray((cells + 0.5) * self.step + self.corner - 0.5)

    @property
    def window(self) -> tuple[slice, slice]:
        """The picture's rows and columns that it covers."""
        (x0, y0), (x1, y1) = self.corner, self.corner + self.step * self.searched.shape[::-1]
        return slice(y0, round(y1)), slice(x0, round(x1))

    def shares(self, mask: np.ndarray) -> np.ndarray:
        """How much of each cell the picture's bool mask covers."""
        part = mask[self.window].astype(np.float32)
        return cv2.resize(part, self.searched.shape[::-1], interpolation=cv2.INTER_AREA)


@dataclass(frozen=True, eq=False)
class Cutout:
    pixels: np.ndarray  # [16 H, 16 W, 3]
    grid: Grid


def cut_out(
    picture: np.ndarray, region: Region, cells: int, including: np.ndarray | None = None
) -> Cutout:
    """`including` is points, [N, 2], to keep in view even if they are outside the region."""
    if isinstance(region, np.ndarray):
        box: Box = box_around(region)
    else:
        box = region or (0, 0, picture.shape[1], picture.shape[0])
    if including is not None:
        box = spanning(box, including)
    rows, columns = window = widened(box, _CONTEXT, picture.shape)
    size = np.array([columns.stop - columns.start, rows.stop - rows.start])
    counts = np.round(size * math.sqrt(cells / size.prod())).clip(4, cells // 4).astype(int)
    corner, step = np.array([columns.start, rows.start]), size / counts
    grid = Grid(corner, step, np.ones(counts[::-1], bool))
    reach = _EXTENSION * max(box[2] - box[0], box[3] - box[1])
    if isinstance(region, np.ndarray):
        gaps = cv2.distanceTransform((grid.shares(region) == 0).view(np.uint8), cv2.DIST_L2, 3)
        searched = gaps <= max(1, reach / step.mean())
    else:
        centres = (np.stack(np.meshgrid(*map(np.arange, counts)), 2) + 0.5) * step + corner
        outside = np.maximum(np.array(box[:2]) - centres, centres - np.array(box[2:]))
        searched = (outside <= np.maximum(reach, step)).all(2)
    shrinking = cv2.INTER_AREA if step.min() > CELL else cv2.INTER_CUBIC
    pixels = cv2.resize(picture[window], (counts * CELL).tolist(), interpolation=shrinking)
    return Cutout(pixels, replace(grid, searched=searched))

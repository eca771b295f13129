"""Parts of a frame. A CPU encodes the objects' surroundings, and decodes each in its own."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from bmvos_ros.limits import CELL

Region = tuple[float, float, float, float]  # x0, y0, x1, y1, in pixels.
Shape = tuple[int, int]  # Rows and columns of cells.

# `paper` stays as published, and DINOv2's every feature depends on the whole frame.
WINDOWED_MODEL = "fast"
# Each shape is compiled before the first frame, in time and memory, so there are few.
_SHAPES = (16, 16), (22, 22), (30, 30), (30, 42)
_LARGEST_SHARE = 0.8  # Of the frame; from there on a window saves too little.


def shapes_within(rows: int, columns: int) -> list[Shape]:
    """Smallest first. Wide shapes stand upright in an upright frame."""
    shapes = (shape if rows <= columns else shape[::-1] for shape in _SHAPES)
    fitted = {(min(shape[0], rows), min(shape[1], columns)) for shape in shapes}
    useful = (shape for shape in fitted if math.prod(shape) < _LARGEST_SHARE * rows * columns)
    return sorted(useful, key=lambda shape: (math.prod(shape), shape))


def union(regions: Sequence[Region | None]) -> Region | None:
    """None stands for anywhere."""
    if None in regions:
        return None
    x0, y0, x1, y1 = zip(*regions, strict=True)
    return min(x0), min(y0), max(x1), max(y1)


class Window(NamedTuple):
    """In cells. An array that stays in its window is left alone, so it need not be NumPy's."""

    rows: int
    columns: int
    top: int = 0
    left: int = 0

    def around(self, region: Region | None, shapes: list[Shape]) -> "Window":
        """The first of `shapes` that fits in this window and holds its part of `region`."""
        if region is None:
            return self
        x0, x1 = (min(max(x / CELL - self.left, 0), self.columns) for x in region[::2])
        y0, y1 = (min(max(y / CELL - self.top, 0), self.rows) for y in region[1::2])
        for rows, columns in shapes:
            if y1 - y0 <= rows <= self.rows and x1 - x0 <= columns <= self.columns:
                top = min(max(round((y0 + y1 - rows) / 2), 0), self.rows - rows)
                left = min(max(round((x0 + x1 - columns) / 2), 0), self.columns - columns)
                return Window(rows, columns, self.top + top, self.left + left)
        return self

    def planes(self, planes: Any, source: "Window", outside: Any = 0) -> Any:
        """[..., H, W] of `source`, at any stride, as this window shows it."""
        if source == self:
            return planes
        down, across = planes.shape[-2] // source.rows, planes.shape[-1] // source.columns
        shared = planes[source._overlap(self, down, across)]
        shape = *planes.shape[:-2], down * self.rows, across * self.columns
        if shared.shape == shape:
            return shared.copy()
        moved = np.full(shape, outside, planes.dtype)
        moved[self._overlap(source, down, across)] = shared
        return moved

    def pixels(self, pixels: Any, source: "Window", outside: Any = None) -> Any:
        """`planes` for [1, H, W, C], or [1, HW, C]. `outside` is shaped like the result."""
        if source == self:
            return pixels
        channels = pixels.shape[-1]
        scale = math.isqrt(pixels.size // (channels * source.rows * source.columns))
        outside = 0 if outside is None else outside.reshape(scale * self.rows, -1)
        lines = self.planes(pixels.reshape(scale * source.rows, -1), source, outside)
        return lines.reshape(1, *lines.shape[: pixels.ndim - 3], -1, channels)

    def confines(self, logit: np.ndarray, frame: "Window") -> bool:
        """Whether there is a mask, and it keeps a cell away from each side that cuts the frame."""
        mask, rim = logit[0, 0] > 0, logit.shape[2] // self.rows
        for lines, before, spare in (
            (mask.any(1), self.top, frame.rows - self.rows),
            (mask.any(0), self.left, frame.columns - self.columns),
        ):
            if (before > 0 and lines[:rim].any()) or (before < spare and lines[-rim:].any()):
                return False
        return bool(lines.any())

    def _overlap(self, other: "Window", down: int, across: int) -> tuple[Any, slice, slice]:
        top, left = other.top - self.top, other.left - self.left
        return (
            ...,
            slice(down * max(top, 0), down * max(top + other.rows, 0)),
            slice(across * max(left, 0), across * max(left + other.columns, 0)),
        )

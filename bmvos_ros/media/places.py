"""Points and boxes as people give them. (0, 0) is the centre of a picture's top-left pixel."""

from typing import Any

import numpy as np

from bmvos_ros.errors import InputError
from bmvos_ros.limits import MAX_POINTS

Box = tuple[float, float, float, float]  # x0, y0, x1, y1; the ends are exclusive.


def as_points(points: Any, what: str) -> np.ndarray:
    """Return [N, 2] of x, y."""
    values = _numbers(points, f"each {what} must be two numbers, x and y")
    if values.shape != (0,) and (values.ndim != 2 or values.shape[1] != 2):
        raise InputError(f"each {what} must be two numbers, x and y, in a list")
    if len(values) > MAX_POINTS:
        raise InputError(f"{len(values)} {what}s were given; the limit is {MAX_POINTS}")
    return values.reshape(-1, 2)


def checked_points(points: Any, shape: tuple[int, ...], what: str) -> np.ndarray:
    """`as_points`, in a picture of this shape. Viewers round, so they may lie on its far edge."""
    values, (height, width) = as_points(points, what), shape[:2]
    for x, y in values:
        if not (-0.5 <= x <= width and -0.5 <= y <= height):
            raise InputError(f"the {what} ({x:g}, {y:g}) is outside the {width}x{height} picture")
    return values


def checked_box(box: Any, shape: tuple[int, ...]) -> Box:
    """Detectors' boxes often overhang the picture, so a box is cut to it if most of it is left."""
    form = "a box must be four numbers, x0 y0 x1 y1"
    values, (height, width) = _numbers(box, form), shape[:2]
    if values.shape != (4,) or not np.isfinite(values).all():
        raise InputError(form)
    named, sides = "the box ({:g}, {:g}, {:g}, {:g})".format(*values), values[2:] - values[:2]
    if sides.min() < 0:
        raise InputError(f"{named} is inverted; give its top left corner, then its bottom right")
    if sides.min() < 1:
        raise InputError(f"{named} is empty; its corners are in pixels")
    x0, y0, x1, y1 = np.clip(values, 0, [width, height] * 2).tolist()
    if min((x1 - x0) / sides[0], (y1 - y0) / sides[1]) < 0.5:
        raise InputError(f"{named} is mostly outside the {width}x{height} picture")
    return x0, y0, x1, y1


def box_around(mask: np.ndarray) -> tuple[int, int, int, int]:
    """All zero for an empty mask. Several times quicker than `cv2.boundingRect`."""
    if not len(rows := np.flatnonzero(mask.any(1))):
        return 0, 0, 0, 0
    columns = np.flatnonzero(mask[rows[0] : rows[-1] + 1].any(0))
    return int(columns[0]), int(rows[0]), int(columns[-1]) + 1, int(rows[-1]) + 1


def spanning(box: Box, points: np.ndarray) -> Box:
    """The box, grown to hold the points."""
    corners = np.vstack([np.reshape(box, (2, 2)), points])
    return (*corners.min(0), *corners.max(0))


def pixels_at(points: np.ndarray, shape: tuple[int, ...]) -> tuple[np.ndarray, np.ndarray]:
    """The rows and columns nearest to points, as an index."""
    columns, rows = points.round().clip(0, np.subtract(shape[1::-1], 1)).astype(int).T
    return rows, columns


def widened(box: Box, margin: float, shape: tuple[int, ...]) -> tuple[slice, slice]:
    """The rows and columns of a box, and of `margin` times its longer side around it."""
    x0, y0, x1, y1 = box
    reach = margin * max(x1 - x0, y1 - y0)
    first = np.floor([y0 - reach, x0 - reach]).clip(0, np.subtract(shape[:2], 1)).astype(int)
    last = np.ceil([y1 + reach, x1 + reach]).clip(first + 1, shape[:2]).astype(int)
    return slice(int(first[0]), int(last[0])), slice(int(first[1]), int(last[1]))


def _numbers(values: Any, form: str) -> np.ndarray:
    try:
        numbers = np.asarray(values)
    except ValueError as error:
        raise InputError(form) from error
    if numbers.dtype.kind not in "iuf":
        raise InputError(form)
    return numbers.astype(float)

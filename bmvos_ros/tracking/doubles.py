"""An object is in one place. Once that place holds all of it, a second piece is something else."""

from collections.abc import Callable

import cv2
import numpy as np

from bmvos_ros.media.places import box_around

_WHOLE = 0.75  # Of its usual area, from which one piece counts as the whole object.
_TOO_MUCH = 1.5
_JOINED = 0.12  # Pieces closer than this, in roots of that area, are one.
_LEFT_BEHIND = 0.3  # The further gap, in the same unit, from which a piece is a leak that stayed.
_SKETCH_SIDE = 128


def without_doubles(
    margin: np.ndarray, usual_area: float, scattered: bool, previous: Callable[[], np.ndarray]
) -> np.ndarray | None:
    """Return the cells that may belong to the object, or None if all may. Areas are in cells."""
    mask = margin > 0
    count, pieces = _pieces(mask, usual_area)
    if count <= 2:
        return None
    areas = np.bincount(pieces[mask], minlength=count)
    carried = np.bincount(pieces[previous() > 0.5], minlength=count)
    main = 1 + int(carried[1:].argmax())
    if not carried[main] or areas[main] < _WHOLE * usual_area:
        return None
    kept = carried > 0.1 * areas if areas.sum() < _TOO_MUCH * usual_area else np.zeros(count, bool)
    if not scattered:
        gaps = cv2.distanceTransform((pieces != main).view(np.uint8), cv2.DIST_L2, 3)
        close = mask & (gaps < _LEFT_BEHIND * usual_area**0.5)
        kept &= np.bincount(pieces[close], minlength=count) > 0
    kept[[0, main]] = True
    return None if kept.all() else kept[pieces]


def is_scattered(mask: np.ndarray) -> bool:
    """Whether a prompt is in separate pieces, which may then move apart."""
    x0, y0, x1, y1 = box_around(mask)
    width, height = x1 - x0, y1 - y0
    scale = min(1, _SKETCH_SIDE / max(width, height))
    size = max(1, round(scale * width)), max(1, round(scale * height))
    box = mask[y0:y1, x0:x1].astype(np.float32)
    sketch = cv2.resize(box, size, interpolation=cv2.INTER_AREA) > 0
    return _pieces(sketch, float(sketch.sum()))[0] > 2


def _pieces(mask: np.ndarray, area: float) -> tuple[int, np.ndarray]:
    """Their count and numbers, with the background as the first."""
    size = 1 + 2 * round(_JOINED * area**0.5 / 2)
    return cv2.connectedComponents(cv2.dilate(mask.view(np.uint8), np.ones((size, size), np.uint8)))

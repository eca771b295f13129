"""An object is in one place. Once that place holds all of it, a second piece is something else."""

from collections.abc import Callable

import cv2
import numpy as np

_WHOLE = 0.75  # Of its usual area, from which one piece counts as the whole object.
_TOO_MUCH = 1.5
_JOINED = 0.12  # Pieces closer than this, in roots of that area, are one.


def without_doubles(
    margin: np.ndarray, usual_area: float, previous: Callable[[], np.ndarray]
) -> np.ndarray | None:
    """Return the cells that may belong to the object, or None if all may. Areas are in cells."""
    mask = margin > 0
    size = 1 + 2 * round(_JOINED * usual_area**0.5 / 2)
    count, pieces = cv2.connectedComponents(
        cv2.dilate(mask.view(np.uint8), np.ones((size, size), np.uint8))
    )
    if count <= 2:
        return None
    areas = np.bincount(pieces[mask], minlength=count)
    carried = np.bincount(pieces[previous() > 0.5], minlength=count)
    main = 1 + carried[1:].argmax()
    if not carried[main] or areas[main] < _WHOLE * usual_area:
        return None
    kept = carried > 0.1 * areas if areas.sum() < _TOO_MUCH * usual_area else np.zeros(count, bool)
    kept[[0, main]] = True
    return None if kept.all() else kept[pieces]

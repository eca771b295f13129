"""Asking for an outline. torch is imported only by the process that does the work."""

from typing import Any

import numpy as np

from bmvos_ros.errors import InputError
from bmvos_ros.prompts.pointing import Pointing, point_at


def draw_outline(frame: np.ndarray, pointing: Pointing, device: str) -> np.ndarray:
    """The bool mask of what is pointed at. This takes a second or so, and loads torch."""
    from bmvos_ros.prompts.outlining import best_outline

    mask = best_outline(frame, pointing, device)
    if mask is None:
        raise InputError("no object was found there; try a box, or more clicks")
    return mask


def outline(
    frame: np.ndarray,
    box: Any = None,
    clicks: Any = (),
    negative_clicks: Any = (),
    *,
    mask: np.ndarray | None = None,
    device: str = "auto",
) -> np.ndarray:
    """The bool mask of the object in a box, or under clicks, which may amend an earlier `mask`."""
    return draw_outline(frame, point_at(frame, box, clicks, negative_clicks, mask), device)

"""A box and clicks, checked against their picture."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from bmvos_ros.errors import InputError
from bmvos_ros.media.masks import check_frame, one_object
from bmvos_ros.media.places import Box, box_around, checked_box, checked_points, widened

_NEAR = 0.25  # Around a mask's box, over its longer side.


@dataclass(frozen=True, eq=False)
class Pointing:
    box: Box | None
    points: np.ndarray = field(default_factory=lambda: np.zeros((0, 2)))
    is_on: np.ndarray = field(default_factory=lambda: np.zeros(0, bool))  # For each point.
    prior: np.ndarray | None = None  # The bool mask that the clicks amend.


def point_at(
    frame: np.ndarray,
    box: Any = None,
    clicks: Any = (),
    negative_clicks: Any = (),
    mask: np.ndarray | None = None,
) -> Pointing:
    """A box, or a click far from `mask`, means that the mask is on the wrong thing."""
    check_frame(frame)
    on, off = (checked_points(given, frame.shape, "click") for given in (clicks, negative_clicks))
    box = None if box is None else checked_box(box, frame.shape)
    prior = None if mask is None or box else one_object(frame, mask)
    if prior is not None:
        rows, columns = widened(box_around(prior), _NEAR, frame.shape)
        if ((on < (columns.start - 1, rows.start - 1)) | (on > (columns.stop, rows.stop))).any():
            prior = None
    if not (box or len(on) or (len(off) and prior is not None)):
        raise InputError("give a box or a click on the object")
    return Pointing(box, np.vstack([on, off]), np.arange(len(on) + len(off)) < len(on), prior)

"""Requests for an object whose mask is still to be worked out."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from bmvos_ros.errors import InputError
from bmvos_ros.stream.history import nanoseconds
from bmvos_ros.stream.prompts import (
    Marks,
    Prompt,
    optional_mask,
    optional_picture,
    read_keypoints,
    read_points,
)


@dataclass(frozen=True, eq=False)
class Request:
    """`srv/FindObject.srv` describes the fields."""

    box: Sequence[float] | None = None
    clicks: Sequence[Sequence[float]] = ()
    negative_clicks: Sequence[Sequence[float]] = ()
    photo: np.ndarray | None = None
    photo_mask: np.ndarray | None = None
    marks: Marks | None = None
    name: str = ""
    id: int = 0
    stamp: int = 0
    picture: np.ndarray | None = None

    def __post_init__(self) -> None:
        points = self.box is not None or self.clicks or self.negative_clicks
        if self.photo is not None and (points or self.picture is not None):
            raise InputError("give a box or clicks, or a photo, but not both")
        if self.photo is None and self.photo_mask is not None:
            raise InputError("a photo's mask needs its photo")
        if self.photo is None and not points:
            raise InputError("give a box, a click or a photo")

    def prompt(self, labels: np.ndarray | None, **fields: Any) -> Prompt:
        return Prompt(labels, [self.name], [self.id] if self.id else [], marks=self.marks, **fields)


def read_request(request: Any) -> Request:
    photo, photo_mask = optional_picture(request.photo), optional_mask(request.photo_mask)
    keypoints = read_keypoints(request)
    return Request(
        list(request.box) or None,
        read_points(request.clicks),
        read_points(request.negative_clicks),
        photo,
        photo_mask,
        Marks(keypoints, photo, photo_mask) if keypoints else None,
        request.name,
        request.id,
        nanoseconds(request.stamp),
        optional_picture(request.image),
    )

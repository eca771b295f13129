"""Changes to what is tracked, however they arrive."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum
from typing import Any

import numpy as np

from bmvos_ros.errors import InputError
from bmvos_ros.media.encodings import decode_frame, decode_mask
from bmvos_ros.stream.history import Arrival, stamp_of


class Action(IntEnum):
    """The first three are those of `msg/Prompt.msg`."""

    ADD = 0
    REMOVE = 1
    RESERVE = 2
    MARK = 3


@dataclass(frozen=True, eq=False)
class Marks:
    """Keypoints, and what they are on: by default, their prompt's picture or the newest frame."""

    points: dict[str, Sequence[float]]  # Empty takes an object's keypoints away.
    picture: np.ndarray | None = None
    mask: np.ndarray | None = None
    stamp: int = 0  # If the picture is a frame.


@dataclass(frozen=True, eq=False)
class Prompt:
    labels: np.ndarray | None  # None removes the objects, unless it reserves or marks one.
    names: Sequence[str] = ()
    ids: Sequence[int] = ()
    stamp: int = 0  # Of the frame that the mask marks; 0 is the newest.
    picture: np.ndarray | None = None  # What the mask marks, if the sender says.
    after: int = 0  # It takes effect once the stream has reached this stamp.
    reserves: bool = False
    marks: Marks | None = None
    frame: Arrival | None = None  # The one with `stamp`, if the history may have let it go.

    @property
    def action(self) -> Action:
        if self.labels is not None:
            return Action.ADD
        return Action.RESERVE if self.reserves else Action.MARK if self.marks else Action.REMOVE


def read_addition(request: Any, after: int = 0) -> Prompt:
    """From the `mask`, `image`, `names` and `ids` of an `AddObjects` request or a `Prompt`."""
    labels, picture = decode_mask(request.mask), optional_picture(request.image)
    stamp = stamp_of(request.mask)
    after = after if picture is not None else max(after, stamp)
    return Prompt(labels, list(request.names), list(map(int, request.ids)), stamp, picture, after)


def read_removal(request: Any, after: int = 0) -> Prompt:
    if not (len(request.ids) or len(request.names)):
        raise InputError("give ids or names to remove; ~/reset removes every object")
    return Prompt(None, list(request.names), list(map(int, request.ids)), after=after)


def read_prompt(message: Any) -> Prompt:
    readers = {
        Action.ADD: read_addition,
        Action.REMOVE: read_removal,
        Action.RESERVE: _read_reservation,
    }
    if message.action not in readers:
        raise InputError(f"a prompt's action must be ADD, REMOVE or RESERVE, not {message.action}")
    return readers[message.action](message, stamp_of(message))


def read_bare_mask(mask: Any) -> Prompt:
    return Prompt(decode_mask(mask), stamp=stamp_of(mask), after=stamp_of(mask))


def read_marking(request: Any, after: int = 0) -> Prompt:
    """From a `SetKeypoints` request or a `KeypointPrompt`."""
    if not (request.id or request.name):
        raise InputError("give the id or the name of the object that the keypoints are on")
    picture, mask = optional_picture(request.image), optional_mask(request.mask)
    marks = Marks(read_keypoints(request), picture, mask, stamp_of(request.image))
    names, ids = ([], [int(request.id)]) if request.id else ([request.name], [])
    return Prompt(None, names, ids, after=after, marks=marks)


def read_keypoint_prompt(message: Any) -> Prompt:
    return read_marking(message, stamp_of(message))


def read_keypoints(request: Any) -> dict[str, Sequence[float]]:
    points = read_points(request.keypoints)
    names = list(request.keypoint_names) or [str(index) for index in range(len(points))]
    if not len(set(names)) == len(names) == len(points):
        raise InputError(f"{len(points)} keypoint(s) need as many different names, or none")
    return dict(zip(names, points, strict=True))


def read_points(points: Sequence[Any]) -> list[Sequence[float]]:
    return [(point.x, point.y) for point in points]


def optional_picture(image: Any) -> np.ndarray | None:
    return decode_frame(image) if _is_given(image) else None


def optional_mask(image: Any) -> np.ndarray | None:
    return decode_mask(image) if _is_given(image) else None


def _is_given(image: Any) -> bool:
    return bool(len(image.data) or image.width or image.height)


def _read_reservation(message: Any, after: int) -> Prompt:
    if max(len(message.names), len(message.ids)) > 1:
        raise InputError("a prompt reserves one object at a time")
    return Prompt(
        None, list(message.names), list(map(int, message.ids)), after=after, reserves=True
    )

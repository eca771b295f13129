"""Requests to add and remove objects, however they arrive."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from bmvos_ros.errors import InputError
from bmvos_ros.media.encodings import decode_frame, decode_mask
from bmvos_ros.stream.history import stamp_of


@dataclass(frozen=True, eq=False)
class Prompt:
    labels: np.ndarray | None  # None removes the objects.
    names: Sequence[str] = ()
    ids: Sequence[int] = ()
    stamp: int = 0  # Of the frame that the mask marks; 0 is the newest.
    picture: np.ndarray | None = None  # What the mask marks, if the sender says.
    after: int = 0  # It takes effect once the stream has reached this stamp.


def read_addition(request: Any, after: int = 0) -> Prompt:
    """From the `mask`, `image`, `names` and `ids` of an `AddObjects` request or a `Prompt`."""
    labels, image = decode_mask(request.mask), request.image
    picture = decode_frame(image) if len(image.data) or image.width or image.height else None
    stamp = stamp_of(request.mask)
    after = after if picture is not None else max(after, stamp)
    return Prompt(labels, list(request.names), list(map(int, request.ids)), stamp, picture, after)


def read_removal(request: Any, after: int = 0) -> Prompt:
    if not (len(request.ids) or len(request.names)):
        raise InputError("give ids or names to remove; ~/reset removes every object")
    return Prompt(None, list(request.names), list(map(int, request.ids)), after=after)


def read_prompt(message: Any) -> Prompt:
    readers = {message.ADD: read_addition, message.REMOVE: read_removal}
    if message.action not in readers:
        raise InputError(f"a prompt's action must be ADD or REMOVE, not {message.action}")
    return readers[message.action](message, stamp_of(message))


def read_bare_mask(mask: Any) -> Prompt:
    return Prompt(decode_mask(mask), stamp=stamp_of(mask), after=stamp_of(mask))

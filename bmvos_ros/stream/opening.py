"""How a recording's object is first found: by a mask, a box or clicks, or a photo."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from bmvos_ros.prompts import PhotoFinder, outline
from bmvos_ros.stream.follower import Follower
from bmvos_ros.stream.prompts import Prompt
from bmvos_ros.stream.requests import Request

# Shown each frame in turn, until it returns the prompt that marks one.
Opening = Callable[[np.ndarray], Prompt | None]


def open_with(given: Prompt | Request, follower: Follower, device: str) -> Opening:
    if isinstance(given, Prompt):
        return lambda _: given
    if given.photo is None:
        return lambda picture: given.prompt(
            outline(picture, given.box, given.clicks, given.negative_clicks, device=device)
        )
    finder = PhotoFinder(given.photo, given.photo_mask, device)
    (object_id,) = follower.apply(given.prompt(None, reserves=True)).ids
    found = replace(given, id=object_id, marks=None)
    return lambda picture: None if (mask := finder.find(picture)) is None else found.prompt(mask)

"""The still photos that clips are made from."""

from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from bmvos_ros.errors import InputError
from bmvos_ros.media.pictures import list_pictures, read_mask, read_picture

_LONGEST_SIDE = 512
_HELD_OUT_EVERY = 10


@dataclass
class Photo:
    image: np.ndarray  # RGB; both sides are multiples of 16.
    labels: np.ndarray  # Object ids; all zero for a background.
    keys: np.ndarray | None = None  # The teacher's, [H / 16, W / 16, C].


def read_stills(folder: Path, held_out: bool = False) -> list[Photo]:
    """Read NAME.jpg with NAME.png. Every tenth is `held_out` for test scenes; the rest train."""
    paths = sorted(path for path in list_pictures(folder) if path.suffix.lower() != ".png")
    if not paths:
        raise InputError(f"{folder} has no NAME.jpg photos to go with NAME.png labels")
    return [
        _resized(read_picture(path), read_mask(path.with_suffix(".png")))
        for number, path in enumerate(paths, 1)
        if (number % _HELD_OUT_EVERY == 0) == held_out
    ]


def read_backgrounds(folder: Path) -> list[Photo]:
    images = map(read_picture, list_pictures(folder))
    return [_resized(image, np.zeros(image.shape[:2], np.uint8)) for image in images]


def _resized(image: np.ndarray, labels: np.ndarray) -> Photo:
    scale = min(1.0, _LONGEST_SIDE / max(labels.shape))
    size = [max(4, round(side * scale / 16)) * 16 for side in labels.shape[::-1]]
    return Photo(
        cv2.resize(image, size, interpolation=cv2.INTER_AREA),
        cv2.resize(labels, size, interpolation=cv2.INTER_NEAREST_EXACT),
    )

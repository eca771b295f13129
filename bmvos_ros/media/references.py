"""The files that show an object: a photo, its mask, and keypoints."""

import json
from pathlib import Path
from typing import Any

import numpy as np

from bmvos_ros.errors import InputError
from bmvos_ros.media.masks import one_object
from bmvos_ros.media.pictures import read_cut_out, read_mask, read_picture

_LARGEST_FILE = 2**20


def read_photo(path: Path, mask_path: Path | None) -> tuple[np.ndarray, np.ndarray | None]:
    """An upright photo, and its object's bool mask: the file's, else what transparency leaves."""
    photo, mask = read_picture(path), read_mask(mask_path) if mask_path else read_cut_out(path)
    return photo, None if mask is None else one_object(photo, mask, "photo")


def read_keypoint_file(path: Path) -> Any:
    """JSON, in UTF-8, 16 or 32: a list of [x, y], or names mapped to [x, y]."""

    def named(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        if len(dict(pairs)) < len(pairs):
            raise ValueError("a name is used twice")
        return dict(pairs)

    with path.open("rb") as file:
        data = file.read(_LARGEST_FILE + 1)
    if len(data) > _LARGEST_FILE:
        raise InputError(f"{path} is over 1 MiB, which is too large for a file of keypoints")
    try:
        return json.loads(data, object_pairs_hook=named)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not a JSON file of keypoints: {error}") from error

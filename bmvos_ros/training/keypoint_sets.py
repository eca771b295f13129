"""Photos with marked keypoints: a folder with `keypoints.jsonl`, one photo a line."""

import json
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from bmvos_ros.errors import InputError
from bmvos_ros.media.places import Box

INDEX = "keypoints.jsonl"


@dataclass(frozen=True, eq=False)
class MarkedPhoto:
    path: Path
    points: np.ndarray  # [N, 2]; NaN where hidden.
    box: Box | None


def read_categories(root: Path, split: str) -> dict[str, list[MarkedPhoto]]:
    """The photos of a split, and those that name none."""
    categories = defaultdict(list)
    lines = (root / INDEX).read_text("utf-8-sig", "replace").splitlines()
    for number, line in enumerate(lines, 1):
        try:
            if line.strip() and (row := json.loads(line)).get("split", split) == split:
                categories[str(row["category"])].append(_photo(root, row))
        except (ValueError, KeyError, TypeError, AttributeError) as error:
            raise InputError(
                f"line {number} of {root / INDEX} is not a photo: {error!r}"
            ) from error
    for name, photos in categories.items():
        if len({len(photo.points) for photo in photos}) > 1:
            raise InputError(f"the photos of {name!r} in {root} have unequal numbers of keypoints")
    paired = {name: photos for name, photos in categories.items() if len(photos) > 1}
    if not paired:
        raise InputError(f"{root / INDEX} has no two photos of a category in split {split!r}")
    return paired


def _photo(root: Path, row: dict) -> MarkedPhoto:
    pairs = [(np.nan, np.nan) if point is None else point for point in row["keypoints"]]
    points, box = np.array([(x, y) for x, y in pairs], float).reshape(-1, 2), None
    if row.get("box_xywh"):
        x, y, width, height = map(float, row["box_xywh"])
        box = x, y, x + width, y + height
    return MarkedPhoto(root / row["image"], points, box)

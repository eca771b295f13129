"""PCK: the percentage of keypoints that are transferred to within a tolerance of the truth."""

import random
from collections.abc import Iterator
from functools import lru_cache

import numpy as np

from bmvos_ros.correspondence.matcher import Matcher
from bmvos_ros.correspondence.stills import Still
from bmvos_ros.media.pictures import read_picture
from bmvos_ros.training.keypoint_sets import MarkedPhoto

ALPHA = 0.1
MEASURES = "box", "image"  # The longer side of the true keypoints' box, and of the picture.
_KEPT_STILLS = 256

Pair = tuple[MarkedPhoto, MarkedPhoto]


def ordered_pairs(photos: list[MarkedPhoto], most: int | None) -> list[Pair]:
    """All, or a sample that is always the same."""
    others = len(photos) - 1
    count = len(photos) * others
    numbers = sorted(random.Random(0).sample(range(count), min(most or count, count)))
    return [(photos[a], photos[b + (b >= a)]) for a, b in (divmod(n, others) for n in numbers)]


def score_pairs(pairs: list[Pair], matcher: Matcher, region: str) -> Iterator[np.ndarray]:
    """For each pair, [N, 2] bools: its shared keypoints by each of `MEASURES`."""

    @lru_cache(_KEPT_STILLS)
    def still(photo: MarkedPhoto) -> tuple[Still, int]:
        picture = read_picture(photo.path)
        height, width = picture.shape[:2]
        box = {"given": photo.box, "detector": None, "none": (0, 0, width, height)}[region]
        return Still(picture, box, matcher), max(height, width)

    for source, target in pairs:
        marked, present = (np.isfinite(photo.points[:, 0]) for photo in (source, target))
        if not (marked & present).any():
            yield np.zeros((0, len(MEASURES)), bool)
            continue
        found = still(source)[0].transfer(source.points[marked], still(target)[0])
        errors = np.linalg.norm(found.points - target.points[marked], axis=1)[present[marked]]
        sides = np.ptp(target.points[present], axis=0).max(), still(target)[1]
        yield errors[:, None] <= ALPHA * np.array(sides)

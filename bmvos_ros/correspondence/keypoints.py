"""Keypoints as users give and get them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from bmvos_ros.correspondence.descriptions import VISIBLE
from bmvos_ros.correspondence.region import Region
from bmvos_ros.errors import InputError
from bmvos_ros.media.masks import check_frame, one_object
from bmvos_ros.media.places import as_points, checked_box, checked_points

_LONGEST_NAME = 64


@dataclass(frozen=True)
class Keypoint:
    name: str
    x: float | None = None
    y: float | None = None
    confidence: float = 0.0
    visible: bool = False


def named_keypoints(keypoints: Any) -> dict[str, Sequence[float]]:
    """From names mapped to (x, y), or a list of (x, y), whose names are then "0", "1" and so on."""
    is_named = isinstance(keypoints, Mapping)
    points = as_points([*keypoints.values()] if is_named else keypoints, "keypoint")
    names = [*keypoints] if is_named else [str(index) for index in range(len(points))]
    for name in names:
        if not (isinstance(name, str) and name.isprintable() and 0 < len(name) <= _LONGEST_NAME):
            raise InputError(
                f"a keypoint's name must be 1 to {_LONGEST_NAME} printable characters, "
                f"not {name!r:.80}"
            )
    if not names:
        raise InputError("no keypoints were given")
    return dict(zip(names, points.tolist(), strict=True))


def checked_keypoints(keypoints: Any, shape: tuple[int, ...]) -> tuple[list[str], np.ndarray]:
    named = named_keypoints(keypoints)
    return [*named], checked_points([*named.values()], shape, "keypoint")


def match(
    source: np.ndarray,
    target: np.ndarray,
    keypoints: Any,
    source_region: Any = None,
    target_region: Any = None,
    *,
    device: str = "auto",
    weights: str | Path | None = None,
) -> list[Keypoint]:
    """Find the source's keypoints in the target; each has a best guess even when not visible.

    A region is the object's mask or box. Without one, a detector looks for the object.
    """
    regions = _checked(source, source_region, "source"), _checked(target, target_region, "target")
    names, points = checked_keypoints(keypoints, source.shape)

    from bmvos_ros.correspondence.matcher import load_matcher
    from bmvos_ros.correspondence.stills import Still

    matcher = load_matcher(device, weights)
    found = Still(source, regions[0], matcher).transfer(points, Still(target, regions[1], matcher))
    inside = found.points.clip(0, np.subtract(target.shape[1::-1], 1))
    return [
        Keypoint(name, x, y, confidence, confidence >= VISIBLE)
        for name, (x, y), confidence in zip(
            names, inside.tolist(), found.confidence.tolist(), strict=True
        )
    ]


def _checked(picture: np.ndarray, region: Any, what: str) -> Region:
    check_frame(picture, what)
    if isinstance(region, np.ndarray) and region.ndim > 1:
        return one_object(picture, region, what)
    return None if region is None else checked_box(region, picture.shape)

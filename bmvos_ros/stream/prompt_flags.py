"""The flags that show an object, which `bmvos track` and `target` share."""

import argparse
from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np

from bmvos_ros.correspondence.keypoints import checked_keypoints, named_keypoints
from bmvos_ros.errors import InputError
from bmvos_ros.media.masks import one_object
from bmvos_ros.media.pictures import read_mask
from bmvos_ros.media.references import read_keypoint_file, read_photo
from bmvos_ros.stream.prompts import Marks, Prompt
from bmvos_ros.stream.requests import Request

_LONGEST_PHOTO_SIDE = 1600  # A phone's photo is too large a message, and the models see less.


def add_prompt_flags(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--mask", type=Path, help="a picture of the objects' pixels")
    parser.add_argument("--box", type=float, nargs=4, metavar=("X0", "Y0", "X1", "Y1"))
    for flag, where in ("--click", "on"), ("--negative-click", "off"):
        parser.add_argument(
            flag,
            type=float,
            nargs=2,
            action="append",
            default=[],
            metavar=("X", "Y"),
            help=f"a pixel {where} the object; may be repeated",
        )
    add_photo_flags(parser)
    parser.add_argument(
        "--keypoints", type=Path, metavar="FILE", help="JSON points, on --photo if that is given"
    )
    parser.add_argument("--name", action="append", default=[], help="once per object, by id")


def add_photo_flags(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--photo", type=Path, metavar="FILE", help="a photo of the object")
    parser.add_argument("--photo-mask", type=Path, metavar="FILE", help="unless it fills the photo")


def read_prompt_flags(
    flags: argparse.Namespace, ids: Sequence[int] = (), picture: np.ndarray | None = None
) -> Prompt | Request | None:
    """None if there are none. `picture` is what a mask, box or click marks."""
    points = flags.box or flags.click or flags.negative_click
    if flags.mask and points:
        raise InputError("give --mask, or --box and clicks, but not both")
    if flags.photo and (flags.mask or points) and not flags.keypoints:
        raise InputError("beside --mask, --box or --click, --photo is only for --keypoints")
    shown = read_marks(flags)
    marks = shown if flags.keypoints else None
    if flags.mask:
        labels = read_mask(flags.mask)
        if marks:
            one_object(np.zeros((*labels.shape, 3), np.uint8), labels)
            if not flags.photo:
                checked_keypoints(marks.points, labels.shape)
        return Prompt(labels, flags.name, ids, picture=picture, marks=marks)
    if not (points or flags.photo):
        if flags.name or flags.keypoints:
            raise InputError("--name and --keypoints need --mask, --box, --click or --photo")
        return None
    if max(len(flags.name), len(ids)) > 1:
        raise InputError("a box, clicks or a photo show one object, with one name and id")
    photo, mask = (None, None) if points else (shown.picture, shown.mask)
    name, object_id = next(iter(flags.name), ""), next(iter(ids), 0)
    clicks = flags.click, flags.negative_click
    return Request(flags.box, *clicks, photo, mask, marks, name, object_id, picture=picture)


def read_marks(flags: argparse.Namespace) -> Marks:
    """The keypoints, if any, and the photo, if any."""
    if flags.photo_mask and not flags.photo:
        raise InputError("--photo-mask needs --photo")
    points = named_keypoints(read_keypoint_file(flags.keypoints)) if flags.keypoints else {}
    if not flags.photo:
        return Marks(points)
    photo, mask = read_photo(flags.photo, flags.photo_mask)
    if points:
        checked_keypoints(points, photo.shape)
    return _shrunk(points, photo, mask)


def _shrunk(
    points: dict[str, Sequence[float]], photo: np.ndarray, mask: np.ndarray | None
) -> Marks:
    full = np.array(photo.shape[1::-1])
    size = np.ceil(full * min(1, _LONGEST_PHOTO_SIDE / full.max())).astype(int)
    photo = cv2.resize(photo, size.tolist(), interpolation=cv2.INTER_AREA)
    if mask is not None:
        shares = cv2.resize(mask.astype(np.float32), size.tolist(), interpolation=cv2.INTER_AREA)
        mask = shares >= shares.max() / 2
    moved = {name: ((np.add(p, 0.5) * size / full) - 0.5).tolist() for name, p in points.items()}
    return Marks(moved, photo, mask)

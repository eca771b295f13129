"""Find points that are marked on one photo in another."""

import argparse
import json
from pathlib import Path

import numpy as np

from bmvos_ros.cli.options import add_device_option, add_overwrite_option
from bmvos_ros.correspondence import Keypoint, match
from bmvos_ros.correspondence.keypoints import named_keypoints
from bmvos_ros.correspondence.region import Region
from bmvos_ros.files import check_replaceable, replacing
from bmvos_ros.media.overlay import draw_keypoints
from bmvos_ros.media.pictures import check_picture_name, write_picture
from bmvos_ros.media.references import read_keypoint_file, read_photo

_SIDES = "source", "target"


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("source", type=Path, help="the photo that the points are marked on")
    parser.add_argument("target", type=Path, help="the photo to find them in")
    parser.add_argument(
        "--keypoints", type=Path, required=True, metavar="FILE", help="a JSON list of [x, y]"
    )
    for side in _SIDES:
        region = parser.add_mutually_exclusive_group()
        region.add_argument(f"--{side}-mask", type=Path, metavar="FILE", help="default: detected")
        region.add_argument(f"--{side}-box", type=float, nargs=4, metavar=("X0", "Y0", "X1", "Y1"))
    parser.add_argument("--whole", action="store_true", help="search whole photos; detect nothing")
    parser.add_argument("--out", type=Path, metavar="FILE", help="a picture of both, to look at")
    add_overwrite_option(parser)
    parser.add_argument("--weights", metavar="FILE", help="a matcher from `bmvos train`")
    add_device_option(parser)


def run(arguments: argparse.Namespace) -> None:
    if arguments.out:
        _check_out(arguments)
    (source, here), (target, there) = (_read(arguments, side) for side in _SIDES)
    given = read_keypoint_file(arguments.keypoints)
    options = {"device": arguments.device, "weights": arguments.weights}
    found = match(source, target, given, here, there, **options)
    if arguments.out:
        marked = [Keypoint(name, x, y) for name, (x, y) in named_keypoints(given).items()]
        _draw(arguments.out, [(source, marked), (target, found)])
    rows = [dict(vars(point)) for point in found]
    for row in rows if isinstance(given, list) else ():
        del row["name"]
    print(json.dumps(rows))


def _check_out(arguments: argparse.Namespace) -> None:
    check_picture_name(arguments.out)
    inputs = [v for name, v in vars(arguments).items() if isinstance(v, Path) and name != "out"]
    check_replaceable([arguments.out], arguments.overwrite, inputs)


def _read(arguments: argparse.Namespace, side: str) -> tuple[np.ndarray, Region]:
    path, mask_path, box = (getattr(arguments, side + part) for part in ("", "_mask", "_box"))
    photo, mask = read_photo(path, mask_path)
    whole = (0, 0, photo.shape[1], photo.shape[0]) if arguments.whole else None
    return photo, box or (whole if mask is None else mask)


def _draw(path: Path, sides: list[tuple[np.ndarray, list[Keypoint]]]) -> None:
    """Side by side. Guesses that are not visible get a question mark and another colour."""
    height = max(len(photo) for photo, _ in sides)
    panels = [np.pad(photo, ((0, height - len(photo)), (0, 0), (0, 0))) for photo, _ in sides]
    draw_keypoints(panels[0], sides[0][1], 1)
    found = sides[1][1]
    draw_keypoints(panels[1], [Keypoint(f"{p.name}?", p.x, p.y) for p in found if not p.visible], 2)
    draw_keypoints(panels[1], [point for point in found if point.visible], 1)
    with replacing(path) as partial:
        write_picture(partial, np.hstack(panels))

"""Write a tracker as ONNX with explicit state, and check it against torch."""

import argparse
from pathlib import Path

import cv2
import numpy as np

from bmvos_ros.cli.options import add_model_options, add_overwrite_option
from bmvos_ros.errors import InputError, needing_extra
from bmvos_ros.files import check_replaceable, publish, staging
from bmvos_ros.limits import CELL, MIN_WORKING_SIDE
from bmvos_ros.media.demo_scene import NAMES, DemoScene
from bmvos_ros.media.overlay import PALETTE
from bmvos_ros.network.catalogue import find_weights

_LONGEST_SIDE, _MOST_OBJECTS = 1920, 32
_CHECKED_FRAMES, _LEAST_AGREEMENT = 5, 0.99


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--out", type=Path, required=True, help="folder for the two graphs")
    parser.add_argument(
        "--size",
        type=int,
        nargs=2,
        default=(640, 480),
        metavar=("WIDTH", "HEIGHT"),
        help=f"of the frames, in multiples of {CELL} (default: 640 480)",
    )
    parser.add_argument("--objects", type=int, default=1, help="how many (default: 1)")
    add_model_options(parser)
    add_overwrite_option(parser)


def run(arguments: argparse.Namespace) -> None:
    out, size = arguments.out, arguments.size
    if not all(side in range(MIN_WORKING_SIDE, _LONGEST_SIDE + 1, CELL) for side in size):
        raise InputError(
            f"--size must be multiples of {CELL} from {MIN_WORKING_SIDE} to {_LONGEST_SIDE}, "
            f"not {size[0]} {size[1]}"
        )
    if not 1 <= arguments.objects <= _MOST_OBJECTS:
        raise InputError(f"--objects must be 1 to {_MOST_OBJECTS}, not {arguments.objects}")
    weights = find_weights(arguments.model, arguments.weights, {})
    with needing_extra("export"):
        import onnxscript  # noqa: F401 - torch would miss it only at the end

        from bmvos_ros.engines.onnx_export import START, STEP, agreement, export
    from bmvos_ros.network.weight_files import load_network

    check_replaceable([out / START, out / STEP], arguments.overwrite)
    network, (frames, masks) = load_network(weights), _example(size, arguments.objects)
    with staging(out, "graphs") as scratch:
        export(network, frames[0], masks, scratch)
        share = agreement(network, frames, masks, scratch)
        verdict = f"onnxruntime and torch agree on {share:.2%} of object pixels"
        if share < _LEAST_AGREEMENT:
            raise InputError(f"{verdict}, so nothing was written")
        publish(scratch, [START, STEP])
    print(out / START, out / STEP, verdict, sep="\n")


def _example(size: tuple[int, int], objects: int) -> tuple[list[np.ndarray], np.ndarray]:
    """Objects beyond the demo scene's own are coloured discs along the top of the frame."""
    shots = [*map(DemoScene().render, range(_CHECKED_FRAMES))]
    labels = shots[0][1]
    for label in range(len(NAMES) + 1, objects + 1):
        row, column = divmod(label - len(NAMES) - 1, 15)
        centre = 35 + 56 * column, 35 + 60 * row
        cv2.circle(labels, centre, 22, (label,), cv2.FILLED)
        for frame, _ in shots:
            cv2.circle(frame, centre, 22, PALETTE[label].tolist(), cv2.FILLED)
    masks = [(labels == label).astype(np.float32) for label in range(1, objects + 1)]
    frames = [cv2.resize(frame, size, interpolation=cv2.INTER_AREA) for frame, _ in shots]
    return frames, np.stack([cv2.resize(mask, size) for mask in masks])

"""Track objects through a folder of frames or a video."""

import argparse
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
from tqdm import tqdm

from bmvos_ros.cli.options import add_overwrite_option, add_tracker_options, open_tracker
from bmvos_ros.cli.result_folder import OVERLAY, ResultFolder, TrackedFrame
from bmvos_ros.media.footage import Footage, open_footage
from bmvos_ros.media.pictures import read_mask
from bmvos_ros.tracking import Tracker
from bmvos_ros.tracking.prompted import step_and_add


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("source", type=Path, help="a folder of frames, or a video")
    parser.add_argument("--mask", type=Path, required=True, help="the objects in the first frame")
    parser.add_argument("--out", type=Path, required=True, help="folder for the results")
    parser.add_argument("--name", action="append", help="once per object, in order of id")
    add_overwrite_option(parser)
    add_tracker_options(parser)


def run(arguments: argparse.Namespace) -> None:
    folder = ResultFolder(arguments.out, arguments.overwrite, [arguments.source, arguments.mask])
    mask = read_mask(arguments.mask)
    footage = open_footage(arguments.source, exclude=arguments.mask)
    folder.write(follow(open_tracker(arguments), footage, mask, arguments.name), footage.rate_hz)
    print(arguments.out / OVERLAY)


def follow(
    tracker: Tracker, footage: Footage, mask: np.ndarray, names: Sequence[str] | None
) -> Iterator[TrackedFrame]:
    name, frame = next(footage.frames)
    yield name, frame, step_and_add(tracker, frame, mask, names)
    for name, frame in tqdm(
        footage.frames, total=footage.count, initial=1, unit="frame", disable=None
    ):
        yield name, frame, tracker.step(frame)

"""Track objects through a folder of frames, a video or a bag."""

import argparse
import contextlib
import dataclasses
import logging
import math
from pathlib import Path

from tqdm import tqdm

from bmvos_ros.cli.background import in_background, read_ahead
from bmvos_ros.cli.dataset_video import DatasetVideo
from bmvos_ros.cli.options import (
    add_overwrite_option,
    add_topic_options,
    add_tracker_options,
    chosen_topics,
    open_tracker,
)
from bmvos_ros.cli.result_folder import OVERLAY, ResultFolder, Write
from bmvos_ros.cli.sources import Source, open_source
from bmvos_ros.errors import InputError
from bmvos_ros.stream.offline import OfflineRun
from bmvos_ros.stream.prompt_flags import add_prompt_flags, read_prompt_flags
from bmvos_ros.stream.prompts import Prompt
from bmvos_ros.stream.reports import Report
from bmvos_ros.stream.requests import Request
from bmvos_ros.stream.troubles import Troubles
from bmvos_ros.threads import limit_threads

_SETTINGS = "model", "weights", "working_size", "target_frame", "depth_tolerance_ms"
_log = logging.getLogger(__name__)


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("source", type=Path, help="a folder of frames, a video, or a bag")
    add_prompt_flags(parser)
    parser.add_argument("--out", type=Path, help="folder for masks, tracks and the overlay")
    parser.add_argument("--bag", type=Path, help="new bag for what the node would publish")
    parser.add_argument("--dataset", type=Path, help="folder of training videos to add this one to")
    add_overwrite_option(parser)
    add_topic_options(parser)
    parser.add_argument("--target-frame", metavar="FRAME", help="TF frame of the 3D results")
    parser.add_argument(
        "--depth-tolerance-ms", type=int, metavar="MS", help="as the node's parameter"
    )
    add_tracker_options(parser)
    parser.set_defaults(working_size=None)  # So that a recorded one can apply.


def run(arguments: argparse.Namespace) -> None:
    limit_threads(arguments.threads)  # Before the decoder is opened.
    folders = [path for path in (arguments.out, arguments.dataset) if path]
    if not (folders or arguments.bag):
        raise InputError("give --out, --bag or --dataset")
    if arguments.bag and any(f.resolve().is_relative_to(arguments.bag.resolve()) for f in folders):
        raise InputError("--out and --dataset cannot be the folder of --bag, or in it")
    shown = [path for path in (arguments.mask, arguments.photo, arguments.photo_mask) if path]
    inputs = [*filter(None, [arguments.source, *shown, arguments.keypoints, arguments.bag])]
    folder = arguments.out and ResultFolder(arguments.out, arguments.overwrite, inputs)
    video = arguments.dataset and DatasetVideo(
        arguments.dataset, arguments.source, arguments.overwrite, inputs
    )
    prompt = read_prompt_flags(arguments)
    with open_source(
        arguments.source, chosen_topics(arguments), arguments.mask or arguments.photo_mask
    ) as source:
        if not (prompt or source.recording.prompts):
            raise InputError(
                f"give --mask, --box, --click or --photo; {arguments.source} has no prompts"
            )
        follow(arguments, source, prompt or source.recording.prompts, folder, arguments.bag, video)
    written = arguments.bag, arguments.dataset, arguments.out and arguments.out / OVERLAY
    print(*filter(None, written), sep="\n")


def follow(
    arguments: argparse.Namespace,
    source: Source,
    prompts: Prompt | Request | str,
    folder: ResultFolder | None,
    bag_path: Path | None = None,
    video: DatasetVideo | None = None,
) -> None:
    given = {name: value for name in _SETTINGS if (value := vars(arguments).get(name)) is not None}
    settings = dataclasses.replace(source.recording.settings, **given)
    tracker = open_tracker(arguments, settings)
    troubles = Troubles(_log.warning, math.inf)
    offline = OfflineRun(
        tracker, source.recording.topics, settings, prompts, troubles.report, arguments.device
    )
    with contextlib.ExitStack() as stack:
        writers: list[Write] = []
        if video:
            writers.append(stack.enter_context(video.writing()))
        if bag_path:
            from bmvos_ros.bags.writing import writing_outputs

            writers.append(stack.enter_context(writing_outputs(bag_path, settings.frame_prefix)))
        if folder:
            writers.append(stack.enter_context(folder.writing(source.name, source.rate_hz)))

        def write(report: Report) -> None:
            for writer in writers:
                writer(report)

        overlap = arguments.threads != 1
        submit = stack.enter_context(in_background(write, overlap))
        events = stack.enter_context(read_ahead(source.events(offline.wanted), overlap))
        reports = offline.reports(events)
        for report in tqdm(reports, total=source.count, unit="frame", disable=None):
            submit(report)
    for trouble in troubles.current():
        if trouble.count > 1:
            _log.warning("%d times in all, the last: %s", trouble.count, trouble.message)

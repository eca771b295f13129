"""Make model-labelled training data from photos or videos, with SAM 2.1."""

import argparse
from pathlib import Path

from bmvos_ros.cli.options import add_device_option
from bmvos_ros.engines import resolve_device
from bmvos_ros.errors import needing_extra


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("source", type=Path, help="a folder of photos, or of the videos")
    parser.add_argument("--videos", type=Path, metavar="CONFIG", help="names and boxes of videos")
    parser.add_argument("--out", type=Path, required=True, help="a new or empty folder")
    add_device_option(parser)


def run(arguments: argparse.Namespace) -> None:
    with needing_extra("train"):
        from bmvos_ros.training.config import LabellingConfig, read_config
        from bmvos_ros.training.labelling import label_photos, label_videos

    device = resolve_device(arguments.device)
    if arguments.videos:
        config = read_config(arguments.videos, LabellingConfig)
        label_videos(config, arguments.source, arguments.out, device)
    else:
        label_photos(arguments.source, arguments.out, device)

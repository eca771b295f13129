"""Options that several commands share."""

import argparse

from bmvos_ros.limits import DEFAULT_WORKING_SIDE, ENGINES, PRECISIONS
from bmvos_ros.network.catalogue import MODELS
from bmvos_ros.stream.settings import Settings
from bmvos_ros.stream.topics import CameraTopics
from bmvos_ros.tracking import Tracker


def add_device_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--device", default="auto", help="auto (default), cpu, cuda or cuda:N")


def add_threads_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--threads", type=int, default=0, metavar="N", help="CPU threads (default: one a core)"
    )


def add_overwrite_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--overwrite", action="store_true", help="replace earlier results")


def add_model_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--model", choices=MODELS, help="default: that of --weights, else fast")
    parser.add_argument("--weights", metavar="FILE", help=".safetensors, or the authors' .pth")


def add_tracker_options(parser: argparse.ArgumentParser) -> None:
    add_model_options(parser)
    add_device_option(parser)
    parser.add_argument("--engine", choices=ENGINES, default="auto", help="torch is the reference")
    parser.add_argument("--precision", choices=PRECISIONS, default="auto")
    add_threads_option(parser)
    parser.add_argument(
        "--working-size",
        type=int,
        default=DEFAULT_WORKING_SIDE,
        metavar="PIXELS",
        help=f"larger frames are shrunk to this shorter side (default {DEFAULT_WORKING_SIDE})",
    )


def add_topic_options(parser: argparse.ArgumentParser) -> None:
    for flag, description in (
        ("--topic", "a bag's camera, when it has several"),
        ("--camera-info", "its calibration (default: the camera's sibling)"),
        ("--depth", "depth that is registered to it"),
    ):
        parser.add_argument(flag, default="", metavar="TOPIC", help=description)


def chosen_topics(arguments: argparse.Namespace) -> CameraTopics:
    return CameraTopics(arguments.topic, arguments.camera_info, arguments.depth)


def open_tracker(arguments: argparse.Namespace, settings: Settings | None = None) -> Tracker:
    chosen = settings or arguments
    return Tracker(
        chosen.model or None,
        arguments.device,
        weights=chosen.weights,
        working_size=chosen.working_size,
        engine=arguments.engine,
        precision=arguments.precision,
        threads=arguments.threads,
    )

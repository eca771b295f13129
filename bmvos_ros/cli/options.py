"""Options that several commands share."""

import argparse

from bmvos_ros.engines import ENGINES, PRECISIONS
from bmvos_ros.limits import DEFAULT_WORKING_SIDE
from bmvos_ros.network.catalogue import MODELS
from bmvos_ros.tracking import Tracker


def add_device_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--device", default="auto", help="auto (default), cpu, cuda or cuda:N")


def add_overwrite_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--overwrite", action="store_true", help="replace earlier results in --out")


def add_tracker_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--model", choices=MODELS, help="default: that of --weights, else fast")
    parser.add_argument("--weights", metavar="FILE", help=".safetensors, or the authors' .pth")
    add_device_option(parser)
    parser.add_argument("--engine", choices=ENGINES, default="auto", help="torch is the reference")
    parser.add_argument("--precision", choices=PRECISIONS, default="auto")
    parser.add_argument(
        "--working-size",
        type=int,
        default=DEFAULT_WORKING_SIDE,
        metavar="PIXELS",
        help="larger frames are shrunk to this shorter side (default %(default)s)",
    )


def open_tracker(arguments: argparse.Namespace) -> Tracker:
    return Tracker(
        arguments.model,
        arguments.device,
        weights=arguments.weights,
        working_size=arguments.working_size,
        engine=arguments.engine,
        precision=arguments.precision,
    )

"""Train the fast model on labelled photos."""

import argparse
from pathlib import Path

from bmvos_ros.cli.options import add_device_option
from bmvos_ros.engines import resolve_device
from bmvos_ros.errors import InputError


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("config", type=Path, help="such as config/train_fast.yaml")
    parser.add_argument("--data", type=Path, required=True, help="holds the config's folders")
    parser.add_argument("--out", type=Path, required=True, help="new, or a run to resume")
    add_device_option(parser)


def run(arguments: argparse.Namespace) -> None:
    try:
        from bmvos_ros.training.config import read_config
        from bmvos_ros.training.loop import train
    except ModuleNotFoundError as error:
        raise InputError(f"training needs {error.name}: pip install '.[train]'") from error

    config = read_config(arguments.config)
    print(train(config, arguments.data, arguments.out, resolve_device(arguments.device)))

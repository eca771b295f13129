"""Train or fine-tune a model on labelled photos and videos."""

import argparse
from pathlib import Path

from bmvos_ros.cli.options import add_device_option
from bmvos_ros.engines import resolve_device
from bmvos_ros.errors import needing_extra


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("config", type=Path, help="such as config/train_fast.yaml")
    parser.add_argument("--data", type=Path, required=True, help="holds the config's folders")
    parser.add_argument("--out", type=Path, required=True, help="new, or a run to resume")
    add_device_option(parser)


def run(arguments: argparse.Namespace) -> None:
    with needing_extra("train"):
        from bmvos_ros.training.config import TrainingConfig, read_training_config
        from bmvos_ros.training.keypoint_loop import train_correspondence
        from bmvos_ros.training.loop import train

    config = read_training_config(arguments.config)
    places = arguments.data, arguments.out, resolve_device(arguments.device)
    if isinstance(config, TrainingConfig):
        print(train(config, *places))
    else:
        print(train_correspondence(config, *places))

"""Print, as JSON, the topics and settings that a bag would be tracked with."""

import argparse
import contextlib
import dataclasses
import json
from pathlib import Path

from bmvos_ros.cli.options import add_topic_options, chosen_topics


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("source", type=Path, help="a ROS 1 or ROS 2 bag")
    add_topic_options(parser)


def run(arguments: argparse.Namespace) -> None:
    from bmvos_ros.bags.reading import Bag
    from bmvos_ros.bags.recording import find_recording

    with contextlib.closing(Bag(arguments.source)) as bag:
        recording = find_recording(bag, chosen_topics(arguments))
    print(json.dumps(dataclasses.asdict(recording), indent=2))

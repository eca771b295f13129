"""Copy a bag that an earlier release recorded, bringing our messages up to date."""

import argparse
from pathlib import Path


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("source", type=Path, help="the old bag, which is left as it is")
    parser.add_argument("destination", type=Path, help="the new bag")


def run(arguments: argparse.Namespace) -> None:
    from bmvos_ros.bags.migration import migrate

    converted = migrate(arguments.source, arguments.destination)
    print(f"{arguments.destination}: {converted} message(s) converted, the rest copied")

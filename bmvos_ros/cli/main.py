"""Track any object from one mask, at camera rate."""

import argparse
import logging
from collections.abc import Sequence

from bmvos_ros.cli import (
    benchmark,
    demo,
    download,
    evaluate,
    export,
    inspect,
    label,
    match,
    migrate,
    snapshot,
    track,
    train,
)
from bmvos_ros.errors import exit_status

_COMMANDS = {
    "demo": demo,
    "track": track,
    "snapshot": snapshot,
    "match": match,
    "inspect": inspect,
    "migrate": migrate,
    "evaluate": evaluate,
    "benchmark": benchmark,
    "train": train,
    "label": label,
    "download": download,
    "export": export,
}


def main(argv: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="bmvos", description=__doc__)
    commands = parser.add_subparsers(dest="command", required=True)
    for name, module in _COMMANDS.items():
        module.configure(commands.add_parser(name, help=module.__doc__, description=module.__doc__))
    arguments = parser.parse_args(argv)
    logging.basicConfig(format="bmvos: %(message)s")
    return exit_status("bmvos", lambda: _COMMANDS[arguments.command].run(arguments))

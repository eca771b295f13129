"""Track any object from one mask, at camera rate."""

import argparse
import logging
import sys
from collections.abc import Sequence

from bmvos_ros.cli import train
from bmvos_ros.errors import InputError, one_line

_COMMANDS = {"train": train}


def main(argv: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="bmvos", description=__doc__)
    commands = parser.add_subparsers(dest="command", required=True)
    for name, module in _COMMANDS.items():
        module.configure(commands.add_parser(name, help=module.__doc__, description=module.__doc__))
    arguments = parser.parse_args(argv)
    logging.basicConfig(format="bmvos: %(message)s")
    try:
        _COMMANDS[arguments.command].run(arguments)
    except (InputError, OSError) as error:
        print(f"bmvos: {one_line(error)}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    return 0

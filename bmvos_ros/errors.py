"""The error that users can act on, and how programs report it."""

import sys
from collections.abc import Callable


class InputError(ValueError):
    """Something the caller supplied cannot be used. The message is one line and names the cause."""


def one_line(error: Exception) -> str:
    return " ".join(str(error).split()) or type(error).__name__


def exit_status(program: str, run: Callable[[], None]) -> int:
    """Run a program's body. Bad input becomes one line and status 2."""
    try:
        run()
    except (InputError, OSError) as error:
        print(f"{program}: {one_line(error)}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    return 0

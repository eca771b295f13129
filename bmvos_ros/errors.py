"""The error that users can act on, and how programs report it."""

import os
import signal
import sys
from collections.abc import Callable


class InputError(ValueError):
    """Something the caller supplied cannot be used. The message is one line and names the cause."""


def one_line(error: Exception) -> str:
    if isinstance(error, ModuleNotFoundError):
        return (
            f"{sys.executable} has no module {error.name}. Source ROS 2 and the workspace, and "
            f"install the libraries with `{sys.executable} -m pip install path/to/bmvos_ros`; "
            "if they are in a virtual environment, build again with it active"
        )
    return " ".join(str(error).split()) or type(error).__name__


def exit_status(program: str, run: Callable[[], int | None]) -> int:
    """Run a program's body. Bad input becomes one line and status 2; SIGTERM acts as Ctrl-C."""
    os.environ.setdefault("TRANSFORMERS_VERBOSITY", "error")  # Users cannot act on its notices.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        return run() or 0
    except (InputError, OSError, ModuleNotFoundError) as error:
        print(f"{program}: {one_line(error)}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130

"""The error that users can act on, and how programs report it."""

import contextlib
import os
import re
import signal
import sys
from collections.abc import Callable, Iterator

# As OpenCV, OpenVINO and torch put it. None of them raises MemoryError.
_NO_MEMORY = re.compile(r"(?i)(out of|insufficient) memory|(failed to|can't) allocate|bad_alloc")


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


@contextlib.contextmanager
def needing_extra(extra: str) -> Iterator[None]:
    """Around imports of what only that extra installs."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise InputError(
            f"this needs {error.name}, from the {extra} extra: "
            f"{sys.executable} -m pip install 'path/to/bmvos_ros[{extra}]'"
        ) from error


def exit_status(program: str, run: Callable[[], int | None]) -> int:
    """Run a program's body. Bad input becomes one line and status 2; SIGTERM acts as Ctrl-C."""
    os.environ.setdefault("TRANSFORMERS_VERBOSITY", "error")  # Users cannot act on its notices.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        return run() or 0
    except KeyboardInterrupt:
        return 130
    except Exception as error:
        message = one_line(error)
        if isinstance(error, MemoryError) or _NO_MEMORY.search(message):
            message = f"out of memory: {message}"
        elif not isinstance(error, InputError | OSError | ModuleNotFoundError):
            raise
    print(f"{program}: {message}", file=sys.stderr)
    return 2

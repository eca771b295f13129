"""Work that takes longer than a frame is submitted, so that a node can do it elsewhere."""

from collections.abc import Callable
from concurrent.futures import Future
from typing import Any

# As `Executor.submit`. The function, its arguments and its result can all be pickled.
Submit = Callable[..., "Future[Any]"]


def run_now(function: Callable[..., Any], *arguments: Any) -> "Future[Any]":
    done: Future[Any] = Future()
    done.set_result(function(*arguments))
    return done

"""Writing one frame while the next is tracked."""

import contextlib
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

Item = TypeVar("Item")


@contextlib.contextmanager
def in_background(write: Callable[[Item], None]) -> Iterator[Callable[[Item], None]]:
    """Ctrl-C reaches only the main thread, so it never tears a write."""
    pending: list[Future[None]] = []

    def submit(item: Item) -> None:
        if pending:
            pending.pop().result()
        pending.append(thread.submit(write, item))

    with ThreadPoolExecutor(1) as thread:
        yield submit
        if pending:
            pending.pop().result()

"""Reading the next frame and writing the last one while this one is tracked.

Without `overlap` each takes its turn, so that one core is enough.
"""

import contextlib
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

Item = TypeVar("Item")


@contextlib.contextmanager
def read_ahead(items: Iterator[Item], overlap: bool) -> Iterator[Iterator[Item]]:
    """No item may be None."""

    def one_ahead() -> Iterator[Item]:
        coming = thread.submit(next, items, None)
        while (item := coming.result()) is not None:
            coming = thread.submit(next, items, None)
            yield item

    with ThreadPoolExecutor(1) as thread:
        yield one_ahead() if overlap else items


@contextlib.contextmanager
def in_background(write: Callable[[Item], None], overlap: bool) -> Iterator[Callable[[Item], None]]:
    """Ctrl-C reaches only the main thread, so it never tears a write."""
    pending: list[Future[None]] = []

    def finish() -> None:
        if pending:
            pending.pop().result()

    def submit(item: Item) -> None:
        finish()
        pending.append(thread.submit(write, item))
        if not overlap:
            finish()

    with ThreadPoolExecutor(1) as thread:
        yield submit
        finish()

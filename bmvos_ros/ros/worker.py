"""The one thread that touches the tracker."""

import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Generic, TypeVar

Item = TypeVar("Item")
Reply = TypeVar("Reply")


class Worker(Generic[Item]):
    """Processes the newest item and drops those it had no time for, so lag never builds."""

    def __init__(self, process: Callable[[Item], None]) -> None:
        self._process = process
        self._thread = ThreadPoolExecutor(1, "tracker")
        self._lock = threading.Lock()
        self._waiting: Item | None = None

    def offer(self, item: Item) -> None:
        with self._lock:
            scheduled, self._waiting = self._waiting is not None, item
        if not scheduled:
            self._thread.submit(self._take)

    def call(self, job: Callable[[], Reply]) -> Reply:
        """Run `job` between two items, and return its result."""
        return self._thread.submit(job).result()

    def close(self) -> None:
        self._thread.shutdown(cancel_futures=True)

    def _take(self) -> None:
        with self._lock:
            item, self._waiting = self._waiting, None
        assert item is not None
        self._process(item)

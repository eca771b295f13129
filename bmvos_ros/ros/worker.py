"""The one thread that touches the trackers."""

import queue
import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any, TypeVar

Reply = TypeVar("Reply")
# Does a bounded piece of work and never raises. Returns the seconds until it wants its next turn,
# or None to wait for `wake`.
Turn = Callable[[], float | None]


class Worker:
    """Gives each camera a turn, then serves one request, so that neither starves the other."""

    def __init__(self) -> None:
        self.turns: list[Turn] = []  # Change it only within `call`.
        self._jobs: queue.SimpleQueue[tuple[Callable[[], Any], Future[Any]]] = queue.SimpleQueue()
        self._awake = threading.Event()
        self._closed = False
        self._thread = threading.Thread(target=self._run, name="tracker")
        self._thread.start()

    def wake(self) -> None:
        self._awake.set()

    def call(self, job: Callable[[], Reply]) -> Reply:
        """Run `job` after the frames that have already come, and return its result."""
        reply: Future[Reply] = Future()
        self._jobs.put((job, reply))
        self.wake()
        return reply.result()

    def close(self) -> None:
        self._closed = True
        self.wake()
        self._thread.join()

    def _run(self) -> None:
        while not self._closed:
            has_job = not self._jobs.empty()
            delays = [delay for turn in self.turns if (delay := turn()) is not None]
            if has_job:
                self._serve(*self._jobs.get())
            else:
                self._awake.wait(min(delays, default=None))
                self._awake.clear()

    @staticmethod
    def _serve(job: Callable[[], Any], reply: "Future[Any]") -> None:
        try:
            reply.set_result(job())
        except Exception as error:  # noqa: BLE001 - the caller gets it
            reply.set_exception(error)

"""A second process for the large models.

In a thread they would hold the GIL for seconds while loading, and could not be stopped. A
`ProcessPoolExecutor` can hang when its process is killed, before Python 3.11.5.
"""

import contextlib
import multiprocessing
import os
import signal
import threading
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess
from typing import Any

from bmvos_ros.errors import InputError, one_line

_NICENESS = 5  # The tracker's frames come first.


class Helper:
    """Does one job at a time. It starts on first use, and again if it has died."""

    def __init__(self, on_done: Callable[[], None]) -> None:
        self._on_done, self._thread = on_done, ThreadPoolExecutor(1)
        self._running: tuple[BaseProcess, Connection] | None = None
        self._lock, self._is_closed = threading.Lock(), False

    def submit(self, function: Callable[..., Any], *arguments: Any) -> "Future[Any]":
        work = self._thread.submit(self._call, function, arguments)
        work.add_done_callback(lambda _: self._on_done())
        return work

    def close(self) -> None:
        with self._lock:
            self._is_closed = True
            if self._running:
                self._running[0].kill()
        self._thread.shutdown(cancel_futures=True)

    def _call(self, function: Callable[..., Any], arguments: tuple[Any, ...]) -> Any:
        process, pipe = self._start()
        try:
            pipe.send((function, arguments))
            result, fault = pipe.recv()
        except (EOFError, OSError) as error:
            process.join()
            raise InputError(
                f"the process of the large models ended with status {process.exitcode}; "
                "is memory short?"
            ) from error
        if fault:
            raise InputError(fault)
        return result

    def _start(self) -> tuple[BaseProcess, Connection]:
        with self._lock:
            if self._is_closed:
                raise InputError("the node is shutting down")
            if not (self._running and self._running[0].is_alive()):
                ours, theirs = multiprocessing.Pipe()
                process = multiprocessing.get_context("spawn").Process(target=_serve, args=[theirs])
                process.start()
                theirs.close()
                self._running = process, ours
            return self._running


def _serve(pipe: Connection) -> None:
    # Ctrl-C reaches the whole group; the node ends us.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    os.nice(_NICENESS)
    os.environ.setdefault("HF_HUB_DISABLE_PROGRESS_BARS", "1")
    with contextlib.suppress(EOFError, OSError):  # The node has gone.
        while True:
            function, arguments = pipe.recv()
            try:
                reply = function(*arguments), ""
            except Exception as error:  # noqa: BLE001 - the caller gets it
                reply = None, one_line(error)
            pipe.send(reply)

"""Faults that repeat on every frame, logged now and then."""

import re
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass

Warn = Callable[[str], None]

_MOST_KINDS = 32


@dataclass
class Trouble:
    message: str = ""
    count: int = 0
    seen_s: float = 0.0
    logged_s: float = 0.0


class Troubles:
    """Messages that differ only in their numbers are one kind. Any thread may report."""

    def __init__(self, log: Warn, period_s: float) -> None:
        self._log, self._period_s = log, period_s
        self._kinds: dict[str, Trouble] = {}
        self._lock = threading.Lock()

    def report(self, message: str) -> None:
        kind, now = re.sub(r"\d+", "", message), time.monotonic()
        with self._lock:
            self._kinds = {k: t for k, t in self._kinds.items() if now - t.seen_s < self._period_s}
            if kind not in self._kinds and len(self._kinds) >= _MOST_KINDS:
                kind = ""
            trouble = self._kinds.setdefault(kind, Trouble())
            trouble.message, trouble.count, trouble.seen_s = message, trouble.count + 1, now
            if trouble.count == 1 or now - trouble.logged_s >= self._period_s:
                trouble.logged_s = now
                self._log(message)

    def current(self) -> list[Trouble]:
        """Those seen within the period."""
        with self._lock:
            return [t for t in self._kinds.values() if time.monotonic() - t.seen_s < self._period_s]

"""A topic's recent messages, and what their stamps say about time."""

import threading
from collections import deque
from dataclasses import dataclass
from typing import Any

SECOND, MILLISECOND = 10**9, 10**6  # Times are whole nanoseconds.
_LATEST = SECOND // 2  # A stamp further back than this is a jump, not a late message.
_LONGEST_TRAIL = 12


def stamp_of(message: Any) -> int:
    return nanoseconds(message.header.stamp)


def nanoseconds(time: Any) -> int:
    return int(time.sec * SECOND + time.nanosec)


def in_seconds(stamp: int) -> str:
    return f"{stamp // SECOND}.{stamp % SECOND:09d}"


@dataclass(frozen=True, eq=False)
class Arrival:
    message: Any
    stamp: int
    number: int  # Counts the topic's messages, from 0.
    received: int  # On the receiver's steady clock, or the bag's.
    lap_start: int  # When stamps last jumped back, on that clock; 0 if they never have.
    late: bool  # A newer message came first.


class History:
    """Bounded in messages and in bytes. One thread may append while another reads."""

    def __init__(self, most_messages: int, most_mib: int) -> None:
        self._most_messages, self._most_bytes = most_messages, most_mib * 2**20
        self._arrivals: deque[Arrival] = deque()
        self._bytes = 0
        self._lock = threading.Lock()
        self.newest: Arrival | None = None  # Never a late one.
        self.count = 0
        # While this is a message's number, a few of those since are kept past the bounds.
        self.keep_from: int | None = None
        self._trail: list[Arrival] = []

    def append(self, message: Any, received: int) -> Arrival:
        stamp, newest = stamp_of(message), self.newest
        lap_start, late = newest.lap_start if newest else 0, False
        if newest and stamp < newest.stamp:
            # A second old stamp in a row is a short bag starting again.
            late = newest.stamp - stamp < _LATEST and newest.number == self.count - 1
            lap_start = lap_start if late else received
        arrival = Arrival(message, stamp, self.count, received, lap_start, late)
        with self._lock:
            kept = self._arrivals
            kept.append(arrival)
            self._bytes += _size(arrival)
            while len(kept) > self._most_messages or (
                self._bytes > self._most_bytes and kept[0] is not arrival
            ):
                self._bytes -= _size(kept[0])
                self._trail.append(kept.popleft())
            self._thin_trail()
        self.newest = newest if late else arrival
        self.count += 1
        return arrival

    def recent(self) -> list[Arrival]:
        """In order of arrival."""
        with self._lock:
            return [*self._trail, *self._arrivals]

    def nearest(self, stamp: int, received_since: int = 0) -> Arrival | None:
        """Of two that are as near, the later to arrive."""
        candidates = [item for item in reversed(self.recent()) if item.received >= received_since]
        return min(candidates, key=lambda item: abs(item.stamp - stamp), default=None)

    def _thin_trail(self) -> None:
        first = self.keep_from
        trail = [item for item in self._trail if first is not None and item.number > first]
        while len(trail) > _LONGEST_TRAIL:
            gaps = [
                after.number - before.number
                for before, after in zip(trail, trail[2:], strict=False)
            ]
            del trail[1 + gaps.index(min(gaps))]
        self._trail = trail


def _size(arrival: Arrival) -> int:
    return len(getattr(arrival.message, "data", ()))

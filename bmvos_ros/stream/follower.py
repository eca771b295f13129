"""Follows objects through a camera's messages, whenever their masks arrive."""

import copy
import math
import time
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from bmvos_ros.errors import InputError
from bmvos_ros.media.encodings import decode_frame
from bmvos_ros.media.exposure import Exposure
from bmvos_ros.stream.history import Arrival, History, in_seconds
from bmvos_ros.stream.prompts import Prompt
from bmvos_ros.tracking import Result, Tracker
from bmvos_ros.tracking.prompted import step_and_add

_CATCH_UP_STEPS = 16
_MOST_WAITING = 64
_PATIENCE_FRAMES = 30  # After these, a prompt's frame is not going to come.


@dataclass(frozen=True, eq=False)
class Tracked:
    frame: Arrival
    picture: np.ndarray
    result: Result
    restarted: frozenset[int]  # Objects whose earlier positions came from another mask.
    step_s: float  # Time in the tracker.
    prompt: Prompt | None = None  # The one that was given with this frame, as accepted.


@dataclass
class _Behind:
    number: int  # Of the last frame that the object has seen.
    steps_left: int


class Follower:
    """Another thread may append to `frames` and call `defer`."""

    def __init__(self, tracker: Tracker, frames: History, topic: str) -> None:
        self.tracker, self._frames, self._topic = tracker, frames, topic
        self._exposure = Exposure()
        self._current: Arrival | None = None  # The last frame tracked.
        self._steps = 0
        self._waiting: deque[tuple[Prompt, int]] = deque()
        self._behind: dict[int, _Behind] = {}
        self._count_at_catch_up = 0
        self._restarted: set[int] = set()

    @property
    def is_behind(self) -> bool:
        return bool(self._behind)

    def decode(self, frame: Arrival) -> np.ndarray:
        return decode_frame(frame.message, self._exposure)

    def track(self, frame: Arrival, picture: np.ndarray, prompt: Prompt | None = None) -> Tracked:
        """`prompt` takes effect first. Unless it has a picture, it marks this very frame."""
        began = time.perf_counter()
        if prompt is None or prompt.labels is None or prompt.picture is not None:
            prompt = prompt and self.apply(prompt)
            result = self.tracker.step(picture)
        else:
            result, ids = step_and_add(self.tracker, picture, prompt.labels, prompt.names or None)
            prompt = self._accepted(prompt.labels, ids, frame.stamp, picture, frame)
        step_s = time.perf_counter() - began
        self._current, self._steps = frame, self._steps + 1
        restarted, self._restarted = frozenset(self._restarted), set()
        return Tracked(frame, picture, result, restarted, step_s, prompt)

    def defer(self, prompt: Prompt) -> None:
        """Queue a prompt that came by a topic, and so may have overtaken its frame."""
        if len(self._waiting) == _MOST_WAITING:
            raise InputError(f"{_MOST_WAITING} prompts are already waiting for their frames")
        self._waiting.append((prompt, self._steps + _PATIENCE_FRAMES))

    def forget_waiting(self) -> None:
        self._waiting.clear()

    def due_prompts(self) -> Iterator[Prompt]:
        while self._waiting and self._current:
            prompt, last_step = self._waiting[0]
            if prompt.after > self._current.stamp and self._steps < last_step:
                return
            self._waiting.popleft()
            yield prompt

    def apply(self, prompt: Prompt) -> Prompt:
        """Return the prompt as a replay needs it: with its ids, names and picture."""
        if prompt.labels is not None:
            return self._add(prompt, prompt.labels)
        names = self.tracker.names
        ids = self.tracker.remove(*prompt.ids, *prompt.names)
        for object_id in ids:
            self._behind.pop(object_id, None)
        after = self._current.stamp if self._current else 0
        return Prompt(None, [names[i] for i in ids], ids, after=after)

    def catch_up(self) -> None:
        """Take late masks one step towards the present, in strides that outrun the camera."""
        assert self._current
        present, first = self._current.number, next(iter(self._behind.values()))
        start = first.number
        path = [f for f in self._frames.recent() if start < f.number <= present and not f.late]
        arrived = self._frames.count - self._count_at_catch_up
        self._count_at_catch_up = self._frames.count
        stride = max(math.ceil(len(path) / max(first.steps_left, 1)), 1 + 2 * arrived)
        frame = path[stride - 1] if stride <= len(path) else None
        reached = frame.number if frame else present
        group = [i for i, item in self._behind.items() if start <= item.number < reached]
        for object_id in group:
            self._behind[object_id].number = reached
            self._behind[object_id].steps_left -= 1
        try:
            if frame:
                self.tracker.catch_up(self._decode_past(frame), *group)
        except InputError:
            pass  # A corrupt frame; the next stride passes it.
        finally:
            self._join([i for i, item in self._behind.items() if item.number >= present])

    def catch_up_fully(self) -> None:
        while self._behind:
            self.catch_up()

    def _add(self, prompt: Prompt, labels: np.ndarray) -> Prompt:
        picture, frame = prompt.picture, self._frames.nearest(prompt.stamp)
        if not (prompt.stamp and frame and frame.stamp == prompt.stamp):
            frame = self._current if picture is None and not prompt.stamp else None
        if picture is None:
            if frame is None:
                raise InputError(self._why_missing(prompt.stamp))
            picture = self._decode_past(frame)
        ids = self.tracker.add(picture, labels, prompt.names or None, prompt.ids or None, late=True)
        if frame and self._current and frame.number < self._current.number:
            if not self._behind:
                self._count_at_catch_up = self._frames.count
            for object_id in ids:
                # A correction keeps its place and its budget, so a stream of them still ends.
                place = self._behind.setdefault(object_id, _Behind(0, _CATCH_UP_STEPS))
                place.number = frame.number
        else:
            self._join(ids)
        return self._accepted(labels, ids, frame.stamp if frame else 0, picture, self._current)

    def _accepted(
        self,
        labels: np.ndarray,
        ids: list[int],
        stamp: int,
        picture: np.ndarray,
        now: Arrival | None,
    ) -> Prompt:
        names = self.tracker.names
        return Prompt(labels, [names[i] for i in ids], ids, stamp, picture, now.stamp if now else 0)

    def _join(self, ids: list[int]) -> None:
        self.tracker.join(*ids)
        self._restarted.update(ids)
        for object_id in ids:
            self._behind.pop(object_id, None)

    def _decode_past(self, frame: Arrival) -> np.ndarray:
        """An old frame must not move the present's exposure."""
        return decode_frame(frame.message, copy.copy(self._exposure))

    def _why_missing(self, stamp: int) -> str:
        stamps = [frame.stamp for frame in self._frames.recent()]
        if not (stamps and stamp):
            return f"no frame has arrived on {self._topic}; send `image` with the mask"
        oldest, newest = min(stamps), max(stamps)
        reason = "is too old" if stamp < oldest else "never arrived"
        return (
            f"no recent frame has the mask's stamp {in_seconds(stamp)}: it {reason} (kept: "
            f"{in_seconds(oldest)} to {in_seconds(newest)}); send `image` with the mask, "
            "or stamp 0 for the newest frame"
        )

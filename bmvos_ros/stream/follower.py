"""Follows objects through a camera's messages, whenever their masks arrive."""

import copy
import math
import time
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

import numpy as np

from bmvos_ros.correspondence import Keypoint, KeypointTracker
from bmvos_ros.errors import InputError
from bmvos_ros.media.encodings import decode_frame
from bmvos_ros.media.exposure import Exposure
from bmvos_ros.stream.history import Arrival, History, in_seconds
from bmvos_ros.stream.keypoints import ObjectKeypoints
from bmvos_ros.stream.prompts import Action, Marks, Prompt
from bmvos_ros.stream.waiting import Waiting
from bmvos_ros.tracking import Result, Tracker
from bmvos_ros.tracking.prompted import step_and_add

_CATCH_UP_STEPS = 16


@dataclass(frozen=True, eq=False)
class Tracked:
    frame: Arrival
    picture: np.ndarray
    result: Result
    restarted: frozenset[int]  # Objects whose earlier positions came from another mask.
    step_s: float  # Time in the tracker.
    prompt: Prompt | None = None  # The one that was given with this frame, as accepted.
    keypoints: dict[int, tuple[Keypoint, ...]] = field(default_factory=dict)  # By object.


@dataclass
class _Behind:
    number: int  # Of the last frame that the object has seen.
    steps_left: int


class Follower:
    """Another thread may append to `frames` and call `waiting.add`."""

    def __init__(
        self, tracker: Tracker, frames: History, topic: str, keypoints: ObjectKeypoints
    ) -> None:
        self.tracker, self._frames, self._topic = tracker, frames, topic
        self._keypoints = keypoints
        self.last: Tracked | None = None
        self._exposure = Exposure()
        self.waiting = Waiting()
        self._behind: dict[int, _Behind] = {}
        self._count_at_catch_up = 0
        self._restarted: set[int] = set()

    @property
    def is_behind(self) -> bool:
        return bool(self._behind)

    @property
    def oldest_frame(self) -> int | None:
        """The number of the first frame that a late mask has to catch up from."""
        return min((item.number for item in self._behind.values()), default=None)

    @property
    def _current(self) -> Arrival | None:
        return self.last.frame if self.last else None

    def decode(self, frame: Arrival) -> np.ndarray:
        return decode_frame(frame.message, self._exposure)

    def track(self, frame: Arrival, picture: np.ndarray, prompt: Prompt | None = None) -> Tracked:
        """`prompt` takes effect first. Unless it has a picture, it marks this very frame."""
        began = time.perf_counter()
        if prompt is None or prompt.labels is None or prompt.picture is not None:
            prompt = prompt and self.apply(prompt)
            result = self.tracker.step(picture)
        else:
            marks, points = self._keypoints.prepare(prompt, picture, frame, frame)
            named = prompt.names or None, prompt.ids or None
            result, ids = step_and_add(self.tracker, picture, prompt.labels, *named)
            placed = replace(prompt, stamp=frame.stamp, picture=picture, marks=marks)
            prompt = self._accepted(placed, ids, points, frame)
        keypoints = self._keypoints.step(picture, result.labels)
        step_s = time.perf_counter() - began
        self.waiting.count_frame()
        restarted, self._restarted = frozenset(self._restarted), set()
        self.last = Tracked(frame, picture, result, restarted, step_s, prompt, keypoints)
        return self.last

    def due_prompts(self) -> Iterator[Prompt]:
        return self.waiting.due(self.last.frame.stamp, self._object_of) if self.last else iter(())

    def apply(self, prompt: Prompt) -> Prompt:
        """Return the prompt as a replay needs it: with its ids, names and picture."""
        if prompt.labels is not None:
            return self._add(prompt, prompt.labels)
        if prompt.action is Action.REMOVE:
            return self._remove(prompt)
        prompt = prompt if prompt.reserves else self.pin_marks(prompt)
        _, points = self._keypoints.prepare(prompt, None, None, self._current)
        ids = list(prompt.ids)
        if prompt.reserves:
            ids = [self.tracker.reserve(next(iter(prompt.names), ""), *ids)]
        return self._accepted(prompt, ids, points, self._current)

    def locate(self, stamp: int, picture: np.ndarray | None) -> tuple[Arrival | None, np.ndarray]:
        """The frame that a prompt marks, if it marks one, and its picture."""
        frame = self.frame_at(stamp) if stamp or picture is not None else self._current
        if picture is not None:
            return frame, picture
        if frame is None:
            raise InputError(self._why_missing(stamp))
        return frame, self._decode_past(frame)

    def frame_at(self, stamp: int) -> Arrival | None:
        frame = self._frames.nearest(stamp)
        return frame if stamp and frame and frame.stamp == stamp else None

    def mask_of(self, object_id: int, frame: Arrival | None) -> np.ndarray | None:
        """Only the last frame's masks are kept."""
        if not (object_id and self.last and self.last.frame is frame):
            return None
        mask = self.last.result.labels == object_id
        return mask if mask.any() else None

    def pin_marks(self, prompt: Prompt) -> Prompt:
        """Fill in the object's id, and the frame and mask that its keypoints are on."""
        assert prompt.marks
        marks, object_id = prompt.marks, self._object_of(prompt)
        if not object_id:
            raise InputError(f"no object {[*prompt.ids, *prompt.names][0]!r} is being tracked")
        if marks.points and marks.picture is None:
            frame, picture = self.locate(0, None)
            mask = self.mask_of(object_id, frame) if marks.mask is None else marks.mask
            if mask is None or frame is None:
                raise InputError("the object is not in view; send `image` with the keypoints")
            marks = Marks(marks.points, picture, mask, frame.stamp)
        return replace(prompt, ids=[object_id], marks=marks)

    def catch_up(self) -> None:
        """Take late masks one step towards the present, in strides that outrun the camera."""
        assert self._current
        present, first = self._current.number, next(iter(self._behind.values()))
        start = first.number
        path = [f for f in self._frames.recent() if start < f.number <= present and not f.late]
        arrived = self._frames.count - self._count_at_catch_up
        self._count_at_catch_up = self._frames.count
        stride = max(math.ceil((present - start) / max(first.steps_left, 1)), 1 + 2 * arrived)
        frame = next((f for f in path if f.number >= start + stride), None)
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
        frame, picture = self.locate(prompt.stamp, prompt.picture)
        frame = prompt.frame or frame
        marks, points = self._keypoints.prepare(prompt, picture, frame, self._current)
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
        stamp = frame.stamp if frame else 0
        placed = replace(prompt, stamp=stamp, picture=picture, marks=marks, frame=None)
        return self._accepted(placed, ids, points, self._current)

    def _remove(self, prompt: Prompt) -> Prompt:
        names = self.tracker.names
        ids = self.tracker.remove(*prompt.ids, *prompt.names)
        for object_id in ids:
            self._behind.pop(object_id, None)
            self._keypoints.assign(object_id, None)
        after = self._current.stamp if self._current else 0
        return Prompt(None, [names[i] for i in ids], ids, after=after)

    def _object_of(self, prompt: Prompt) -> int:
        """0 if it is not being tracked."""
        known = self.tracker.names.items()
        return next((i for i, name in known if i in prompt.ids or name in prompt.names), 0)

    def _accepted(
        self, prompt: Prompt, ids: list[int], points: KeypointTracker | None, now: Arrival | None
    ) -> Prompt:
        if prompt.marks:
            self._keypoints.assign(ids[0], points)
        names = self.tracker.names
        return replace(
            prompt, names=[names[i] for i in ids], ids=ids, after=now.stamp if now else 0
        )

    def _join(self, ids: list[int]) -> None:
        self.tracker.join(*ids)
        self._restarted.update(ids)
        self._keypoints.forget(ids)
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

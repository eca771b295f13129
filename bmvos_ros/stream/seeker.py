"""Requests -> prompts, while tracking carries on."""

from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import Future
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np

from bmvos_ros.correspondence.keypoints import checked_keypoints
from bmvos_ros.correspondence.live import prepare_matcher
from bmvos_ros.errors import InputError, one_line
from bmvos_ros.prompts.drawing import draw_outline
from bmvos_ros.prompts.photo import checked_mask, look_for, study
from bmvos_ros.prompts.pointing import Pointing, point_at
from bmvos_ros.prompts.reference import Reference
from bmvos_ros.slow_work import Submit, run_now
from bmvos_ros.stream.follower import Follower, Tracked
from bmvos_ros.stream.history import Arrival
from bmvos_ros.stream.prompts import Action, Prompt
from bmvos_ros.stream.requests import Request
from bmvos_ros.stream.topics import check_object_names
from bmvos_ros.stream.troubles import Warn

Apply = Callable[[Prompt], Prompt]

_MOST_JOBS = 16
_DOUBLE_CLICK = 10  # Pixels.


@dataclass(eq=False)
class _Job:
    work: "Future[Any]"
    to_prompt: Callable[[Any], Prompt]  # From the work's result.
    object_id: int
    frame: Arrival | None = None
    clicks: Sequence[Sequence[float]] = ()
    reply: "Future[Prompt]" = field(default_factory=Future)


@dataclass
class _Search:
    reference: Reference
    shown: Tracked | None = None
    look: "Future[np.ndarray | None] | None" = None


class Seeker:
    """Call `poll` after each frame, and whenever submitted work ends."""

    def __init__(self, submit: Submit, device: str, warn: Warn) -> None:
        self._submit, self._device, self._warn = submit, device, warn
        self._jobs: list[_Job] = []
        self._searches: dict[int, _Search] = {}

    @property
    def oldest_frame(self) -> int | None:
        """The number of the first frame that an answer may have to catch up from."""
        frames = [job.frame for job in self._jobs if job.frame]
        frames += [item.shown.frame for item in self._searches.values() if item.look and item.shown]
        return min((frame.number for frame in frames), default=None)

    def begin(self, request: Request, follower: Follower) -> "Future[Prompt]":
        """Bad input is refused at once. The reply is the prompt that came of it, as accepted."""
        self._check_room()
        check_object_names([request.name])
        frame, picture = None, request.photo
        if picture is None:
            frame, picture = follower.locate(request.stamp, request.picture)
        if request.marks:
            checked_keypoints(request.marks.points, picture.shape)
        if request.photo is not None:
            work = self._submit(
                study, picture, checked_mask(picture, request.photo_mask), self._device
            )
            return self._queue(
                _Job(work, lambda _: request.prompt(None, reserves=True), request.id)
            )
        prior = follower.mask_of(request.id, frame)
        pointing = point_at(picture, request.box, request.clicks, request.negative_clicks, prior)
        work = self._submit(_outline, picture, pointing, bool(request.marks), self._device)
        to_prompt = partial(request.prompt, picture=picture, frame=frame)
        return self._queue(_Job(work, to_prompt, request.id, frame, request.clicks))

    def mark(self, prompt: Prompt, follower: Follower) -> "Future[Prompt]":
        """Keypoints wait for the matcher to load, so that the reply says if it is missing."""
        self._check_room()
        pinned = follower.pin_marks(prompt)
        assert pinned.marks
        work = self._submit(prepare_matcher, self._device) if pinned.marks.points else run_now(int)
        return self._queue(_Job(work, lambda _: pinned, pinned.ids[0]))

    def is_outlining_near(self, point: tuple[float, float]) -> bool:
        clicks = (click for job in self._jobs for click in job.clicks)
        return any(np.hypot(*np.subtract(click, point)) <= _DOUBLE_CLICK for click in clicks)

    def poll(self, follower: Follower, apply: Apply) -> None:
        while self._jobs and self._jobs[0].work.done():
            job = self._jobs.pop(0)
            try:
                job.reply.set_result(self._finish(job, apply))
            except Exception as error:  # noqa: BLE001 - the requester gets it
                job.reply.set_exception(error)
        for object_id, search in list(self._searches.items()):
            try:
                self._continue(object_id, search, follower.last, apply)
            except Exception as error:  # noqa: BLE001 - the next look may work
                self._warn(f"could not look for object {object_id}: {one_line(error)}")

    def note(self, accepted: Prompt) -> None:
        """An object that got a mask is no longer looked for, and a removed one stays removed."""
        if accepted.action in (Action.ADD, Action.REMOVE):
            for object_id in accepted.ids:
                self._searches.pop(object_id, None)
        if accepted.action is Action.REMOVE:
            doomed = [job for job in self._jobs if job.object_id in accepted.ids]
            self._refuse(doomed, "the object was removed meanwhile")

    def interrupt(self, reason: str) -> None:
        """Drop all work in hand. Photos are still looked for, from the next frame."""
        self._refuse(list(self._jobs), reason)
        self._searches = {i: _Search(search.reference) for i, search in self._searches.items()}

    def _refuse(self, jobs: Iterable[_Job], reason: str) -> None:
        for job in jobs:
            self._jobs.remove(job)
            job.work.cancel()
            job.reply.set_exception(InputError(reason))

    def _check_room(self) -> None:
        if len(self._jobs) == _MOST_JOBS:
            raise InputError(f"{_MOST_JOBS} requests are still being worked on")

    def _queue(self, job: _Job) -> "Future[Prompt]":
        self._jobs.append(job)
        return job.reply

    def _finish(self, job: _Job, apply: Apply) -> Prompt:
        result = job.work.result()
        accepted = apply(job.to_prompt(result))
        if isinstance(result, Reference):
            self._searches[accepted.ids[0]] = _Search(result)
        return accepted

    def _continue(
        self, object_id: int, search: _Search, last: Tracked | None, apply: Apply
    ) -> None:
        if (look := search.look) and look.done() and (shown := search.shown):
            search.look = None
            if (mask := look.result()) is not None:
                apply(Prompt(mask, ids=[object_id], picture=shown.picture, frame=shown.frame))
                return
        if not search.look and last and last is not search.shown:
            search.shown = last
            search.look = self._submit(look_for, search.reference, last.picture, self._device)


def _outline(picture: np.ndarray, pointing: Pointing, has_marks: bool, device: str) -> np.ndarray:
    if has_marks:
        prepare_matcher(device)  # So that the reply says if it is missing.
    return draw_outline(picture, pointing, device)

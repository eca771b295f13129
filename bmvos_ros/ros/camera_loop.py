"""What an active node does with one camera's frames and prompts."""

import contextlib
import time
from collections.abc import Iterator
from typing import Any

from bmvos_ros.errors import InputError, one_line
from bmvos_ros.ros.health import Health
from bmvos_ros.ros.outputs import Outputs
from bmvos_ros.stream.follower import Follower
from bmvos_ros.stream.history import SECOND, Arrival, History
from bmvos_ros.stream.keypoints import ObjectKeypoints
from bmvos_ros.stream.prompts import Action, Prompt
from bmvos_ros.stream.reporter import Reporter
from bmvos_ros.stream.seeker import Seeker
from bmvos_ros.stream.settings import Settings
from bmvos_ros.stream.surroundings import Surroundings
from bmvos_ros.stream.topics import CameraTopics, check_object_names
from bmvos_ros.tracking import Tracker


class CameraLoop:
    """`receive` and the surroundings' inputs run on the executor; all else on the worker."""

    def __init__(
        self,
        tracker: Tracker,
        topics: CameraTopics,
        settings: Settings,
        surroundings: Surroundings,
        outputs: Outputs,
        health: Health,
        seeker: Seeker,
        keypoints: ObjectKeypoints,
    ) -> None:
        self._outputs, self._health = outputs, health
        self._frames = History(settings.history_frames, settings.history_mib)
        self.follower = Follower(tracker, self._frames, topics.image, keypoints)
        self.seeker = seeker
        self._reporter = Reporter(surroundings, settings.wait_ms)
        self.first_prompt: Prompt | None = None
        self._next_number = 0

    def receive(self, message: Any, received: int) -> None:
        self._frames.append(message, received)
        self._health.received += 1
        self._health.last_frame_s = received / SECOND

    def turn(self) -> float | None:
        """The newest frame goes first; those there was no time for are dropped."""
        frame = self._frames.newest
        if frame and frame.number >= self._next_number:
            if self.first_prompt:  # It marks the first frame, even one with others behind it.
                unseen = (f for f in self._frames.recent() if f.number >= self._next_number)
                frame = next(unseen, frame)
            self._health.dropped += frame.number - self._next_number
            self._next_number = frame.number + 1
            with self._surviving("skipped a frame"):
                self._track(frame)
        with self._surviving("could not publish"):
            self._publish()
        for prompt in self.follower.due_prompts():
            with self._surviving("refused a prompt"):
                self.apply(prompt)
        self.seeker.poll(self.follower, self.apply)
        needed = self.seeker.oldest_frame, self.follower.oldest_frame
        self._frames.keep_from = min((n for n in needed if n is not None), default=None)
        if self.follower.is_behind:
            with self._surviving("could not catch up"):
                self.follower.catch_up()
            return 0
        if (newest := self._frames.newest) and newest.number >= self._next_number:
            return 0
        deadline = self._reporter.deadline
        return None if deadline is None else max(0, deadline - time.monotonic_ns()) / SECOND

    def apply(self, prompt: Prompt) -> Prompt:
        if prompt.action in (Action.ADD, Action.RESERVE):
            check_object_names(prompt.names)
        return self._announce(self.follower.apply(prompt))

    def reset(self) -> None:
        self.follower.waiting.clear()
        self.seeker.interrupt("the node was reset meanwhile")
        self.first_prompt = None
        if ids := list(self.follower.tracker.names):
            self.apply(Prompt(None, ids=ids))

    def _announce(self, accepted: Prompt) -> Prompt:
        self.seeker.note(accepted)
        names = self.follower.tracker.names
        self._health.objects = len(names)
        self._outputs.advertise(names.values())
        self._outputs.publish_prompt(accepted)
        return accepted

    def _track(self, frame: Arrival) -> None:
        try:
            picture = self.follower.decode(frame)
        except InputError:
            self._health.unusable += 1
            raise
        first, self.first_prompt = self.first_prompt, None
        try:
            tracked = self.follower.track(frame, picture, first)
        except InputError as error:
            if first:
                self._health.warn_lastingly(f"the `mask` parameter was not used: {error}")
            raise
        if tracked.prompt:
            self._announce(tracked.prompt)
        self._reporter.add(tracked)

    def _publish(self) -> None:
        for report in self._reporter.due(time.monotonic_ns()):
            self._outputs.publish_objects(report)
            self._health.count_output(report.tracked)
            self._outputs.publish_the_rest(report)

    @contextlib.contextmanager
    def _surviving(self, consequence: str) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            self._health.warnings.report(f"{consequence}: {error}")
        except Exception as error:  # noqa: BLE001 - even out of memory, the next frame may work
            self._health.failed += 1
            self._health.errors.report(f"{consequence}: {type(error).__name__}: {one_line(error)}")

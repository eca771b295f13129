"""Recorded messages -> a report for every frame, as fast as they can be tracked."""

import sys
from collections.abc import Iterable, Iterator
from typing import Any

from bmvos_ros.errors import InputError
from bmvos_ros.stream.follower import Follower
from bmvos_ros.stream.history import History
from bmvos_ros.stream.keypoints import ObjectKeypoints
from bmvos_ros.stream.opening import open_with
from bmvos_ros.stream.prompts import Prompt, read_keypoint_prompt, read_prompt
from bmvos_ros.stream.reporter import Reporter
from bmvos_ros.stream.reports import Report
from bmvos_ros.stream.requests import Request
from bmvos_ros.stream.settings import Settings
from bmvos_ros.stream.surroundings import Surroundings
from bmvos_ros.stream.topics import (
    COMPRESSED_IMAGE,
    IMAGE,
    KEYPOINT_PROMPT,
    PROMPT,
    CameraTopics,
    keypoint_prompts_beside,
)
from bmvos_ros.stream.troubles import Warn
from bmvos_ros.tracking import Tracker

Event = tuple[str, int, Any]  # Topic, time of recording, and message (None if corrupt).

_LEAST_WAIT_MS = 500  # Nobody is waiting for the answer, and recorders run late.


class OfflineRun:
    """`prompts` is how to find the first objects, or the topic of recorded prompts."""

    def __init__(
        self,
        tracker: Tracker,
        topics: CameraTopics,
        settings: Settings,
        prompts: Prompt | Request | str,
        warn: Warn,
        device: str = "auto",
    ) -> None:
        self._image, self._warn = topics.image, warn
        recorded = prompts if isinstance(prompts, str) else ""
        self._frames = History(settings.history_frames if recorded else 1, settings.history_mib)
        keypoints = ObjectKeypoints(warn, device)
        self._follower = Follower(tracker, self._frames, topics.image, keypoints)
        self._opening = (
            None if isinstance(prompts, str) else open_with(prompts, self._follower, device)
        )
        surroundings = Surroundings(topics, settings, warn, expect_depth=bool(topics.depth))
        self._reporter = Reporter(surroundings, max(settings.wait_ms, _LEAST_WAIT_MS))
        self._inputs = surroundings.inputs()
        self._prompts, self._keypoint_prompts = recorded, keypoint_prompts_beside(recorded)
        self._tracked_any = False

    @property
    def wanted(self) -> dict[str, tuple[str, ...]]:
        """The types to read, by topic."""
        wanted = {item.topic: item.kinds for item in self._inputs}
        wanted |= {self._prompts: (PROMPT,), self._keypoint_prompts: (KEYPOINT_PROMPT,)}
        return wanted | {self._image: (IMAGE, COMPRESSED_IMAGE)}

    def reports(self, events: Iterable[Event]) -> Iterator[Report]:
        for topic, time, message in events:
            if message is None:
                self._warn(f"skipped a corrupt message on {topic}")
                self._frames.count += topic == self._image
                continue
            for item in self._inputs:
                if item.topic == topic:
                    item.receive(message, time)
            if topic == self._image:
                self._track(message, time)
            self._obey(topic, message)
            yield from self._reporter.due(time)
        yield from self._reporter.due(sys.maxsize)
        if not self._tracked_any:
            raise InputError(f"no frame of {self._image} could be decoded")
        if self._opening:
            self._warn("the photo's object never came into view")

    def _track(self, message: Any, time: int) -> None:
        frame = self._frames.append(message, time)
        try:
            picture = self._follower.decode(frame)
        except InputError as error:
            self._warn(f"skipped frame {frame.number}: {error}")
            return
        prompt = self._opening(picture) if self._opening else None
        self._reporter.add(self._follower.track(frame, picture, prompt))
        self._opening, self._tracked_any = None if prompt else self._opening, True

    def _obey(self, topic: str, message: Any) -> None:
        try:
            if topic == self._prompts:
                self._follower.waiting.add(read_prompt(message))
            elif topic == self._keypoint_prompts:
                self._follower.waiting.add(read_keypoint_prompt(message))
            for prompt in self._follower.due_prompts():
                self._follower.apply(prompt)
        except InputError as error:
            self._warn(f"refused a prompt: {error}")
        self._follower.catch_up_fully()

"""The keypoints of a camera's objects."""

from collections.abc import Iterable

import numpy as np

from bmvos_ros.correspondence import Keypoint, KeypointTracker
from bmvos_ros.errors import one_line
from bmvos_ros.media.masks import one_object
from bmvos_ros.slow_work import Submit, run_now
from bmvos_ros.stream.history import Arrival
from bmvos_ros.stream.prompts import Marks, Prompt
from bmvos_ros.stream.troubles import Warn


class ObjectKeypoints:
    def __init__(self, warn: Warn, device: str = "auto", submit: Submit = run_now) -> None:
        self._warn, self._device, self._submit = warn, device, submit
        self._trackers: dict[int, KeypointTracker] = {}

    def prepare(
        self, prompt: Prompt, picture: np.ndarray | None, frame: Arrival | None, now: Arrival | None
    ) -> tuple[Marks | None, KeypointTracker | None]:
        """Refuse bad marks before anything has changed, and fill in what they are on.

        `picture` and `frame` are what the prompt's mask marks; `now` is the latest frame.
        """
        marks = prompt.marks
        if not (marks and marks.points):
            return marks, None
        is_frame = now is not None and now.stamp == marks.stamp != 0
        if picture is not None and prompt.labels is not None:
            mask = one_object(picture, prompt.labels)
            if marks.picture is None:
                marks = Marks(marks.points, picture, mask, frame.stamp if frame else 0)
                is_frame = frame is not None and frame is now
        assert marks.picture is not None
        reference = marks.picture, marks.points, marks.mask
        return marks, KeypointTracker(
            *reference, is_frame=is_frame, device=self._device, submit=self._submit
        )

    def assign(self, object_id: int, tracker: KeypointTracker | None) -> None:
        if tracker:
            self._trackers[object_id] = tracker
        else:
            self._trackers.pop(object_id, None)

    def forget(self, ids: Iterable[int]) -> None:
        for object_id in self._trackers.keys() & ids:
            self._trackers[object_id].forget()

    def step(self, picture: np.ndarray, labels: np.ndarray) -> dict[int, tuple[Keypoint, ...]]:
        found = {}
        for object_id, tracker in self._trackers.items():
            try:
                found[object_id] = tracker.step(picture, labels == object_id)
            except Exception as error:  # noqa: BLE001 - a failed match must not cost the masks
                self._warn(f"could not match keypoints: {one_line(error)}")
                found[object_id] = tracker.unseen
        return found

"""The keypoints of a camera's objects."""

from collections.abc import Iterable

import numpy as np

from bmvos_ros.correspondence import Keypoint, KeypointTracker
from bmvos_ros.errors import one_line
from bmvos_ros.slow_work import Submit, run_now
from bmvos_ros.stream.prompts import Marks
from bmvos_ros.stream.surroundings import Warn


class ObjectKeypoints:
    def __init__(self, warn: Warn, device: str = "auto", submit: Submit = run_now) -> None:
        self._warn, self._device, self._submit = warn, device, submit
        self._trackers: dict[int, KeypointTracker] = {}

    def prepare(self, marks: Marks, is_frame: bool) -> KeypointTracker | None:
        """Bad marks are refused here, before anything has changed."""
        if not marks.points:
            return None
        assert marks.picture is not None

        return KeypointTracker(
            marks.picture,
            marks.points,
            marks.mask,
            is_frame=is_frame,
            device=self._device,
            submit=self._submit,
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

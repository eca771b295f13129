"""Tracked frames -> reports, once the depth and transform that go with them have come."""

from collections import defaultdict, deque
from collections.abc import Callable, Iterator

import numpy as np

from bmvos_ros.stream.follower import Tracked
from bmvos_ros.stream.history import MILLISECOND, Arrival
from bmvos_ros.stream.motion import Motion
from bmvos_ros.stream.placement import Placement, place, place_keypoint
from bmvos_ros.stream.reports import Observation, PlacedKeypoint, Report, Vector
from bmvos_ros.stream.shape import measure_shape
from bmvos_ros.stream.surroundings import Surroundings, Viewpoint
from bmvos_ros.tracking import State, TrackedObject

_MOST_PENDING = 16


class _Patience:
    """Waits for an input only while it comes in time, so that a dead one delays nothing."""

    def __init__(self, has_come: Callable[[Arrival], bool], wait: int) -> None:
        self._has_come, self._wait = has_come, wait
        self._missed: Arrival | None = None  # A frame that went without it; None while patient.

    def watch(self, now: int) -> None:
        missed = self._missed
        if missed and now < missed.received + self._wait and self._has_come(missed):
            self._missed = None

    def holds(self, frame: Arrival, now: int) -> bool:
        if self._has_come(frame):
            return False
        if self._missed is None and now < frame.received + self._wait:
            return True
        if self._missed is None or now >= self._missed.received + self._wait:
            self._missed = frame
        return False


class Reporter:
    def __init__(self, surroundings: Surroundings, wait_ms: int) -> None:
        self._surroundings, self._wait = surroundings, wait_ms * MILLISECOND
        inputs = surroundings.has_info, surroundings.has_depth, surroundings.has_pose
        self._inputs = [_Patience(has_come, self._wait) for has_come in inputs]
        self._pending: deque[Tracked] = deque()
        self._motions: dict[int, tuple[Motion, Motion]] = defaultdict(lambda: (Motion(), Motion()))
        self._conditions: object = None

    @property
    def deadline(self) -> int | None:
        """When `due` has to be called again, at the latest."""
        return self._pending[0].frame.received + self._wait if self._pending else None

    def add(self, tracked: Tracked) -> None:
        self._pending.append(tracked)

    def due(self, now: int) -> Iterator[Report]:
        """The reports that need wait no longer, in order."""
        for patience in self._inputs:
            patience.watch(now)
        while self._pending:
            tracked = self._pending[0]
            in_view = any(item.state is State.TRACKING for item in tracked.result.objects)
            may_wait = in_view and len(self._pending) <= _MOST_PENDING
            if may_wait and any(patience.holds(tracked.frame, now) for patience in self._inputs):
                return
            yield self._report(self._pending.popleft(), in_view)

    def _report(self, tracked: Tracked, in_view: bool) -> Report:
        frame, (height, width) = tracked.frame, tracked.result.labels.shape
        view = self._surroundings.viewpoint(frame, width, height) if in_view else None
        if not frame.late:
            self._forget_broken_motion(tracked)
        objects = tuple(self._observe(tracked, item, view) for item in tracked.result.objects)
        camera = _vector(view.pose[:3, 3]) if view else None
        return Report(tracked, objects, self._surroundings.frame_id(frame), camera)

    def _forget_broken_motion(self, tracked: Tracked) -> None:
        frame, result = tracked.frame, tracked.result
        conditions = frame.lap_start, frame.message.header.frame_id, result.labels.shape
        unbroken = {item.id for item in result.objects if item.centroid} - tracked.restarted
        for object_id in self._motions.keys() - (
            unbroken if conditions == self._conditions else ()
        ):
            del self._motions[object_id]
        self._conditions = conditions

    def _observe(
        self, tracked: Tracked, item: TrackedObject, view: Viewpoint | None
    ) -> Observation:
        keypoints = tuple(
            PlacedKeypoint(
                **vars(point),
                position=_vector(place_keypoint(point, tracked.result.labels, item.id, view)),
            )
            for point in tracked.keypoints.get(item.id, ())
        )
        if item.centroid is None:
            return Observation(**vars(item), keypoints=keypoints)
        shape = measure_shape(tracked.result.labels, item)
        placed = place(item.centroid, shape, view) if view else Placement()
        in_image, in_space = (Motion(), Motion()) if tracked.frame.late else self._motions[item.id]
        stamp, position = tracked.frame.stamp, placed.position
        return Observation(
            **vars(item),
            inside_point=shape.inside_point,
            orientation=shape.orientation,
            elongation=shape.elongation,
            pixel_velocity=_vector(in_image.update(stamp, np.array(item.centroid))),
            bearing=_vector(placed.bearing),
            position=_vector(position),
            extent=_vector(placed.extent),
            velocity=None if position is None else _vector(in_space.update(stamp, position)),
            keypoints=keypoints,
        )


def _vector(values: np.ndarray | None) -> Vector | None:
    return None if values is None else tuple(values.tolist())

"""The calibration, depth and camera pose that go with a picture."""

import contextlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from bmvos_ros.errors import InputError
from bmvos_ros.media.depth import decode_depth
from bmvos_ros.stream.history import MILLISECOND, Arrival, History, in_seconds
from bmvos_ros.stream.lens import Lens
from bmvos_ros.stream.settings import Settings
from bmvos_ros.stream.topics import CAMERA_INFO, COMPRESSED_IMAGE, IMAGE, TF_MESSAGE, CameraTopics
from bmvos_ros.stream.transforms import Transforms
from bmvos_ros.stream.troubles import Warn


class Input(NamedTuple):
    topic: str
    kinds: tuple[str, ...]
    receive: Callable[[Any, int], Any]  # Takes a message and its time of arrival.


@dataclass(frozen=True, eq=False)
class Viewpoint:
    lens: Lens
    pose: np.ndarray  # 4x4, from the optical frame to that of the results.
    depth: np.ndarray | None


class Surroundings:
    """Its inputs may be fed from another thread."""

    def __init__(
        self, topics: CameraTopics, settings: Settings, warn: Warn, expect_depth: bool
    ) -> None:
        self._topics, self._settings, self._warn = topics, settings, warn
        self._infos, self._depth_infos = (History(settings.history_frames, 1) for _ in range(2))
        self._depths = History(settings.history_frames, settings.history_mib)
        self._transforms = Transforms()
        self._expect_depth = expect_depth
        geometry = settings.image_geometry
        self._rectified = topics.looks_rectified if geometry == "auto" else geometry == "rectified"
        self._tolerance = settings.depth_tolerance_ms * MILLISECOND

    def inputs(self) -> list[Input]:
        topics = self._topics
        inputs = [
            Input(topics.camera_info, (CAMERA_INFO,), self._infos.append),
            Input(topics.depth, (IMAGE, COMPRESSED_IMAGE), self._depths.append),
        ]
        if topics.depth_info != topics.camera_info:
            inputs.append(Input(topics.depth_info, (CAMERA_INFO,), self._depth_infos.append))
        if self._settings.target_frame:
            inputs += [
                Input(topic, (TF_MESSAGE,), partial(self._transforms.add, static=static))
                for topic, static in (("/tf", False), ("/tf_static", True))
            ]
        return [item for item in inputs if item.topic]

    def frame_id(self, frame: Arrival) -> str:
        return str(self._settings.target_frame or frame.message.header.frame_id).lstrip("/")

    def has_info(self, _frame: Arrival) -> bool:
        return bool(self._infos.count) or not self._needs_info

    def has_depth(self, frame: Arrival) -> bool:
        """Whether waiting could not bring a better one."""
        depth, newest = self._nearest_depth(frame), self._depths.newest
        if not (depth and newest):
            return not self._uses_depth
        return abs(depth.stamp - frame.stamp) <= self._tolerance / 2 or newest.stamp > frame.stamp

    def has_pose(self, frame: Arrival) -> bool:
        try:
            self._pose(frame)
        except InputError:
            return False
        return True

    def viewpoint(self, frame: Arrival, width: int, height: int) -> Viewpoint | None:
        """What cannot be had, or trusted, is left out with a warning."""
        info, lens, pose, depth = self._infos.nearest(frame.stamp), None, None, None
        # A webcam that was never calibrated still sends `camera_info`, with K all zero.
        if not ((info and info.message.k[0]) or self._needs_info):
            return None
        with self._warning(f"no 3D results from {self._topics.camera_info}"):
            if info is None:
                raise InputError("nothing has arrived")
            lens = Lens(info.message, width, height, self._rectified)
        with self._warning("no 3D results in target_frame"):
            pose = self._pose(frame)
        if info is None or lens is None or pose is None:
            return None
        if self._uses_depth:
            with self._warning(f"no positions from {self._topics.depth}"):
                depth = self._depth(frame, info, width, height)
        return Viewpoint(lens, pose, depth)

    @property
    def _uses_depth(self) -> bool:
        return self._expect_depth or bool(self._depths.count)

    @property
    def _needs_info(self) -> bool:
        return self._uses_depth or bool(self._settings.target_frame)

    @contextlib.contextmanager
    def _warning(self, consequence: str) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            self._warn(f"{consequence}: {error}")

    def _pose(self, frame: Arrival) -> np.ndarray:
        if not self._settings.target_frame:
            return np.eye(4)
        camera = frame.message.header.frame_id
        return self._transforms.lookup(self._settings.target_frame, camera, frame.stamp)

    def _nearest_depth(self, frame: Arrival) -> Arrival | None:
        """After a jump in time, an earlier lap's depth may have the right stamp."""
        since = frame.lap_start - self._settings.wait_ms * MILLISECOND
        return self._depths.nearest(frame.stamp, since)

    def _depth(self, frame: Arrival, info: Arrival, width: int, height: int) -> np.ndarray:
        found = self._nearest_depth(frame)
        if found is None:
            raise InputError("nothing has arrived")
        if not frame.stamp:
            raise InputError("the image has no stamp to match it by")
        if abs(found.stamp - frame.stamp) > self._tolerance:
            raise InputError(
                f"its nearest stamp is {in_seconds(found.stamp)}, and the image's is "
                f"{in_seconds(frame.stamp)}"
            )
        depth, advice = decode_depth(found.message), "use depth that is registered to the image"
        if depth.shape != (height, width):
            rows, columns = depth.shape
            raise InputError(f"it is {columns}x{rows}, but the image is {width}x{height}; {advice}")
        own, camera = (item.message.header.frame_id.lstrip("/") for item in (found, frame))
        if own and camera and own != camera:
            raise InputError(f"it is in frame {own!r}, but the image is in {camera!r}; {advice}")
        own_info = self._depth_infos.nearest(frame.stamp)
        if own_info and not _same_optics(own_info, info):
            raise InputError(f"its calibration is not the image's; {advice}")
        return depth


def _same_optics(depth: Arrival, image: Arrival) -> bool:
    """Rectifying changes K to P, so either will do. An uncalibrated depth proves nothing."""
    own, other = depth.message, image.message
    if not own.k[0]:
        return True
    wanted = np.array(own.k[:6]) / max(own.width, 1)
    offers = np.array([other.k[:6], [*other.p[:3], *other.p[4:7]]]) / max(other.width, 1)
    return bool((np.abs(offers - wanted).max(1) < 0.01).any())

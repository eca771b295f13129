"""Everything that is known about one frame."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from bmvos_ros.correspondence import Keypoint
from bmvos_ros.media.overlay import draw_keypoints, draw_overlay
from bmvos_ros.stream.follower import Tracked
from bmvos_ros.tracking import TrackedObject

Vector = tuple[float, ...]


@dataclass(frozen=True)
class PlacedKeypoint(Keypoint):
    position: Vector | None = None


@dataclass(frozen=True)
class Observation(TrackedObject):
    """`msg/TrackedObject.msg` describes the fields. What is unknown is None."""

    inside_point: Vector | None = None
    orientation: float | None = None
    elongation: float | None = None
    pixel_velocity: Vector | None = None
    bearing: Vector | None = None
    position: Vector | None = None
    extent: Vector | None = None
    velocity: Vector | None = None
    keypoints: tuple[PlacedKeypoint, ...] = ()


@dataclass(frozen=True, eq=False)
class Report:
    tracked: Tracked
    objects: tuple[Observation, ...]
    spatial_frame_id: str
    camera_position: Vector | None

    @cached_property
    def overlay(self) -> np.ndarray:
        overlay = draw_overlay(self.tracked.picture, self.tracked.result.labels, self.objects)
        for item in self.objects:
            draw_keypoints(overlay, (point for point in item.keypoints if point.visible), item.id)
        return overlay

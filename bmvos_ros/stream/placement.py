"""Where a mask is in space."""

from typing import NamedTuple

import numpy as np

from bmvos_ros.correspondence import Keypoint
from bmvos_ros.media.depth import metres_at
from bmvos_ros.media.places import widened
from bmvos_ros.stream.shape import Shape
from bmvos_ros.stream.surroundings import Viewpoint

_LEAST_CLEARANCE = 0.2  # Nearer the outline, readings often belong to what is behind.
_FEWEST_READINGS = 3
_EXTENT_SAMPLES = 200
_KEYPOINT_REACH = 4  # Pixels.


class Placement(NamedTuple):
    bearing: np.ndarray | None = None
    position: np.ndarray | None = None
    extent: np.ndarray | None = None


def place(centroid: tuple[float, float], shape: Shape, view: Viewpoint) -> Placement:
    """The position is on the centroid's ray, so holes in the depth cannot pull it sideways."""
    turn, origin = view.pose[:3, :3], view.pose[:3, 3]
    (ray,) = view.lens.rays(np.array([centroid]))
    if np.isnan(ray[0]):
        return Placement()
    bearing = turn @ ray / np.linalg.norm(ray)
    if view.depth is None:
        return Placement(bearing)
    metres = metres_at(view.depth, shape.rows, shape.columns)
    inner = np.sort(metres[(shape.clearance >= _LEAST_CLEARANCE) & (metres > 0)])
    if len(inner) < _FEWEST_READINGS:
        return Placement(bearing)
    # Readings themselves, since the mean of two surfaces is on neither.
    near, distance, far = inner[np.array([1, 2, 3]) * (len(inner) - 1) // 4]
    reach = 1.5 * (far - near)
    metres = np.where((metres >= near - reach) & (metres <= far + reach), metres, distance)

    ends = [pick(axis) for axis in (shape.columns, shape.rows) for pick in (np.argmin, np.argmax)]
    chosen = np.r_[ends, : len(metres) : 1 + len(metres) // _EXTENT_SAMPLES]
    rays = view.lens.rays(np.stack([shape.columns[chosen], shape.rows[chosen]], 1))
    points = np.vstack([rays * metres[chosen, None], ray * distance]) @ turn.T
    extent = np.fmax.reduce(points) - np.fmin.reduce(points)
    return Placement(bearing, turn @ ray * distance + origin, extent)


def place_keypoint(
    point: Keypoint, labels: np.ndarray, object_id: int, view: Viewpoint | None
) -> np.ndarray | None:
    """By the nearer readings on the object around it, since the others may be of what is behind."""
    if view is None or view.depth is None or point.x is None or point.y is None:
        return None
    window = widened((point.x, point.y, point.x + 1, point.y + 1), _KEYPOINT_REACH, labels.shape)
    metres = metres_at(view.depth[window], *np.nonzero(labels[window] == object_id))
    readings = np.sort(metres[metres > 0])
    (ray,) = view.lens.rays(np.array([[point.x, point.y]]))
    if len(readings) < _FEWEST_READINGS or np.isnan(ray[0]):
        return None
    return np.asarray(view.pose[:3, :3] @ ray * readings[len(readings) // 4] + view.pose[:3, 3])

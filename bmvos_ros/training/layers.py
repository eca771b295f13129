"""A moving piece of a photo, and how it is drawn onto a frame."""

from dataclasses import dataclass, field, replace

import cv2
import numpy as np

from bmvos_ros.limits import CELL
from bmvos_ros.training.photos import Photo


@dataclass
class Pose:
    position: np.ndarray  # Where the layer's anchor lands in the frame, in pixels.
    shape: np.ndarray  # Log scale, angle, log aspect, shear.
    bend: np.ndarray  # [5, 5, 2] displacements across the frame, in pixels.
    mirrored: bool = False
    colour: np.ndarray | None = None  # [3, 4] affine map of RGB.


@dataclass
class Layer:
    photo: Photo
    anchor: np.ndarray  # A point of the photo, (x, y).
    cutout: np.ndarray | None = None  # The part that is drawn, 0/255; None is all of it.
    target: np.ndarray | None = None  # The part that is to be tracked, 0/255.
    poses: list[Pose | None] = field(default_factory=list)  # One a frame; None hides the layer.

    @property
    def extent(self) -> int:
        """The longer side of the cutout, in the photo's pixels."""
        assert self.cutout is not None
        return max(cv2.boundingRect(self.cutout)[2:])

    def as_target(self, in_place: bool) -> "Layer":
        """In place, the whole photo is drawn, and the object keeps its edges and surroundings."""
        if in_place:
            return replace(self, cutout=None, target=self.cutout)
        return replace(self, target=np.full_like(self.photo.labels, 255))


class Canvas:
    """A frame with its target mask and teacher keys, painted back to front."""

    def __init__(self, height: int, width: int, key_width: int = 0) -> None:
        self.image = np.zeros((height, width, 3), np.uint8)
        self.mask = np.zeros((height, width), np.uint8)
        self.keys = np.zeros((height // CELL, width // CELL, key_width), np.float32)

    def draw(self, layer: Layer, pose: Pose) -> None:
        grid = _source_points(layer, pose, *self.keys.shape[:2])
        height, width = layer.photo.labels.shape
        cutout = np.full((height, width), 255, np.uint8) if layer.cutout is None else layer.cutout
        reach = _cells_showing(cutout, grid, margin=CELL / np.exp(pose.shape[0]))
        if reach is None:
            return
        rows, columns = reach
        # The grid has a border of one cell, so that interpolation is exact up to the edge.
        coarse = grid[rows.start : rows.stop + 2, columns.start : columns.stop + 2]
        points = cv2.resize(coarse, None, fx=CELL, fy=CELL)[CELL:-CELL, CELL:-CELL]
        pixels = tuple(slice(cells.start * CELL, cells.stop * CELL) for cells in reach)

        image = _sample(layer.photo.image, points, cv2.BORDER_REPLICATE)
        if pose.colour is not None:
            image = cv2.transform(image, pose.colour)
        alpha = cv2.blur(_sample(cutout, points), (3, 3)).astype(np.float32) / 255
        target = np.zeros(alpha.shape, np.uint8)
        if layer.target is not None:
            target = _sample(layer.target, points)
        for below, paint in (self.image, image), (self.mask, target):
            below[pixels] = cv2.blendLinear(paint, below[pixels], alpha, 1 - alpha)
        if self.keys.size:
            cells, keys = (coarse[1:-1, 1:-1] + 0.5) / CELL - 0.5, layer.photo.keys
            above = np.float32(0) if keys is None else _sample(keys, cells, cv2.BORDER_REPLICATE)
            share = cv2.resize(alpha, cells.shape[1::-1], interpolation=cv2.INTER_AREA)
            self.keys[reach] += share[..., None] * (above - self.keys[reach])


def _sample(
    source: np.ndarray, points: np.ndarray, border: int = cv2.BORDER_CONSTANT
) -> np.ndarray:
    return cv2.remap(source, points, None, cv2.INTER_LINEAR, borderMode=border)


def _source_points(layer: Layer, pose: Pose, rows: int, columns: int) -> np.ndarray:
    """For each cell's centre, the point of the photo that it shows."""
    xs, ys = ((np.arange(-1, cells + 1) + 0.5) * CELL - 0.5 for cells in (columns, rows))
    bend = cv2.resize(pose.bend, (len(xs), len(ys)), interpolation=cv2.INTER_CUBIC)
    offsets = np.stack(np.meshgrid(xs, ys), 2) - pose.position + bend
    log_scale, angle, log_aspect, shear = pose.shape
    cos, sin = np.cos(angle), np.sin(angle)
    stretch = [[np.exp(log_aspect) * (-1 if pose.mirrored else 1), shear], [0, np.exp(-log_aspect)]]
    matrix = np.array(stretch) @ [[cos, -sin], [sin, cos]] / np.exp(log_scale)
    return np.asarray(offsets @ matrix.T + layer.anchor, np.float32)


def _cells_showing(
    cutout: np.ndarray, grid: np.ndarray, margin: float
) -> tuple[slice, slice] | None:
    left, top, width, height = cv2.boundingRect(cutout)
    low = np.array([left, top]) - margin
    inner = grid[1:-1, 1:-1]
    inside = ((inner > low) & (inner < low + [width, height] + 2 * margin)).all(2)
    left, top, width, height = cv2.boundingRect(inside.astype(np.uint8))
    return (slice(top, top + height), slice(left, left + width)) if width else None

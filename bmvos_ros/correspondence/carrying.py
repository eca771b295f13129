"""Between full matches, points ride on optical flow, in a small grey cut-out of the object."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from bmvos_ros.correspondence.descriptions import Matches
from bmvos_ros.limits import MAX_FRAME_SIDE
from bmvos_ros.media.places import box_around, pixels_at, widened

_LONGEST_SIDE = 256
_CONTEXT, _LEAST_CONTEXT = 0.1, 12
_HELPERS, _FEWEST_SOUND = 30, 6  # Further points, which give the whole object's motion.
# Sound flow comes back to within a pixel of the cut-out, and its patch keeps its grey levels.
_WINDOW, _ROUND_TRIP, _CHANGE = 9, 1.0, 12
_STRAY = 0.012  # From the object's motion in one frame, over its longer side.
_ASTRAY, _COVERED = 0.85, 0.5  # Of its confidence, kept for a frame astray or off the mask.
_LEAST_FIT = 0.7  # Of the outline, for a point with no sound flow to keep any confidence.
_ROUNDS = cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 10, 0.03
_MARGIN = np.ones((7, 7), np.uint8)  # Points on the outline count as on the object.


@dataclass(frozen=True, eq=False)
class Glimpse:
    grey: np.ndarray
    near: np.ndarray  # Nonzero on the object and just around it.
    corner: np.ndarray
    shrink: int
    box: np.ndarray  # The object's, as two corners.

    @classmethod
    def of(cls, frame: np.ndarray, mask: np.ndarray) -> "Glimpse | None":
        """None if the mask is empty."""
        box = x0, y0, x1, y1 = box_around(mask)
        if not (extent := max(x1 - x0, y1 - y0)):
            return None
        rows, columns = window = widened(box, max(_CONTEXT, _LEAST_CONTEXT / extent), frame.shape)
        part = frame[window]
        shrink = min(math.ceil(max(part.shape[:2]) / _LONGEST_SIDE), *part.shape[:2])
        height, width = (side // shrink for side in part.shape[:2])
        part = part[: height * shrink, : width * shrink]
        if shrink > 3:  # Four samples a pixel will do, and spare reading the rest.
            part = cv2.resize(part, (2 * width, 2 * height), interpolation=cv2.INTER_NEAREST)
        grey = cv2.cvtColor(part, cv2.COLOR_RGB2GRAY)
        grey = cv2.resize(grey, (width, height), interpolation=cv2.INTER_AREA)
        near = cv2.dilate(mask[window][::shrink, ::shrink].astype(np.uint8), _MARGIN)
        return cls(
            grey, near, np.array([columns.start, rows.start]), shrink, np.reshape(box, (2, 2))
        )

    @property
    def extent(self) -> float:
        return float(np.ptp(self.box, axis=0).max())

    @property
    def to_frame(self) -> np.ndarray:
        """The 3x3 map from its pixels to the frame's."""
        matrix = np.vstack([_scaling(self.shrink), [0, 0, 1]])
        matrix[:2, 2] += self.corner
        return matrix

    def spread(self, count: int) -> np.ndarray:
        """About this many of the frame's points, evenly over the object."""
        inner = cv2.erode(self.near, _MARGIN)
        step = max(1, round(math.sqrt(cv2.countNonZero(inner) / count)))
        own = np.argwhere(inner[step // 2 :: step, step // 2 :: step])[:, ::-1] * step + step // 2
        return np.asarray((own + 0.5) * self.shrink + self.corner - 0.5)

    def holds(self, points: np.ndarray) -> np.ndarray:
        """Whether each of the frame's points, [N, 2], is on the object."""
        own = (points + 0.5 - self.corner) / self.shrink - 0.5
        is_inside = ((own >= -1) & (own <= self.near.shape[::-1])).all(1)
        return np.asarray(is_inside & (self.near[pixels_at(own, self.near.shape)] > 0))


def carry(matches: Matches, before: Glimpse, after: Glimpse) -> Matches:
    """A point that cannot be followed goes with the object, and its confidence fades."""
    shrink, count = max(before.shrink, after.shrink), len(matches.points)
    pictures = _same_size(before, after, shrink)
    points = np.vstack([matches.points, before.spread(_HELPERS)])
    start = ((points + 0.5 - before.corner) / shrink - 0.5).astype(np.float32)
    end, there, change = _flow(*pictures, start)
    back, returned, _ = _flow(*pictures[::-1], end)
    is_sound = there & returned & (np.linalg.norm(back - start, axis=1) < _ROUND_TRIP)
    is_sound &= change < _CHANGE
    moved = (end + 0.5) * shrink + after.corner - 0.5
    motion = _object_motion(points[is_sound], moved[is_sound], before, after)
    moved, is_sound = moved[:count], is_sound[:count]
    # A point far off the object could otherwise be flung ever further, to infinity.
    usual = (matches.points @ motion[:2, :2].T + motion[:2, 2]).clip(
        -MAX_FRAME_SIDE, 2 * MAX_FRAME_SIDE
    )
    # What moves on its own is more often something in front of the object than a part of it.
    is_stray = np.linalg.norm(moved - usual, axis=1) > _STRAY * after.extent
    points = np.where((is_sound & ~is_stray)[:, None], moved, usual)
    fit = _outline_fit(motion, before, after)
    kept = np.where(is_sound, np.where(is_stray, _ASTRAY, 1), fit**0.5 * (fit > _LEAST_FIT))
    return Matches(points, matches.confidence * kept * np.where(after.holds(points), 1, _COVERED))


def _object_motion(
    start: np.ndarray, end: np.ndarray, before: Glimpse, after: Glimpse
) -> np.ndarray:
    """A 3x3 affine map from the sound flow or, on a plain object, the shift of its box."""
    motion = np.eye(3)
    motion[:2, 2] = (after.box - before.box).mean(0)
    if len(start) >= _FEWEST_SOUND:
        fitted, _ = cv2.estimateAffine2D(start, end, method=cv2.LMEDS, maxIters=50)
        motion[:2] = motion[:2] if fitted is None else fitted
    return motion


def _outline_fit(motion: np.ndarray, before: Glimpse, after: Glimpse) -> float:
    """How well the motion explains the mask's change, as an IoU."""
    matrix = np.linalg.inv(after.to_frame) @ motion @ before.to_frame
    moved = cv2.warpAffine(before.near, matrix[:2], after.near.shape[::-1])
    return cv2.countNonZero(moved & after.near) / max(cv2.countNonZero(moved | after.near), 1)


def _same_size(before: Glimpse, after: Glimpse, shrink: int) -> tuple[np.ndarray, np.ndarray]:
    greys = [
        cv2.warpAffine(item.grey, _scaling(item.shrink / shrink), item.grey.shape[::-1])
        if item.shrink != shrink
        else item.grey
        for item in (before, after)
    ]
    height, width = np.maximum(greys[0].shape, greys[1].shape)
    first, second = (
        cv2.copyMakeBorder(
            grey, 0, height - len(grey), 0, width - grey.shape[1], cv2.BORDER_REPLICATE
        )
        for grey in greys
    )
    return first, second


def _scaling(factor: float) -> np.ndarray:
    return np.array([[factor, 0, (factor - 1) / 2], [0, factor, (factor - 1) / 2]])


def _flow(
    first: np.ndarray, second: np.ndarray, points: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Where the points go, whether they were found, and their patches' change in grey levels."""
    moved, found, change = cv2.calcOpticalFlowPyrLK(
        first, second, points, points.copy(), winSize=(_WINDOW,) * 2, maxLevel=2, criteria=_ROUNDS
    )
    return moved, found[:, 0] > 0, change[:, 0]

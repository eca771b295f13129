"""Results drawn over their frame."""

import colorsys
from collections.abc import Iterable
from typing import Protocol

import cv2
import numpy as np

_GOLDEN_RATIO = 0.618034  # Steps of it keep neighbouring ids far apart in hue.
_HUES = [(0.33 + index * _GOLDEN_RATIO) % 1 for index in range(255)]
PALETTE = np.array([(0, 0, 0), *(colorsys.hsv_to_rgb(hue, 0.9, 255) for hue in _HUES)], np.uint8)


class Drawable(Protocol):
    @property
    def id(self) -> int: ...
    @property
    def name(self) -> str: ...
    @property
    def centroid(self) -> tuple[float, float] | None: ...
    @property
    def box(self) -> tuple[int, int, int, int] | None: ...


class NamedPoint(Protocol):
    @property
    def name(self) -> str: ...
    @property
    def x(self) -> float | None: ...
    @property
    def y(self) -> float | None: ...


def draw_overlay(frame: np.ndarray, labels: np.ndarray, objects: Iterable[Drawable]) -> np.ndarray:
    """Tint, outline, centroid and name of each object in view; a list of the lost ones."""
    overlay = frame.copy()
    line = _line_width(frame)
    lost = 0
    for item in objects:
        colour = PALETTE[item.id].tolist()
        if item.box is None or item.centroid is None:
            lost += 1
            _write(
                overlay, f"{item.name}: lost", (4 * line, max(16, 12 * line) * lost), colour, line
            )
            continue
        x0, y0, x1, y1 = item.box
        region, inside = overlay[y0:y1, x0:x1], (labels[y0:y1, x0:x1] == item.id).view(np.uint8)
        tint = np.hstack([0.6 * np.eye(3), 0.4 * PALETTE[item.id][:, None]])
        region[:] = cv2.copyTo(cv2.transform(region, tint), inside, region.copy())
        outlines, _ = cv2.findContours(
            inside, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE, offset=(x0, y0)
        )
        cv2.drawContours(overlay, outlines, -1, colour, line)
        centre = round(item.centroid[0]), round(item.centroid[1])
        cv2.drawMarker(overlay, centre, (255, 255, 255), cv2.MARKER_CROSS, 7 * line, line)
        _write(overlay, item.name, (x0, y0 - 4 * line), colour, line)
    return overlay


def draw_keypoints(picture: np.ndarray, points: Iterable[NamedPoint], object_id: int) -> None:
    """In place, in the object's colour."""
    line, colour = _line_width(picture), PALETTE[object_id].tolist()
    for point in points:
        if point.x is not None and point.y is not None:
            x, y = round(point.x), round(point.y)
            _write(picture, point.name, (x + 5 * line, y - 3 * line), colour, line)
            cv2.circle(picture, (x, y), 3 * line, (20, 20, 20), cv2.FILLED, cv2.LINE_AA)
            cv2.circle(picture, (x, y), 2 * line, (255, 255, 255), cv2.FILLED, cv2.LINE_AA)


def _line_width(picture: np.ndarray) -> int:
    return max(1, round(min(picture.shape[:2]) / 300))


def _write(
    picture: np.ndarray, text: str, corner: tuple[int, int], colour: list[int], line: int
) -> None:
    """On a dark plate, to be legible over anything."""
    font = cv2.FONT_HERSHEY_SIMPLEX, max(0.4, 0.3 * line)
    (width, height), below = cv2.getTextSize(text, *font, 1)
    x, y = max(0, min(corner[0], picture.shape[1] - width)), max(corner[1], height)
    cv2.rectangle(picture, (x - 1, y - height), (x + width, y + below), (20, 20, 20), cv2.FILLED)
    cv2.putText(picture, text, (x, y), *font, colour, 1, cv2.LINE_AA)

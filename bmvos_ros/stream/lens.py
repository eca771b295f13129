"""Pixels -> rays, from a `CameraInfo` (REP 104)."""

from typing import Any

import cv2
import numpy as np

from bmvos_ros.errors import InputError

_PINHOLE_MODELS = ("plumb_bob", "rational_polynomial", "Brown Conrady", "")
_FISHEYE_MODELS = ("equidistant", "fisheye")
# OpenCV's default of five rounds leaves the corners of a wide lens several pixels out.
_ROUNDS = cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 50, 0.01
_undistort = getattr(cv2, "undistortPointsIter", cv2.undistortPoints)  # One function in OpenCV 5.


class Lens:
    def __init__(self, info: Any, width: int, height: int, rectified: bool) -> None:
        """Raise `InputError` unless `info` calibrates a picture of this size."""
        matrix = np.array(info.k, float).reshape(3, 3)
        self._distortion = np.array(() if rectified else info.d, float)
        if rectified and info.p[0]:
            matrix = np.array(info.p, float).reshape(3, 4)[:, :3]
        finite = np.isfinite(matrix).all() and np.isfinite(self._distortion).all()
        if not (finite and matrix[0, 0] > 0 and matrix[1, 1] > 0):
            raise InputError("the camera is not calibrated")

        binning = max(1, info.binning_x), max(1, info.binning_y)
        roi = info.roi
        size = (roi.width or info.width) // binning[0], (roi.height or info.height) // binning[1]
        if size != (width, height):
            raise InputError(f"it is for {size[0]}x{size[1]}, but the image is {width}x{height}")
        matrix[:2, 2] -= roi.x_offset, roi.y_offset
        matrix[:2] /= np.array(binning)[:, None]
        self._matrix = np.ascontiguousarray(matrix)

        model, count = info.distortion_model, self._distortion.size
        self._fisheye = model in _FISHEYE_MODELS and not rectified
        if self._fisheye:
            known = count >= 4 and not self._distortion[4:].any()
        else:
            known = not self._distortion.any() or (
                model in _PINHOLE_MODELS and count in (4, 5, 8, 12, 14)
            )
        if not known:
            raise InputError(
                f"distortion model {model[:80]!r} with {count} coefficients is unknown"
            )

    def rays(self, pixels: np.ndarray) -> np.ndarray:
        """[N, 2] of x, y -> [N, 3] in the optical frame with z = 1; NaN where there is no ray."""
        matrix, points = self._matrix, np.asarray(pixels, float)[:, None]
        rays = np.ones((len(points), 3))
        if self._fisheye:
            distortion = self._distortion[:4]
            rays[:, :2] = cv2.fisheye.undistortPoints(points, matrix, distortion)[:, 0]
            back = cv2.fisheye.distortPoints(rays[:, None, :2].copy(), matrix, distortion)
        elif self._distortion.any():
            found = _undistort(points, matrix, self._distortion, R=None, P=None, criteria=_ROUNDS)
            rays[:, :2] = found[:, 0]
            back = cv2.projectPoints(rays, np.zeros(3), np.zeros(3), matrix, self._distortion)[0]
        else:
            rays[:, :2] = (points[:, 0] - matrix[:2, 2]) / matrix.diagonal()[:2]
            return rays
        rays[np.abs(back - points).max((1, 2)) > 1] = np.nan  # Outside what the model can invert.
        return rays

"""Thermal, 16-bit and floating-point pictures -> 8 bits, steadily over time."""

import cv2
import numpy as np

_SAMPLES_ACROSS = 120
_LARGEST = 1e30  # Beyond it, a value is a marker rather than a reading.
_FOLLOW_RATE = 0.05
_LEAST_SPAN_IN_NOISE = 64


class Exposure:
    """Follows the part of the range that one camera uses."""

    def __init__(self) -> None:
        self._range: np.ndarray | None = None

    def to_rgb(self, pixels: np.ndarray) -> np.ndarray:
        """Grey or RGB of any depth -> RGB uint8."""
        pixels = self.to_bytes(pixels)
        return pixels if pixels.shape[2:] == (3,) else cv2.cvtColor(pixels, cv2.COLOR_GRAY2RGB)

    def to_bytes(self, pixels: np.ndarray) -> np.ndarray:
        """The range drifts towards the picture's own, and snaps to it after a jump."""
        if pixels.dtype == np.uint8:
            return pixels
        if pixels.dtype.kind == "f":
            with np.errstate(invalid="ignore"):
                pixels = np.where(np.abs(pixels) < _LARGEST, pixels, np.nan)
        values = pixels.astype(np.float32)
        seen = _used_range(values)
        if self._range is None or not _alike(self._range, seen):
            self._range = seen
        else:
            self._range = self._range + _FOLLOW_RATE * (seen - self._range)
        low, high = self._range.tolist()
        values -= low
        np.fmax(values, 0, out=values)  # NaN goes too.
        np.minimum(values, high - low, out=values)
        return cv2.convertScaleAbs(values, alpha=255 / (high - low or 1))


def _alike(kept: np.ndarray, seen: np.ndarray) -> bool:
    """Whether a hot thing in view could explain the change, rather than a new offset or gain."""
    shorter, longer = sorted([kept[1] - kept[0], seen[1] - seen[0]])
    shared = min(kept[1], seen[1]) - max(kept[0], seen[0])
    return bool(shared > 0.75 * shorter and longer < 4 * shorter)


def _used_range(values: np.ndarray) -> np.ndarray:
    """Leaves out dead pixels and hot spots, without blowing up the noise of a plain scene."""
    stride = max(1, min(values.shape[:2]) // _SAMPLES_ACROSS)
    sample = values[::stride, ::stride]
    finite = np.isfinite(sample)
    if not finite.any():
        return np.zeros(2)
    lowest, low, high, highest = np.percentile(sample[finite], [0.5, 10, 90, 99.5])
    sample = np.where(finite, sample, np.float32(low))
    smooth = cv2.medianBlur(sample, 3).reshape(sample.shape)
    bulk = high - low
    if not bulk:
        return np.array([smooth.min(), smooth.max()], float)
    low, high = max(lowest, low - 2 * bulk), min(highest, high + 2 * bulk)
    noise = 1.5 * np.median(np.abs(sample - smooth))
    room = max(0, _LEAST_SPAN_IN_NOISE * noise - (high - low))
    return np.array(
        [np.clip(smooth.min(), low - room, low), np.clip(smooth.max(), high, high + room)], float
    )

"""Velocity from stamped positions."""

from collections import deque

import numpy as np

from bmvos_ros.stream.history import SECOND

_WINDOW = SECOND // 5
_LONGEST_GAP = 2 * SECOND


class Motion:
    """A line fitted to the last fifth of a second, or to the last two positions."""

    def __init__(self) -> None:
        self._samples: deque[tuple[int, np.ndarray]] = deque(maxlen=64)

    def update(self, stamp: int, position: np.ndarray) -> np.ndarray | None:
        """Units per second, once there are two positions."""
        samples = self._samples
        if samples and not 0 < stamp - samples[-1][0] <= _LONGEST_GAP:
            samples.clear()
        samples.append((stamp, position))
        while len(samples) > 2 and stamp - samples[0][0] > _WINDOW:
            samples.popleft()
        if len(samples) < 2:
            return None
        times = np.array([(then - stamp) / SECOND for then, _ in samples])
        times -= times.mean()
        return np.asarray(times @ np.array([place for _, place in samples]) / (times @ times))

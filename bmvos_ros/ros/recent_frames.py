"""The last few frames, for masks that arrive after their frame has gone."""

from collections import deque

from builtin_interfaces.msg import Time

from bmvos_ros.errors import InputError
from bmvos_ros.ros.conversion import Frame

_MOST_FRAMES = 60
_MOST_BYTES = 128 * 2**20


class RecentFrames:
    def __init__(self, topic: str) -> None:
        self._topic = topic
        self._frames: deque[Frame] = deque(maxlen=_MOST_FRAMES)

    def append(self, frame: Frame) -> None:
        frames = self._frames
        frames.append(frame)
        while len(frames) > 1 and sum(len(kept.data) for kept in frames) > _MOST_BYTES:
            frames.popleft()

    def find(self, stamp: Time) -> Frame:
        """The frame with this stamp; for stamp 0, the newest."""
        if not self._frames:
            raise InputError(f"no frame has arrived on {self._topic}; send `image` with the mask")
        for frame in reversed(self._frames):
            if stamp in (Time(), frame.header.stamp):
                return frame
        oldest, newest = (_seconds(self._frames[end].header.stamp) for end in (0, -1))
        raise InputError(
            f"no recent frame has the mask's stamp {_seconds(stamp)} (kept: {oldest} to {newest}); "
            "send `image` with the mask, or stamp 0 for the newest frame"
        )


def _seconds(stamp: Time) -> str:
    return f"{stamp.sec}.{stamp.nanosec:09d}"

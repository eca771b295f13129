"""H.264 video that ordinary players and browsers open."""

from fractions import Fraction
from pathlib import Path

import av
import cv2
import numpy as np

from bmvos_ros.threads import codec_threads

_QUICK = {"preset": "ultrafast", "crf": "27"}


class VideoWriter:
    """The first picture sets the size."""

    def __init__(self, path: Path, rate_hz: Fraction) -> None:
        self._container = av.open(f"file:{path}", "w", format="mp4")
        self._stream = self._container.add_stream("libx264", rate_hz, _QUICK)
        self._codec = self._stream.codec_context
        self._codec.thread_count, self._codec.pix_fmt = codec_threads(), "yuv420p"
        self._count = 0

    def write(self, picture: np.ndarray) -> None:
        height, width = picture.shape[:2]
        if height % 2 or width % 2:  # 4:2:0 needs even sides.
            picture = cv2.copyMakeBorder(picture, 0, height % 2, 0, width % 2, cv2.BORDER_REPLICATE)
        if not self._count:
            self._codec.height, self._codec.width = picture.shape[:2]
        planes = cv2.cvtColor(picture, cv2.COLOR_RGB2YUV_I420)
        frame = av.VideoFrame.from_ndarray(np.asarray(planes, np.uint8), format="yuv420p")
        self._container.mux(self._stream.encode(frame))
        self._count += 1

    def close(self) -> None:
        with self._container:
            if self._count:
                self._container.mux(self._stream.encode())

"""Frames from a folder or a video, one at a time."""

from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path
from typing import Any

import av
import numpy as np

from bmvos_ros.errors import InputError
from bmvos_ros.limits import FRAME_LIMIT, MAX_FRAME_PIXELS
from bmvos_ros.media.exposure import Exposure
from bmvos_ros.media.pictures import list_frames, read_picture
from bmvos_ros.threads import codec_threads

DEFAULT_RATE_HZ = Fraction(30)


@dataclass(frozen=True)
class Footage:
    frames: Iterator[tuple[str, np.ndarray]]  # Name and RGB picture.
    count: int | None
    rate_hz: Fraction = DEFAULT_RATE_HZ


def open_footage(source: Path, exclude: Path | None = None) -> Footage:
    """`exclude` is a file, such as the mask, that may lie among a folder's frames."""
    if source.is_dir():
        paths = list_frames(source, exclude)
        exposure = Exposure()
        return Footage(((path.stem, read_picture(path, exposure)) for path in paths), len(paths))
    if not source.exists():
        raise InputError(f"{source} does not exist")
    limit: dict[str, Any] = {"max_pixels": str(MAX_FRAME_PIXELS)}
    try:
        # A name with a colon stays a file name, and a playlist cannot reach the network.
        # Opening already decodes a frame or so.
        container = av.open(f"file:{source}", options={"protocol_whitelist": "file", **limit})
    except av.FFmpegError as error:
        raise InputError(f"cannot read {source} as a video: {error.strerror}") from error
    if not container.streams.video or container.streams.video[0].codec_context is None:
        container.close()
        raise InputError(f"{source} holds no video that can be decoded")
    stream = container.streams.video[0]
    stream.codec_context.options = limit
    stream.codec_context.thread_count = codec_threads()
    rate = stream.guessed_rate or DEFAULT_RATE_HZ
    exact_rate = Fraction(rate.numerator, rate.denominator)  # Newer PyAV has a type of its own.
    return Footage(_decode(container, source), stream.frames or None, exact_rate)


def _decode(
    container: "av.container.InputContainer", source: Path
) -> Iterator[tuple[str, np.ndarray]]:
    index, exposure = 0, Exposure()
    with container:
        try:
            for frame in container.decode(video=0):
                picture = np.rot90(_to_rgb(frame, exposure), round(frame.rotation / 90))
                yield f"{index:05d}", np.ascontiguousarray(picture)
                index += 1
        except av.FFmpegError as error:
            raise InputError(
                f"cannot read frame {index} of {source} ({error.strerror}): it is damaged, or too "
                f"large; {FRAME_LIMIT}"
            ) from error
    if not index:
        raise InputError(f"{source} holds no frames")


def _to_rgb(frame: av.VideoFrame, exposure: Exposure) -> np.ndarray:
    planes = frame.format.components
    if len(planes) > 1 or planes[0].bits <= 8:
        return frame.to_ndarray(format="rgb24")
    return exposure.to_rgb(frame.to_ndarray(format="gray16le"))

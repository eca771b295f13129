"""Footage and bags, as one kind of source."""

import contextlib
from collections import deque
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path
from types import SimpleNamespace

from bmvos_ros.errors import InputError
from bmvos_ros.media.footage import DEFAULT_RATE_HZ, Footage, open_footage
from bmvos_ros.stream.history import SECOND
from bmvos_ros.stream.messages import Messages
from bmvos_ros.stream.offline import Event
from bmvos_ros.stream.settings import Recording, Settings
from bmvos_ros.stream.topics import CameraTopics

_BAG_SUFFIXES = {".bag", ".mcap", ".db3", ".zstd"}


@dataclass(frozen=True)
class Source:
    recording: Recording
    events: Callable[[Mapping[str, tuple[str, ...]]], Iterator[Event]]  # Of these topics and types.
    name: Callable[[int], str]  # Of a frame, by number; asked once for each, in order.
    count: int | None
    rate_hz: Fraction


@contextlib.contextmanager
def open_source(path: Path, chosen: CameraTopics, exclude: Path | None) -> Iterator[Source]:
    if not _is_bag(path):
        if chosen != CameraTopics():
            raise InputError(f"{path} is not a bag, so it has no topics to choose")
        yield footage_source(open_footage(path, exclude))
        return
    from bmvos_ros.bags.reading import Bag  # Only bags pay for importing rosbags.
    from bmvos_ros.bags.recording import find_recording

    with contextlib.closing(Bag(path)) as bag:
        recording = find_recording(bag, chosen)
        count = bag.count(recording.topics.image)
        rate_hz = Fraction((count - 1) * SECOND, max(bag.reader.duration, 1)).limit_denominator(100)
        rate_hz = rate_hz if 1 <= rate_hz <= 1000 else DEFAULT_RATE_HZ
        yield Source(recording, bag.messages, "{:05d}".format, count, rate_hz)


def _is_bag(path: Path) -> bool:
    """A recording that was cut short has no metadata, and a folder of frames may hold a stray."""
    stored = [
        f.suffix.lower() in _BAG_SUFFIXES for f in (path.iterdir() if path.is_dir() else [path])
    ]
    return any(stored) and (all(stored) or (path / "metadata.yaml").exists())


def footage_source(footage: Footage) -> Source:
    """Frames are stamped from 0 at the footage's rate."""
    names: deque[str] = deque()
    messages = Messages(lambda _, **fields: SimpleNamespace(is_bigendian=False, **fields))

    def events(_wanted: object) -> Iterator[Event]:
        for index, (name, picture) in enumerate(footage.frames):
            names.append(name)
            stamp = round(index * SECOND / footage.rate_hz)
            yield "image", stamp, messages.image(picture, messages.header(stamp))

    recording = Recording(CameraTopics("image"), Settings())
    return Source(recording, events, lambda _: names.popleft(), footage.count, footage.rate_hz)

"""Labelled frames at a case's size, with its number of objects."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import cycle, islice
from pathlib import Path

import cv2
import numpy as np

from bmvos_ros.benchmark.cases import Case
from bmvos_ros.errors import InputError
from bmvos_ros.media.demo_scene import DemoScene
from bmvos_ros.media.pictures import read_picture, write_labels, write_picture
from bmvos_ros.media.places import box_around
from bmvos_ros.training.videos import Video

_TILE_OVER_OBJECT = 1.5


@dataclass(frozen=True)
class Clip:
    """Frames are read as they are needed, so that they do not count as the tracker's memory."""

    videos: list[Video]  # Tiles go through them all; anything else shows the first.
    case: Case

    def frames(self) -> Iterator[np.ndarray]:
        if self.case.tiled:
            return self._tiled(labels=False)
        return (cv2.resize(read_picture(path), self.case.size) for path in self.videos[0].frames)

    def first_labels(self) -> np.ndarray:
        if self.case.tiled:
            return next(self._tiled(labels=True))
        mask = self.mask(0)
        assert mask is not None
        return _in_parts(mask, self.case.objects)

    def mask(self, index: int) -> np.ndarray | None:
        """Of all the labelled objects together."""
        mask = _mask(self.videos[0], index)
        return None if mask is None else _resized(mask, self.case.size)

    def _tiled(self, labels: bool) -> Iterator[np.ndarray]:
        """Each tile is cut around a video's object, which it follows."""
        (width, height), count = self.case.size, self.case.objects
        rows = max(1, round(math.sqrt(count * height / width)))
        across, down = width // math.ceil(count / rows), height // rows
        cuts = [_following(video, labels, (across, down)) for video in self.videos[:count]]
        for pieces in zip(*cuts, strict=False):
            frame = np.zeros((height, width, *pieces[0].shape[2:]), np.uint8)
            for index, piece in enumerate(islice(cycle(pieces), count)):
                x, y = across * (index // rows), down * (index % rows)
                frame[y : y + down, x : x + across] = piece * (index + 1) if labels else piece
            yield frame


def clips_for(case: Case, videos: list[Video]) -> list[Clip]:
    return [Clip(videos[at:] + videos[:at], case) for at in range(len(videos))]


def shortened(video: Video, frames: int) -> Video:
    first = _mask(video, 0)
    if first is None or not first.any() or len(video.frames) < 2:
        raise InputError(f"{video.name} needs two frames, and an object labelled in the first")
    return replace(video, frames=video.frames[:frames])


def back_and_forth(count: int) -> list[int]:
    return [*range(count), *range(count - 2, 0, -1)]


def write_demo(folder: Path, frames: int) -> Video:
    """The demo scene's mug, for those who have no data set."""
    video, scene = Video("demo", [], {}, single_object=True), DemoScene()
    for index in range(frames):
        (frame, labels), path = scene.render(index), folder / f"{index:05d}.jpg"
        write_picture(path, frame)
        write_labels(path.with_suffix(".png"), (labels == 1).view(np.uint8))
        video.frames.append(path)
        video.annotations[path.stem] = path.with_suffix(".png")
    return video


def _mask(video: Video, index: int) -> np.ndarray | None:
    path = video.annotations.get(video.frames[index].stem)
    return None if path is None else (video.read_labels(path) > 0).view(np.uint8)


def _resized(labels: np.ndarray, size: tuple[int, int]) -> np.ndarray:
    return cv2.resize(labels, size, interpolation=cv2.INTER_NEAREST_EXACT)


def _following(video: Video, labels: bool, size: tuple[int, int]) -> Iterator[np.ndarray]:
    zoom = 0.0
    for index, path in enumerate(video.frames):
        if (mask := _mask(video, index)) is not None and mask.any():
            first, last = np.reshape(box_around(mask), (2, 2))
            zoom = zoom or min(size / (last - first)) / _TILE_OVER_OBJECT
            move = np.column_stack([zoom * np.eye(2), (size - zoom * (first + last)) / 2])
        if labels and mask is not None:
            yield cv2.warpAffine(mask, move, size, flags=cv2.INTER_NEAREST)
        else:
            yield cv2.warpAffine(read_picture(path), move, size, borderMode=cv2.BORDER_REPLICATE)


def _in_parts(mask: np.ndarray, count: int) -> np.ndarray:
    """Halve it across its longer side, again and again."""
    labels = np.zeros_like(mask)

    def divide(pixels: np.ndarray, ids: range) -> None:
        if len(ids) == 1 or len(pixels) < 2:
            labels[pixels[:, 0], pixels[:, 1]] = ids[0]
            return
        pixels = pixels[pixels[:, np.ptp(pixels, axis=0).argmax()].argsort(kind="stable")]
        half = len(ids) // 2
        divide(pixels[: len(pixels) * half // len(ids)], ids[:half])
        divide(pixels[len(pixels) * half // len(ids) :], ids[half:])

    divide(np.argwhere(mask), range(1, count + 1))
    return labels

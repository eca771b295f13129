"""Runs of frames from labelled videos, read only when they are needed."""

from collections.abc import Sequence

import numpy as np

from bmvos_ros.errors import InputError
from bmvos_ros.media.masks import present_ids
from bmvos_ros.media.pictures import read_picture
from bmvos_ros.training.layers import Layer
from bmvos_ros.training.photos import Photo
from bmvos_ros.training.things import cut
from bmvos_ros.training.videos import Video


def pick_snippet(
    rng: np.random.Generator, videos: Sequence[Video], length: int, jump: bool
) -> list[Layer] | None:
    """One object in consecutive labelled frames, or None if the first frame shows none.

    With `jump`, the first frame comes from anywhere in the video. A short video bounces back.
    """
    video = videos[int(rng.integers(len(videos)))]
    paths = [path for path in video.frames if path.stem in video.annotations]
    there_and_back = paths + paths[-2:0:-1]
    starts = len(there_and_back) if jump else max(1, len(paths) - length + 1)
    run = (rng.integers(starts) + np.arange(length)) % len(there_and_back)
    if jump:
        run[0] = rng.integers(len(paths))
    photos = []
    for path in (there_and_back[index] for index in run):
        photo = Photo(read_picture(path), video.read_labels(video.annotations[path.stem]))
        if photo.image.shape[:2] != photo.labels.shape:
            raise InputError(f"{path} and its labels differ in size")
        photos.append(photo)
    ids = present_ids(photos[0].labels)
    if not ids:
        return None
    target = rng.choice(ids)
    return [cut(photo, photo.labels == target) for photo in photos]


def follow_target(frames: Sequence[Layer]) -> None:
    """From the second frame on, move each anchor only most of the way to the target."""
    for index in range(1, len(frames)):
        lag = 1.0 if not frames[index].extent else 0.0 if index == 1 else 0.35
        frames[index].anchor += lag * (frames[index - 1].anchor - frames[index].anchor)

"""Real videos, cut and replayed into what robots meet. An episode is a list of (frame, labels)."""

from itertools import cycle, islice

import cv2
import numpy as np

from bmvos_ros.benchmark.clips import back_and_forth
from bmvos_ros.media.pictures import read_picture
from bmvos_ros.training.videos import find_videos

BEFORE, ABSENT, AFTER = 20, 15, 10  # Frames.


def read_videos(root):
    """By name. Labels are None where a frame has none."""
    return {
        video.name: [
            (
                read_picture(path),
                (file := video.annotations.get(path.stem)) and video.read_labels(file),
            )
            for path in video.frames[:-1]
        ]
        for video in find_videos(root, None, None, None)
    }


def turned_away(video, other):
    size = video[0][1].shape
    away = [
        (cv2.resize(frame, size[::-1]), np.zeros(size, np.uint8)) for frame, _ in other[:ABSENT]
    ]
    return video[:BEFORE] + away + _back_elsewhere(video)


def covered(video, other):
    """A piece of another scene hides the objects' box."""
    hidden = []
    labelled = [shot for shot in video[BEFORE - 5 :] if shot[1] is not None][:ABSENT]
    for (frame, labels), (cover, _) in zip(islice(cycle(labelled), ABSENT), cycle(other)):
        x, y, width, height = cv2.boundingRect(cv2.dilate(labels, np.ones((21, 21))))
        frame = frame.copy()
        if width:
            corner = cover[: len(cover) // 3, : cover.shape[1] // 3]
            frame[y : y + height, x : x + width] = cv2.resize(corner, (width, height))
        hidden.append((frame, 0 * labels))
    return video[:BEFORE] + hidden + _back_elsewhere(video)


def laps(video, frames):
    """As many whole laps, there and back, as make up `frames`."""
    lap = [video[index] for index in back_and_forth(len(video))]
    return lap, -(-frames // len(lap))


def _back_elsewhere(video):
    """Later in the video, mirrored, and moved by a sixth of the frame away from the nearer edge."""
    start = min(BEFORE + ABSENT, len(video) - AFTER)
    shots = video[start : start + AFTER]
    labels = next(labels for _, labels in video[start:] + video[::-1] if labels is not None)
    height, width = labels.shape
    x, _, columns, _ = cv2.boundingRect(labels)
    shift = np.array([[-1, 0, width * (7 / 6 if 2 * x + columns > width else 5 / 6)], [0, 1, 0]])

    def moved(picture, border):
        if picture is None:
            return None
        return cv2.warpAffine(picture, shift, (width, height), None, cv2.INTER_NEAREST, border)

    return [(moved(f, cv2.BORDER_REPLICATE), moved(m, cv2.BORDER_CONSTANT)) for f, m in shots]

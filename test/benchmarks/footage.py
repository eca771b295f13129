"""Real frames for the benchmarks."""

import cv2
import numpy as np

from bmvos_ros.media.pictures import list_frames, read_mask, read_picture


def read_video(davis, video, size):
    """The pictures and masks of a DAVIS video, at (width, height)."""
    return (
        [
            cv2.resize(read(path), size, interpolation=interpolation)
            for path in list_frames(davis / kind / "480p" / video)
        ]
        for kind, read, interpolation in (
            ("JPEGImages", read_picture, cv2.INTER_LINEAR),
            ("Annotations", read_mask, cv2.INTER_NEAREST_EXACT),
        )
    )


def points_on(mask, count, seed=0):
    return np.random.default_rng(seed).choice(np.argwhere(mask)[:, ::-1], count).astype(float)

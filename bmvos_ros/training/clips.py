"""Training clips, from animated stills and from real video."""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from bmvos_ros.errors import InputError
from bmvos_ros.training import motion
from bmvos_ros.training.config import TrainingConfig
from bmvos_ros.training.layers import Canvas, Layer
from bmvos_ros.training.photos import Photo
from bmvos_ros.training.snippets import follow_target, pick_snippet
from bmvos_ros.training.staging import Stage
from bmvos_ros.training.things import Things
from bmvos_ros.training.videos import Video

_LEAST_FIRST_AREA = 80  # Pixels.
_ATTEMPTS = 200


class Clip(NamedTuple):
    frames: np.ndarray  # [T, side, side, 3]
    masks: np.ndarray  # [T, side, side], 0..255
    keys: np.ndarray  # [T, side / 16, side / 16, C]; 0 where the teacher has none.
    guided: bool  # See `Stage`.
    scored: np.ndarray


class ClipMaker:
    def __init__(
        self, config: TrainingConfig, photos: Sequence[Photo], videos: Sequence[Video]
    ) -> None:
        self._config, self._videos = config, videos
        self._things = Things(photos) if config.stills else None
        keys = photos[0].keys if photos and config.distillation_weight else None
        self._key_width = 0 if keys is None else keys.shape[2]

    def make(self, rng: np.random.Generator, side: int) -> Clip:
        for _ in range(_ATTEMPTS):
            clip = self._attempt(rng, side)
            if clip and clip.masks[0].sum() > 255 * _LEAST_FIRST_AREA:
                return clip
        raise InputError(f"found no labelled object of {_LEAST_FIRST_AREA} pixels to train on")

    def _attempt(self, rng: np.random.Generator, side: int) -> Clip | None:
        config = self._config
        stage = Stage(rng, side, config.frames)
        if self._things and not (self._videos and rng.random() < config.video_share):
            stage.from_stills(self._things)
        else:
            frames = pick_snippet(rng, self._videos, config.frames, jump=config.augment)
            if frames is None:
                return None
            if not config.augment:
                return _cropped(rng, frames, side)
            follow_target(frames)
            stage.from_video(frames, self._things)
        canvases = [Canvas(side, side, self._key_width) for _ in range(config.frames)]
        for layer in stage.layers:
            for canvas, pose in zip(canvases, layer.poses, strict=True):
                if pose is not None:
                    canvas.draw(layer, pose)
        return Clip(
            motion.film(rng, [canvas.image for canvas in canvases]),
            np.stack([canvas.mask for canvas in canvases]),
            np.stack([canvas.keys for canvas in canvases]),
            stage.guided,
            stage.scored,
        )


def _cropped(rng: np.random.Generator, frames: Sequence[Layer], side: int) -> Clip:
    """The paper's snippet: one window, which shows the target at first, from every frame."""
    room = np.maximum(np.array(frames[0].photo.labels.shape[::-1]) - side, 0)
    corner = np.clip(frames[0].anchor - rng.uniform(0.1, 0.9, 2) * side, 0, room).round()
    shift = np.hstack([np.eye(2), -corner[:, None]])

    def crop(picture: np.ndarray | None) -> np.ndarray:
        assert picture is not None
        return cv2.warpAffine(picture, shift, (side, side), borderMode=cv2.BORDER_REFLECT_101)

    images = np.stack([crop(frame.photo.image) for frame in frames])
    masks = np.stack([crop(frame.cutout) for frame in frames])
    return Clip(images, masks, np.zeros(0, np.float32), False, np.ones(len(frames), bool))

"""Synthetic clips: one target among moving, look-alike and covering things."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import cv2
import numpy as np

from bmvos_ros.errors import InputError
from bmvos_ros.training import motion
from bmvos_ros.training.layers import CELL, Canvas, Layer, Pose
from bmvos_ros.training.photos import Photo

_SMALLEST_THING = 400  # Pixels.
_THINGS_PER_PHOTO = 4


class Clip(NamedTuple):
    frames: np.ndarray  # [T, side, side, 3]
    masks: np.ndarray  # [T, side, side], 0..255
    keys: np.ndarray  # [T, side / 16, side / 16, C]; C is 0 without a teacher.
    guided: bool  # Frame 1's true mask is fed back, as if it had been tracked since frame 0.
    scored: np.ndarray  # [T]; false where the mask cannot be inferred.


class ClipMaker:
    def __init__(self, photos: Sequence[Photo]) -> None:
        self._photos = photos
        self._things = [(photo, label) for photo in photos for label in _labels_to_track(photo)]
        if not self._things:
            raise InputError(f"no labelled object covers {_SMALLEST_THING} pixels or more")
        self._key_width = 0 if photos[0].keys is None else photos[0].keys.shape[2]
        looks = np.stack([_mean_key(photo, label) for photo, label in self._things])
        self._looks = looks / (np.linalg.norm(looks, axis=1, keepdims=True) + 1e-6)

    def make(self, rng: np.random.Generator, side: int, length: int) -> Clip:
        while True:
            layers, guided, scored = self._stage(rng, side, length)
            canvases = [Canvas(side, self._key_width) for _ in range(length)]
            for layer in layers:
                for canvas, pose in zip(canvases, layer.poses, strict=True):
                    if pose is not None:
                        canvas.draw(layer, pose)
            if canvases[0].mask.sum() > 255 * 100:
                frames = motion.film(rng, [canvas.image for canvas in canvases])
                masks = np.stack([canvas.mask for canvas in canvases])
                return Clip(frames, masks, np.stack([c.keys for c in canvases]), guided, scored)

    def _stage(
        self, rng: np.random.Generator, side: int, length: int
    ) -> tuple[list[Layer], bool, np.ndarray]:
        """Choose the layers, back to front, with their poses."""
        jump = rng.random() < 0.8
        speed = float(np.exp(rng.uniform(np.log(1.5), np.log(18))))

        def animate(layer: Layer, pose: Pose, leaves: float = 0.0) -> Layer:
            layer.poses = list(motion.glide(rng, pose, length, speed))
            if jump:
                left = rng.random() < leaves
                layer.poses[0] = None if left else motion.long_before(rng, pose, side)
            return layer

        def scenery(leaves: float = 0.0) -> Layer:
            photo = self._any_photo(rng)
            size = np.array(photo.labels.shape[::-1])
            scale = max(1.2 * side / size.min(), 0.7) * rng.uniform(1, 1.6)
            anchor = size / 2 + rng.uniform(-0.5, 0.5, 2) * (size - side / scale)
            pose = motion.random_pose(rng, np.full(2, side / 2), scale)
            return animate(Layer(photo, anchor), pose, leaves)

        thing = int(rng.integers(len(self._things)))
        in_place = rng.random() < 0.62
        target = self._thing(thing) if in_place or rng.random() < 0.8 else self._scrap(rng)
        centre = rng.uniform(0.2, 0.8, 2) * side
        start = _placed(rng, target, centre, side, least_scale=0.6 if in_place else 0.25)
        target = animate(_as_target(target, in_place), start)
        behind = [scenery()]
        if not in_place and rng.random() < 0.5:
            behind.append(scenery(leaves=1.0))

        others = []
        for _ in range(rng.choice(4, p=[0.25, 0.35, 0.25, 0.15])):
            kind = rng.random()
            other = self._look_alike(rng, thing) if kind < 0.5 else rng.integers(len(self._things))
            layer = self._thing(int(other)) if kind < 0.85 else self._scrap(rng)
            pose = _placed(rng, layer, rng.uniform(0, 1, 2) * side, int(0.8 * side))
            others.append(animate(layer, pose, leaves=0.5))
        covering = len(others) if in_place else rng.binomial(len(others), 0.35)
        layers = [*behind, *others[covering:], target, *others[:covering]]
        if rng.random() < 0.15:
            layers.append(animate(self._bars(rng), motion.random_pose(rng, centre, 1), leaves=0.7))

        scored = np.ones(length, bool)
        guided = jump and rng.random() < 0.55
        if guided and rng.random() < 0.25:
            # Stills cannot turn round. A look-alike in frame 0 stands in for the other side.
            stand_in = self._thing(self._look_alike(rng, thing))
            pose = _placed(rng, stand_in, centre, side, least_scale=0.6)
            stand_in.poses = [pose, *[None] * (length - 1)]
            layers.append(_as_target(stand_in, in_place=True))
            target.poses[0], scored[1] = None, False
        elif rng.random() < 0.14:
            gone = int(rng.integers(1, length))
            for frame in range(gone, min(length, gone + int(rng.integers(1, 3)))):
                target.poses[frame] = None
        return layers, guided, scored

    def _any_photo(self, rng: np.random.Generator) -> Photo:
        return self._photos[int(rng.integers(len(self._photos)))]

    def _look_alike(self, rng: np.random.Generator, thing: int) -> int:
        if not self._key_width:
            return int(rng.integers(len(self._things)))
        ranked = np.argsort(-(self._looks @ self._looks[thing]))
        return int(rng.choice(ranked[1:13] if len(ranked) > 1 else ranked))

    def _thing(self, index: int) -> Layer:
        photo, label = self._things[index]
        return _cut(photo, (photo.labels == label).astype(np.uint8) * 255)

    def _scrap(self, rng: np.random.Generator) -> Layer:
        """A random patch of any photo, so that being salient is not what makes a target."""
        photo = self._any_photo(rng)
        size, corners = np.array(photo.labels.shape[::-1]), int(rng.integers(4, 10))
        angles = (np.arange(corners) + rng.uniform(0, 0.7, corners)) * 2 * np.pi / corners
        spokes = np.stack([np.cos(angles), np.sin(angles)], 1) * rng.uniform(0.6, 1, (corners, 1))
        outline = size * (rng.uniform(0.3, 0.7, 2) + spokes * rng.uniform(0.1, 0.3, 2))
        cutout = np.zeros_like(photo.labels)
        cv2.fillPoly(cutout, [outline.astype(np.int32)], (255,))
        return _cut(photo, cutout)

    def _bars(self, rng: np.random.Generator) -> Layer:
        """Poles, branches and fences."""
        photo = self._any_photo(rng)
        height, width = photo.labels.shape
        cutout = np.zeros_like(photo.labels)
        for _ in range(rng.integers(1, 5)):
            top = int(rng.integers(width))
            bottom = top + int(rng.normal(0, 0.2 * width))
            cv2.line(cutout, (top, 0), (bottom, height), (255,), int(rng.integers(3, 28)))
        return _cut(photo, cutout)


def _labels_to_track(photo: Photo) -> list[int]:
    areas = np.bincount(photo.labels.ravel())
    largest = np.argsort(-areas[1:])[:_THINGS_PER_PHOTO] + 1
    return [int(label) for label in largest if areas[label] >= _SMALLEST_THING]


def _mean_key(photo: Photo, label: int) -> np.ndarray:
    if photo.keys is None:
        return np.zeros(1)
    mask = (photo.labels == label).astype(np.float32)
    shares = cv2.resize(mask, None, fx=1 / CELL, fy=1 / CELL, interpolation=cv2.INTER_AREA)
    return np.tensordot(shares, photo.keys, 2)


def _cut(photo: Photo, cutout: np.ndarray) -> Layer:
    left, top, width, height = cv2.boundingRect(cutout)
    return Layer(photo, np.array([left + width / 2, top + height / 2]), cutout)


def _as_target(layer: Layer, in_place: bool) -> Layer:
    """In place, the whole photo is drawn, and the object keeps its real edges and surroundings."""
    if in_place:
        return replace(layer, cutout=None, target=layer.cutout)
    return replace(layer, target=np.full_like(layer.photo.labels, 255))


def _placed(
    rng: np.random.Generator,
    layer: Layer,
    position: np.ndarray,
    side: int,
    least_scale: float = 0.25,
) -> Pose:
    assert layer.cutout is not None
    extent = max(cv2.boundingRect(layer.cutout)[2:])
    wanted = side * np.exp(rng.uniform(np.log(0.2), np.log(1.25)))
    return motion.random_pose(rng, position, float(np.clip(wanted / extent, least_scale, 1.8)))

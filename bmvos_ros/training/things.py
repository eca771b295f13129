"""What synthetic scenes are made of: objects cut from photos, scraps, plain shapes and bars."""

from collections.abc import Sequence
from dataclasses import replace

import cv2
import numpy as np

from bmvos_ros.errors import InputError
from bmvos_ros.limits import CELL
from bmvos_ros.training.layers import Layer
from bmvos_ros.training.photos import Photo

SMALLEST_THING = 400  # Pixels.
_THINGS_PER_PHOTO = 4


class Things:
    """The labelled objects of some photos, numbered from 0."""

    def __init__(self, photos: Sequence[Photo]) -> None:
        self._photos = photos
        labelled = [(photo, _labels_to_track(photo)) for photo in photos]
        self._things = [(photo, label) for photo, labels in labelled for label in labels]
        if not self._things:
            raise InputError(f"no labelled object covers {SMALLEST_THING} pixels or more")
        chances = np.array([1 / len(labels) for _, labels in labelled for _ in labels])
        self._chances = chances / chances.sum()
        looks = np.stack([_look(photo, label) for photo, label in self._things])
        self._looks = looks / (np.linalg.norm(looks, axis=1, keepdims=True) + 1e-6)

    def pick(self, rng: np.random.Generator) -> int:
        """Every photo is as likely as the next, however many objects it has."""
        return int(rng.choice(len(self._things), p=self._chances))

    def look_alike(self, rng: np.random.Generator, thing: int) -> int:
        ranked = np.argsort(-(self._looks @ self._looks[thing]))
        return int(rng.choice(ranked[1:13] if len(ranked) > 1 else ranked))

    def cut_out(self, thing: int) -> Layer:
        photo, label = self._things[thing]
        return cut(photo, photo.labels == label)

    def photo(self, rng: np.random.Generator) -> Photo:
        return self._photos[int(rng.integers(len(self._photos)))]

    def scrap(self, rng: np.random.Generator) -> Layer:
        """A random patch of any photo, so that being salient is not what makes a target."""
        photo = self.photo(rng)
        return cut(photo, _outline(rng, photo.labels.shape))

    def bars(self, rng: np.random.Generator) -> Layer:
        """Poles, branches and fences."""
        photo = self.photo(rng)
        height, width = photo.labels.shape
        cutout = np.zeros_like(photo.labels)
        for _ in range(rng.integers(1, 5)):
            top = int(rng.integers(width))
            bottom = top + int(rng.normal(0, 0.2 * width))
            cv2.line(cutout, (top, 0), (bottom, height), (1,), int(rng.integers(3, 28)))
        return cut(photo, cutout)


def plain_photo(rng: np.random.Generator) -> Photo:
    """One colour under uneven light."""
    colour = rng.uniform(0, 255) + rng.uniform(0, 1) * rng.normal(0, 90, 3)
    light = 1 + rng.normal(0, rng.uniform(0, 0.15), (3, 3, 1))
    corners = np.clip(np.clip(colour, 0, 255) * light, 0, 255).astype(np.uint8)
    image = cv2.resize(corners, (256, 256), interpolation=cv2.INTER_CUBIC)
    return Photo(image, np.zeros((256, 256), np.uint8))


def plain_thing(rng: np.random.Generator) -> Layer:
    photo = plain_photo(rng)
    return cut(photo, _outline(rng, photo.labels.shape))


def with_cords(rng: np.random.Generator, layer: Layer) -> Layer:
    """Add thin parts, which salient-object labels leave out. Some only pass behind it."""
    assert layer.cutout is not None
    image, cutout = layer.photo.image.copy(), layer.cutout.copy()
    inside = np.argwhere(cutout)[:, ::-1]
    own_colour = image[tuple(inside[rng.integers(len(inside)), ::-1])]
    colour = own_colour if rng.random() < 0.5 else rng.uniform(0, 255) + rng.normal(0, 25, 3)
    width = max(1, round(layer.extent * rng.uniform(0.004, 0.035)))
    drawn, along = np.zeros_like(cutout), np.linspace(0, 1, 12)[:, None]
    for _ in range(rng.integers(1, 5)):
        reach, bow = rng.normal(0, 0.55 * layer.extent, 2), rng.normal(0, 0.3 * layer.extent, 2)
        points = rng.choice(inside) + along * reach + along * (1 - along) * bow
        cv2.polylines(drawn, [points.astype(np.int32)], False, (255,), width)
    image[drawn > cutout] = np.clip(colour, 0, 255)
    if rng.random() < 0.55:
        cutout |= drawn
    return replace(layer, photo=replace(layer.photo, image=image), cutout=cutout)


def cut(photo: Photo, mask: np.ndarray) -> Layer:
    cutout = (mask > 0) * np.uint8(255)
    left, top, width, height = cv2.boundingRect(cutout)
    return Layer(photo, np.array([left + width / 2, top + height / 2]), cutout)


def _outline(rng: np.random.Generator, shape: tuple[int, ...]) -> np.ndarray:
    """A box, an ellipse or a ragged polygon."""
    corners, ragged = [(4, 0), (40, 0), (int(rng.integers(4, 10)), 1)][rng.integers(3)]
    angles = (np.arange(corners) + 0.5 + ragged * rng.uniform(0, 0.7, corners)) / corners
    spokes = np.stack([np.cos(2 * np.pi * angles), np.sin(2 * np.pi * angles)], 1)
    spokes *= 1 - ragged * rng.uniform(0, 0.4, (corners, 1))
    points = shape[::-1] * (rng.uniform(0.3, 0.7, 2) + spokes * rng.uniform(0.12, 0.3, 2))
    return cv2.fillPoly(np.zeros(shape, np.uint8), [points.astype(np.int32)], (1,))


def _labels_to_track(photo: Photo) -> list[int]:
    areas = np.bincount(photo.labels.ravel())
    largest = np.argsort(-areas[1:])[:_THINGS_PER_PHOTO] + 1
    return [int(label) for label in largest if areas[label] >= SMALLEST_THING]


def _look(photo: Photo, label: int) -> np.ndarray:
    """The object's mean key or, without a teacher, its colours."""
    mask = (photo.labels == label).astype(np.uint8)
    if photo.keys is None:
        return np.sqrt(cv2.calcHist([photo.image], [0, 1, 2], mask, [4] * 3, [0, 256] * 3)).ravel()
    shares = cv2.resize(
        mask.astype(np.float32), None, fx=1 / CELL, fy=1 / CELL, interpolation=cv2.INTER_AREA
    )
    return np.tensordot(shares, photo.keys, 2)

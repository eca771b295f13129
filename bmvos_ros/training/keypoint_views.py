"""The matcher's training data: marked photos and plain ones, warped, cut out and encoded."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
import torch
from torch import Tensor
from tqdm import tqdm

from bmvos_ros.correspondence.network import encode
from bmvos_ros.correspondence.region import LIVE_CELLS, STILL_CELLS, cut_out
from bmvos_ros.media.masks import present_ids
from bmvos_ros.media.pictures import read_picture
from bmvos_ros.media.places import box_around, widened
from bmvos_ros.training.config import CorrespondenceConfig
from bmvos_ros.training.keypoint_sets import MarkedPhoto, read_categories
from bmvos_ros.training.photos import Photo, read_stills

HELD_OUT_EVERY = 6
_POINTS, _SMALLEST_AREA = 16, 3000


class View(NamedTuple):
    layers: Tensor  # [H, W, C]
    searched: Tensor  # [H, W]
    points: Tensor  # [N, 2] in cells; NaN where hidden.


Group = list[View]  # Any two of its views have the same points.


class Views(NamedTuple):
    marked: list[Group]
    warped: list[Group]


def make_views(config: CorrespondenceConfig, data: Path, device: str) -> tuple[Views, Views]:
    """Those to train on, and those held out to calibrate the confidence."""
    random = np.random.default_rng(config.seed)
    training, held_out = Views([], []), Views([], [])
    categories = [c for f in config.keypoints for c in read_categories(data / f, "train").values()]
    stills = [photo for folder in config.stills for photo in read_stills(data / folder)]
    for category in categories:
        groups: tuple[Group, Group] = [], []
        for number, photo in enumerate(tqdm(category, "encoding", unit="photo", disable=None), 1):
            is_held = number % HELD_OUT_EVERY == 0
            groups[is_held].extend(_marked_views(photo, 2 - is_held, random, device))
        for views, group in zip((training, held_out), groups, strict=True):
            views.marked.extend([group] * (len(group) > 1))
    objects = [
        (photo, mask)
        for photo in stills
        for label in present_ids(photo.labels)
        if (mask := photo.labels == label).sum() >= _SMALLEST_AREA
    ]
    chosen = random.permutation(len(objects))[: config.warped_objects]
    for number, index in enumerate(tqdm(chosen, "encoding", unit="object", disable=None), 1):
        views = training if number % HELD_OUT_EVERY else held_out
        still, mask = objects[index]
        views.warped.append(list(_warped_views(still, mask, stills, random, device)))
    return training, held_out


def _marked_views(
    photo: MarkedPhoto, count: int, random: np.random.Generator, device: str
) -> Iterator[View]:
    picture = read_picture(photo.path)
    mask = np.zeros(picture.shape[:2], bool)
    mask[widened(photo.box, 0, mask.shape) if photo.box else ...] = True
    for index in range(count):
        yield _view(*_warp(picture, mask, photo.points, 0.4 * index, random), random, device)


def _warped_views(
    photo: Photo, mask: np.ndarray, others: list[Photo], random: np.random.Generator, device: str
) -> Iterator[View]:
    """The second has another background, and something in front of the object."""
    points = random.choice(np.argwhere(mask)[:, ::-1], _POINTS).astype(float)
    yield _view(*_warp(photo.image, mask, points, 0.5, random), random, device)
    behind, before = (
        cv2.resize(others[i].image, mask.shape[::-1]) for i in random.choice(len(others), 2)
    )
    cover, size = np.zeros(mask.shape, np.uint8), mask.sum() ** 0.5
    cv2.circle(
        cover, points[0].astype(int).tolist(), int(size * random.uniform(0, 0.5)), 1, cv2.FILLED
    )
    picture = np.where(cover[..., None], before, np.where(mask[..., None], photo.image, behind))
    points[cover[points[:, 1].astype(int), points[:, 0].astype(int)] > 0] = np.nan
    yield _view(*_warp(picture, mask & (cover == 0), points, 1.0, random), random, device)


def _warp(
    picture: np.ndarray,
    mask: np.ndarray,
    points: np.ndarray,
    strength: float,
    random: np.random.Generator,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Turn, tilt, shrink and relight, about the object and onto a canvas with room for it."""
    first, last = np.reshape(box_around(mask), (2, 2))
    side = int(max(last - first))
    corners = np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]]) * side / 2
    angle, zoom = strength * random.normal(0, 0.5), 2 ** (-strength * random.uniform(0, 1.3))
    turn = np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]])
    moved = (corners + strength * side * random.uniform(-0.15, 0.15, (4, 2))) @ turn * zoom + side
    matrix = cv2.getPerspectiveTransform(
        (corners + (first + last) / 2).astype(np.float32), moved.astype(np.float32)
    )
    canvas = 2 * side, 2 * side
    warped = cv2.warpPerspective(picture, matrix, canvas, borderMode=cv2.BORDER_REPLICATE)
    gain, gamma = (
        np.exp(strength * random.normal(0, 0.15, 3)),
        np.exp(strength * random.normal(0, 0.3)),
    )
    relit = (255 * gain * (warped / 255) ** gamma).clip(0, 255).astype(np.uint8)
    projected = np.c_[points, np.ones(len(points))] @ matrix.T
    region = cv2.warpPerspective(mask.view(np.uint8), matrix, canvas) > 0
    return relit, region, projected[:, :2] / projected[:, 2:]


def _view(
    picture: np.ndarray,
    mask: np.ndarray,
    points: np.ndarray,
    random: np.random.Generator,
    device: str,
) -> View:
    cells = int(LIVE_CELLS * (STILL_CELLS / LIVE_CELLS) ** random.uniform())
    cutout = cut_out(picture, mask, cells)
    searched, places = (
        torch.from_numpy(values).to(device)
        for values in (cutout.grid.searched, cutout.grid.to_cells(points))
    )
    return View(encode(cutout.pixels, device).bfloat16(), searched, places.float())

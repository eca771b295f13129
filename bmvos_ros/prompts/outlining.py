"""A box and clicks -> a mask, by SAM."""

from dataclasses import replace
from functools import cache
from typing import NamedTuple

import cv2
import numpy as np
import torch

from bmvos_ros.engines import resolve_device
from bmvos_ros.media.places import Box, box_around, pixels_at, spanning, widened
from bmvos_ros.prompts.pointing import Pointing
from bmvos_ros.prompts.sam import Sam

_SIDE = 1024
_CONTEXT = 0.5  # Seen around a box, over its longer side.
_OVERHANG = 0.1  # Of a mask, past its box.
_SPECK = 0.02  # Of the largest piece.
_PRIOR_LOGIT = 10.0
# Beside SAM's own opinion. A click is taken to mean a whole thing, unless that is most of the view.
_FIT_WEIGHT, _SIZE_WEIGHT, _CLICK_WEIGHT, _LARGEST_THING = 3.0, 0.2, 5.0, 0.5


class Outline(NamedTuple):
    mask: np.ndarray
    quality: float  # SAM's own estimate.

    def fit(self, rough: np.ndarray) -> float:
        """Its merit, given a rough mask of what is meant."""
        return float(
            self.quality + _FIT_WEIGHT * (self.mask & rough).sum() / (self.mask | rough).sum()
        )


@cache
def load_sam(device: str) -> Sam:
    return Sam(resolve_device(device), _SIDE)


def best_outline(picture: np.ndarray, pointing: Pointing, device: str) -> np.ndarray | None:
    def merit(option: Outline) -> float:
        disobeyed = option.mask[pixels_at(pointing.points, picture.shape)] != pointing.is_on
        return _plausibility(option, pointing) - _CLICK_WEIGHT * int(disobeyed.sum())

    # SAM follows a mask too closely to drop a large part of it, so it is also asked without.
    afresh = [replace(pointing, prior=None)] * (pointing.prior is not None)
    options = outlines(picture, [pointing, *afresh], device)
    return max(options, key=merit).mask if options else None


def outlines(picture: np.ndarray, pointings: list[Pointing], device: str) -> list[Outline]:
    """Each thing that may be meant. The first pointing decides what part SAM looks at."""
    sam, (height, width), first = load_sam(device), picture.shape[:2], pointings[0]
    around = spanning(first.box or (0, 0, width, height), first.points)
    window = widened(around, _CONTEXT, picture.shape)
    allowed = np.zeros((height, width), bool)
    allowed[widened(around, _OVERHANG, picture.shape)] = True
    embedding, options = sam.embed(picture[window]), []
    for pointing in pointings:
        for several in False, True:
            found = sam.ask(embedding, several, **_in_sams_terms(pointing, window))
            all_logits = found.pred_masks[0, 0].float().cpu().numpy()
            for logits, quality in zip(all_logits, found.iou_scores[0, 0].tolist(), strict=True):
                mask = np.zeros((height, width), bool)
                mask[window] = cv2.resize(logits, mask[window].shape[::-1]) > 0
                if (mask := mask & allowed).any():
                    options.append(Outline(_without_specks(mask, pointing), quality))
    return options


def _plausibility(option: Outline, pointing: Pointing) -> float:
    if pointing.box:
        return option.quality + _FIT_WEIGHT * _box_overlap(box_around(option.mask), pointing.box)
    if pointing.prior is not None:
        return option.fit(pointing.prior)
    share = option.mask.mean()
    return float(option.quality + _SIZE_WEIGHT * np.log(share if share < _LARGEST_THING else 0.01))


def _in_sams_terms(pointing: Pointing, window: tuple[slice, slice]) -> dict[str, torch.Tensor]:
    first, last = np.array([(axis.start, axis.stop) for axis in window[::-1]]).T

    def scaled(points: np.ndarray) -> torch.Tensor:
        return torch.tensor((points - first) / (last - first) * _SIDE).float()

    prompts = {}
    if len(pointing.points):
        prompts["input_points"] = scaled(pointing.points)[None, None]
        prompts["input_labels"] = torch.tensor(pointing.is_on).int()[None, None]
    if pointing.box:
        prompts["input_boxes"] = scaled(np.reshape(pointing.box, (2, 2))).view(1, 1, 4)
    if pointing.prior is not None:
        shares = cv2.resize(pointing.prior[window].astype(np.float32), (_SIDE // 4,) * 2)
        prompts["input_masks"] = torch.tensor(_PRIOR_LOGIT * (2 * shares - 1))[None, None]
    return prompts


def _without_specks(mask: np.ndarray, pointing: Pointing) -> np.ndarray:
    """The tracker would take them for parts of the object."""
    _, pieces, statistics, _ = cv2.connectedComponentsWithStats(mask.view(np.uint8))
    areas = statistics[:, cv2.CC_STAT_AREA]
    kept = areas >= _SPECK * areas[1:].max()
    kept[pieces[pixels_at(pointing.points[pointing.is_on], mask.shape)]] = True
    return np.asarray(kept[pieces.astype(np.int32, copy=False)] & mask)


def _box_overlap(one: Box, other: Box) -> float:
    shared = (np.minimum(one[2:], other[2:]) - np.maximum(one[:2], other[:2])).clip(0).prod()
    return float(shared / (sum(np.subtract(b[2:], b[:2]).prod() for b in (one, other)) - shared))

"""Stage 1 for stills with no mask or box: a COCO detector finds the region."""

from functools import cache
from typing import Any, NamedTuple

import cv2
import numpy as np
import torch

from bmvos_ros.media.places import Box
from bmvos_ros.network.encoders import ImageNetEncoder
from bmvos_ros.network.public_models import fetching

_DETR = "facebook/detr-resnet-50"
_AREA = 480 * 640
_LEAST_SCORE = 0.5
_SLACK = 0.1  # A point this far outside a box, over its longer side, is still in it.
_LEAST_HELD = 0.8
_MOST_CANDIDATES = 3


class Detection(NamedTuple):
    kind: int
    box: Box


@cache
def load_detector(device: str) -> Any:
    with fetching("detector"):
        from transformers import DetrForObjectDetection

        return DetrForObjectDetection.from_pretrained(_DETR).to(device).eval()


@torch.no_grad()
def detect(picture: np.ndarray, device: str) -> list[Detection]:
    """The surest first."""
    size = np.array(picture.shape[1::-1])
    working = (size * np.sqrt(_AREA / size.prod())).clip(64, 1333).astype(int)
    shrunk = cv2.resize(picture, working.tolist(), interpolation=cv2.INTER_AREA)
    image = ImageNetEncoder().normalise(torch.from_numpy(shrunk)[None].movedim(3, 1) / 255)
    found = load_detector(device)(image.to(device))
    scores, kinds = found.logits[0].softmax(1)[:, :-1].max(1)  # The last class is "nothing".
    centres, sides = found.pred_boxes[0].cpu().numpy().reshape(-1, 2, 2).swapaxes(0, 1)
    boxes = np.hstack([centres - sides / 2, centres + sides / 2]).clip(0, 1) * np.tile(size, 2)
    return [
        Detection(int(kinds[i]), tuple(boxes[i].tolist()))
        for i in scores.argsort(descending=True)
        if scores[i] > _LEAST_SCORE
    ]


def holding(points: np.ndarray, detections: list[Detection]) -> Detection | None:
    """The smallest object that the points are on."""

    def sides(item: Detection) -> np.ndarray:
        return np.subtract(item.box[2:], item.box[:2])

    def holds(item: Detection) -> bool:
        outside = np.maximum(item.box[:2] - points, points - item.box[2:]).max(1)
        return bool(np.mean(outside <= _SLACK * sides(item).max()) >= _LEAST_HELD)

    return min(filter(holds, detections), key=lambda item: sides(item).prod(), default=None)


def candidates(like: Detection | None, detections: list[Detection]) -> list[Box | None]:
    """Where to look for an object: on those of its kind, else on any, or in the whole picture."""
    same: list[Box | None] = [item.box for item in detections if like and item.kind == like.kind]
    return (same or [None, *(item.box for item in detections)])[:_MOST_CANDIDATES]

"""SAM 2.1 as a labeller: it picks objects in photos, and follows them through video."""

from collections.abc import Iterable, Iterator, Sequence

import cv2
import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F
from transformers import Sam2VideoInferenceSession

from bmvos_ros.prompts.sam import Sam

_GRID = 4  # Points a side that ask for an object.
_LEAST_QUALITY, _LEAST_STABILITY = 0.75, 0.88
_AREA_SHARES = 0.004, 0.35  # Outside these lie specks, and walls or floors.


class SamLabeller(Sam):
    @torch.no_grad()
    def pick(self, photo: np.ndarray, most: int) -> np.ndarray:
        """Return the ids of up to `most` separate objects that SAM is sure of."""
        steps = (torch.arange(_GRID) + 1) * self._side / (_GRID + 1)
        points = torch.cartesian_prod(steps, steps)[None, :, None]
        found = self.ask(self.embed(photo), True, input_points=points)
        logits, quality = found.pred_masks[0].flatten(0, 1).float(), found.iou_scores.flatten()
        area = (logits > 0).float().mean((1, 2))
        stability = (logits > 1).sum((1, 2)) / (logits > -1).sum((1, 2)).clamp(min=1)
        sure = (quality > _LEAST_QUALITY) & (stability > _LEAST_STABILITY)
        sure &= (area > _AREA_SHARES[0]) & (area < _AREA_SHARES[1])
        chosen: list[Tensor] = []
        for logit in logits[sure][(quality * area**0.05)[sure].argsort(descending=True)]:
            mask = logit > 0
            edges = sum(bool(edge.any()) for edge in (mask[0], mask[-1], mask[:, 0], mask[:, -1]))
            if edges < 2 and all((other[mask] > 0).float().mean() < 0.1 for other in chosen):
                chosen.append(logit)
        return _labels(chosen[:most], photo)

    @torch.no_grad()
    def outline(self, photo: np.ndarray, boxes: Sequence[Sequence[float]]) -> np.ndarray:
        """Return the ids of the objects in boxes, whose corners are shares of the photo's sides."""
        corners = torch.tensor([boxes]) * self._side
        found = self.ask(self.embed(photo), False, input_boxes=corners)
        return _labels(list(found.pred_masks[0, :, 0].float()), photo)

    @torch.no_grad()
    def follow(self, frames: Iterable[np.ndarray], first: np.ndarray) -> Iterator[np.ndarray]:
        """Yield each frame's ids, given the first frame's, which count from 1."""
        session = Sam2VideoInferenceSession(
            inference_device=self._device, inference_state_device=self._device, dtype=self._dtype
        )
        square = cv2.resize(first, (self._side,) * 2, interpolation=cv2.INTER_NEAREST_EXACT)
        session.obj_with_new_inputs = list(range(1, first.max() + 1))
        for label in session.obj_with_new_inputs:
            mask = torch.from_numpy(square == label)[None, None].float()
            session.add_mask_inputs(session.obj_id_to_idx(label), 0, mask)
        for index, frame in enumerate(frames):
            logits = self._sam(session, frame=self._pixels(frame)[0]).pred_masks[:, 0].float()
            yield _labels(list(logits), frame) if index else first


def _labels(logits: list[Tensor], picture: np.ndarray) -> np.ndarray:
    if not logits:
        return np.zeros(picture.shape[:2], np.uint8)
    stack = torch.stack([torch.zeros_like(logits[0]), *logits])
    resized = F.interpolate(stack[None], picture.shape[:2], mode="bilinear")[0]
    return resized.max(0).indices.byte().cpu().numpy()

"""Running `fast` through a batch of clips, as the tracker would, and scoring it."""

from dataclasses import replace

import torch
from torch import Tensor
from torch.nn import functional as F

from bmvos_ros.network.aggregation import aggregate
from bmvos_ros.network.fast import FastNetwork, Features, Prediction
from bmvos_ros.training.clips import Clip


def clip_losses(network: FastNetwork, batch: Clip, device: torch.device) -> dict[str, Tensor]:
    frames, masks, teacher_keys, guided, scored = (torch.as_tensor(t).to(device) for t in batch)
    clips, length = scored.shape
    features = Features(*network.encode(frames.transpose(0, 1).flatten(0, 1).movedim(3, 1) / 255))
    by_frame = list(zip(*(feature.split(clips) for feature in features), strict=True))
    masks = masks[:, :, None] / 255
    guided = guided.view(-1, 1, 1, 1)

    # A crop has fewer cells per prototype than a whole frame, and its frames are further apart.
    deployed = network.settings
    network.settings = replace(
        deployed,
        reach=frames.shape[2] // 16,
        prototypes=int(torch.randint(6, 13, ())) * 4,
        follow_rate=0.4 + 0.6 * float(torch.rand(())),
    )
    memory = network.start(by_frame[0], masks[:, 0])
    total = torch.zeros((), device=device)
    for t in range(1, length):
        links = network.link(by_frame[t - 1][0], by_frame[t][0])
        prediction = network.predict(by_frame[t], links, memory)
        total = total + (_mask_loss(prediction, masks[:, t]) * scored[:, t]).mean()
        if t == length - 1:
            break
        probability = aggregate(prediction.logit.detach()[None])[0]
        if t == 1:
            probability = torch.where(guided, F.avg_pool2d(masks[:, t], 4), probability)
        memory = network.remember(by_frame[t], memory, _with_mistakes(probability))
        if t == 1:
            settled = memory.history[:, :1].expand_as(memory.history)
            memory = memory._replace(history=torch.where(guided, settled, memory.history))
    network.settings = deployed

    losses = {"mask": total / (length - 1)}
    if teacher_keys.numel():
        wanted = F.normalize(teacher_keys.transpose(0, 1).flatten(0, 1).flatten(1, 2), dim=2)
        losses["keys"] = 1 - (features.key.float() * wanted).sum(2).mean()
    return losses


def _mask_loss(prediction: Prediction, mask: Tensor) -> Tensor:
    """One value a clip."""

    def cross_entropy(logit: Tensor, truth: Tensor) -> Tensor:
        errors = F.binary_cross_entropy_with_logits(logit.float(), truth, reduction="none")
        return errors.mean((1, 2, 3))

    logit = F.interpolate(prediction.logit.float(), scale_factor=2.0, mode="bilinear")
    fine, coarse = F.avg_pool2d(mask, 2), F.avg_pool2d(mask, 16)
    overlap = (logit.sigmoid() * fine).sum((1, 2, 3))
    union = (logit.sigmoid() + fine).sum((1, 2, 3)) - overlap
    return (
        3 * cross_entropy(logit, fine)
        + (1 - (overlap + 30) / (union + 30))
        + 0.5 * cross_entropy(prediction.coarse_logit, coarse)
        + 0.5 * cross_entropy(3 * prediction.first_frame_contrast, coarse)
    )


def _with_mistakes(probability: Tensor) -> Tensor:
    """Add or erase blobs in some masks, so that the network learns not to repeat its errors."""
    clips, device = len(probability), probability.device
    noise = torch.randn(clips, 1, 7, 7, device=device)
    field = F.interpolate(noise, probability.shape[2:], mode="bicubic")
    chance = torch.rand(clips, 1, 1, 1, device=device)
    added = (8 * (field - 1.4)).sigmoid() * (chance < 0.12)
    erased = (8 * (field - 0.5)).sigmoid() * (chance > 0.88)
    return torch.maximum(probability, added) * (1 - erased)

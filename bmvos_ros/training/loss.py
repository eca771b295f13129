"""Running a network through a batch of clips, as the tracker would, and scoring it."""

import contextlib
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from bmvos_ros.network import presence
from bmvos_ros.network.aggregation import aggregate
from bmvos_ros.network.base import Network, Tensors
from bmvos_ros.network.narrow import Features, NarrowNetwork, Prediction
from bmvos_ros.training.clips import Clip
from bmvos_ros.training.config import TrainingConfig
from bmvos_ros.training.mistakes import with_blobs, with_leaks


class ClipLoss(nn.Module):
    """A module, so that `DistributedDataParallel` can wrap a whole clip."""

    def __init__(self, network: Network, config: TrainingConfig) -> None:
        super().__init__()
        self.network, self._config = network, config

    def forward(self, batch: Clip, public: Tensors) -> dict[str, Tensor]:
        """`public` is the network's `public_features` of `images_of(batch)`."""
        images, clips = images_of(batch), len(batch.frames)
        # Described apart, the first frame's decoder features cost no backward pass.
        first = self.network.describe(images[:clips], tuple(x[:clips] for x in public))
        later = self.network.describe(images[clips:], tuple(x[clips:] for x in public))
        by_frame = [first, *zip(*(feature.split(clips) for feature in later), strict=True)]
        with _crop_settings(self.network, images.shape[2]):
            losses = self._track(by_frame, batch)
        if self._config.distillation_weight:
            keys = torch.cat([Features(*first).key, Features(*later).key])
            wanted = torch.as_tensor(batch.keys).transpose(0, 1)
            losses["keys"] = self._config.distillation_weight * _similarity_loss(keys, wanted)
        return losses

    def _track(self, by_frame: list[Tensors], batch: Clip) -> dict[str, Tensor]:
        network, masks = self.network, torch.as_tensor(batch.masks)[:, :, None] / 255
        guided, scored = torch.as_tensor(batch.guided).view(-1, 1, 1, 1), batch.scored
        memory = network.start(by_frame[0], masks[:, 0])
        losses = defaultdict(list)
        for t in range(1, len(by_frame)):
            links = network.link(by_frame[t - 1][0], by_frame[t][0])
            logit, terms = self._segment(by_frame[t], links, memory, masks[:, t])
            for name, term in terms.items():
                losses[name].append((term * scored[:, t]).mean())
            if t == len(by_frame) - 1:
                break
            probability = aggregate(logit.detach().float()[None], torch)[0]
            if t == 1:
                probability = torch.where(guided, _shrunk(masks[:, t], logit), probability)
            if self._config.augment:
                probability = with_blobs(probability)
            if self._config.augment and isinstance(network, NarrowNetwork):
                seen = Features(*by_frame[t])
                share = 0.25 if t == 1 else 0.05
                probability = with_leaks(probability, logit, seen, share)
                probability = 1 - with_leaks(1 - probability, -logit, seen, share)  # Holes.
            certain = probability.new_ones(len(probability), 1)
            *known, history = network.remember(by_frame[t], memory, probability, certain)
            memory = *known, torch.where(guided & (t == 1), history[:, :1], history)
        return {name: torch.stack(values).mean() for name, values in losses.items()}

    def _segment(
        self, features: Tensors, links: Tensors, memory: Tensors, mask: Tensor
    ) -> tuple[Tensor, dict[str, Tensor]]:
        """Return the logit, and each loss of each clip."""
        terms = {}
        if isinstance(self.network, NarrowNetwork):
            prediction = self.network.predict(features, links, memory)
            logit, terms = prediction.logit, _narrow_losses(prediction, mask)
        else:
            logit, _ = self.network.segment(features, links, memory)
        if self._config.loss == "cross_entropy":
            return logit, terms | {"mask": _cross_entropy(logit, _shrunk(mask, logit))}
        truth = F.avg_pool2d(mask, 2)
        halved = F.interpolate(logit.float(), truth.shape[2:], mode="bilinear")
        overlap = (halved.sigmoid() * truth).sum((1, 2, 3))
        union = (halved.sigmoid() + truth).sum((1, 2, 3)) - overlap
        missed = 1 - (overlap + 30) / (union + 30)
        # Edges and thin parts have few pixels, so each counts for more.
        weight = 1 + 3 * (truth - F.avg_pool2d(truth, 7, 1, 3, count_include_pad=False)).abs()
        return logit, terms | {"mask": 3 * _cross_entropy(halved, truth, weight) + missed}


def images_of(batch: Clip) -> Tensor:
    """[frames x clips, 3, H, W], every clip's first frame first."""
    return torch.as_tensor(batch.frames).transpose(0, 1).flatten(0, 1).movedim(3, 1) / 255


@contextlib.contextmanager
def _crop_settings(network: Network, side: int) -> Iterator[None]:
    """A crop has fewer cells per prototype than a whole frame, and its frames are further apart."""
    deployed = network.settings
    if isinstance(network, NarrowNetwork):
        network.settings = replace(
            deployed,
            reach=side // 16,
            prototypes=int(torch.randint(6, 17, ())) * 4,
            kept_prototypes=0,
            follow_rate=0.3 + 0.7 * float(torch.rand(())),
        )
    try:
        yield
    finally:
        network.settings = deployed


def _narrow_losses(prediction: Prediction, mask: Tensor) -> dict[str, Tensor]:
    coarse = F.avg_pool2d(mask, 16)
    logit = prediction.logit.detach().float()
    on_object = presence.mean(F.avg_pool2d(mask, 8).flatten(2), presence.candidate(logit)[0])
    return {
        "coarse": 0.5 * _cross_entropy(prediction.coarse_logit, coarse)
        + 0.5 * _cross_entropy(3 * prediction.lasting_contrast, coarse),
        "presence": 0.3 * _cross_entropy(prediction.presence_logit, (on_object > 0.5).float()),
    }


def _similarity_loss(keys: Tensor, wanted: Tensor) -> Tensor:
    """Cells should be as alike as the teacher finds them, within a clip and between clips."""
    with torch.autocast(keys.device.type, enabled=False):
        keys, wanted = keys.flatten(0, 1).float(), wanted.flatten(0, -2)
        known = (wanted.norm(dim=1, keepdim=True) > 0.5).float()
        keys, wanted = keys * known, F.normalize(wanted, dim=1) * known
        anchors = torch.randperm(len(keys), device=keys.device)[:256]
        ours, theirs = keys @ keys[anchors].T, wanted @ wanted[anchors].T
        # Few pairs are alike, and those decide every match.
        weights = 1 + 8 * torch.maximum(ours.detach(), theirs).clamp(min=0)
        return 10 * (weights * (ours - theirs) ** 2).mean()


def _cross_entropy(logit: Tensor, truth: Tensor, weight: Tensor | None = None) -> Tensor:
    errors = F.binary_cross_entropy_with_logits(
        logit.float(), truth.float(), weight, reduction="none"
    )
    return errors.flatten(1).mean(1)


def _shrunk(mask: Tensor, like: Tensor) -> Tensor:
    return F.avg_pool2d(mask, mask.shape[2] // like.shape[2])

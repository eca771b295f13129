"""`fast`: BMVOS matching on a mobile encoder, with a narrow head."""

import math
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from bmvos_ros.network import matching, presence, prototypes
from bmvos_ros.network.base import Network, Tensors
from bmvos_ros.network.encoders import MobileEncoder
from bmvos_ros.network.narrow_head import WIDTH_S4, WIDTH_S8, WIDTH_S16, NarrowHead, doubled
from bmvos_ros.network.settings import FastSettings

KEY_WIDTH = 96
# (period in cells, weight): together they make local similarity fall smoothly with distance.
_POSITION_WAVES = ((128, 0.15), (40, 0.06), (14, 0.02))


class Features(NamedTuple):
    """Channels come last, as engines keep them, which saves a copy at each end of a stage."""

    local_key: Tensor  # Stride 16, with position; [B, H, W, C].
    key: Tensor  # Stride 16, what things are.
    fine_key: Tensor  # Stride 8, colour and texture.
    skip_s4: Tensor
    skip_s8: Tensor
    skip_s16: Tensor


class Memory(NamedTuple):
    first: Tensor  # Prototypes of the first frame.
    running: Tensor  # Prototypes that follow the object's appearance.
    running_fine: Tensor
    history: Tensor  # Past masks at stride 4, newest first.


class Prediction(NamedTuple):
    logit: Tensor
    coarse_logit: Tensor
    first_frame_contrast: Tensor
    running_match: Tensor  # These three are foreground scores, [B, HW].
    fine_match: Tensor
    local_match: Tensor


class FastNetwork(Network):
    architecture = "fast"
    settings: FastSettings

    def __init__(self, settings: FastSettings, pretrained_encoder: bool = False) -> None:
        super().__init__()
        self.settings = settings
        self.encoder = MobileEncoder(pretrained_encoder)
        self.standardise = nn.ModuleList(
            nn.BatchNorm2d(width, affine=False, momentum=None) for width in (24, 40, 112, 160)
        )
        column, hidden = 40 + 112 + 160, 192
        self.hidden = nn.Conv2d(column, hidden, 1)
        self.key = nn.Conv2d(column + hidden, KEY_WIDTH, 1)
        self.local_key = nn.Conv2d(column, 52, 1)
        self.context_s8 = nn.Conv2d(hidden, 48, 1)
        self.detail_s8 = nn.Conv2d(24, 48, 2, 2)
        self.hidden_s8 = nn.Conv2d(40, 48, 1)
        self.fine_key = nn.Conv2d(48, 32, 1)
        self.skip_s4 = nn.Conv2d(24, WIDTH_S4, 3, padding=1)
        self.skip_s8 = nn.Conv2d(48, WIDTH_S8, 1)
        self.skip_s16 = nn.Conv2d(hidden, WIDTH_S16, 1)
        self.head = NarrowHead(settings.history, scores_s16=9, scores_s8=3)

    def encode(self, image: Tensor) -> Features:
        pyramid = zip(self.standardise, self.encoder(image), strict=True)
        s4, s8, s16, s32 = (standardise(level) for standardise, level in pyramid)
        rows, columns = s16.shape[2:]
        column = torch.cat([F.avg_pool2d(s8, 2), s16, doubled(s32)[:, :, :rows, :columns]], 1)
        hidden = F.relu(self.hidden(column))
        fine = F.relu(self.hidden_s8(s8) + self.detail_s8(s4) + doubled(self.context_s8(hidden)))
        return Features(
            _keys_with_position(self.local_key(column)),
            matching.to_keys(self.key(torch.cat([column, hidden], 1))),
            matching.to_keys(self.fine_key(fine)),
            self.skip_s4(s4).permute(0, 2, 3, 1),
            self.skip_s8(fine).permute(0, 2, 3, 1),
            self.skip_s16(hidden).permute(0, 2, 3, 1),
        )

    def link(self, previous_key: Tensor, key: Tensor) -> Tensors:
        # Equation 1's shift keeps the order, so the top K are taken from the plain cosines.
        best, chosen = matching.banded_links(
            key, previous_key, self.settings.top_k, self.settings.reach
        )
        return torch.exp(5 * (best.float() - 1)), chosen

    def start(self, features: Tensors, mask: Tensor) -> Memory:
        seen, count = Features(*features), self.settings.prototypes
        first = prototypes.summarise(seen.key, F.avg_pool2d(mask, 16), count)
        fine = prototypes.summarise(seen.fine_key, F.avg_pool2d(mask, 8), count // 4)
        history = F.avg_pool2d(mask, 4).repeat(1, self.settings.history, 1, 1)
        return Memory(first, first.clone(), fine, history)

    def predict(self, features: Tensors, links: Tensors, memory: Tensors) -> Prediction:
        """The head's mask, with the by-products that `segment` and training check."""
        seen, known = Features(*features), Memory(*memory)
        strength, chosen = links
        previous = matching.class_weights(F.avg_pool2d(known.history[:, :1], 4))
        votes = matching.transfer(strength**3, chosen, previous, "sum")
        local = matching.transfer(strength, chosen, previous, "amax")
        running = prototypes.match(known.running, seen.key)
        fine = prototypes.match(known.running_fine, seen.fine_key)
        scores = [
            _spread(prototypes.match(known.first, seen.key)),
            _spread(running),
            2 * local,
            (votes[:, 1:] - votes[:, :1]) / (votes.sum(1, keepdim=True) + 0.01),
        ]
        skips = tuple(x.permute(0, 3, 1, 2) for x in (seen.skip_s4, seen.skip_s8, seen.skip_s16))
        scores_s16 = _as_map(torch.cat(scores, 1), seen.skip_s16)
        scores_s8 = _as_map(_spread(fine), seen.skip_s8)
        logit, coarse_logit = self.head(skips, scores_s16, scores_s8, known.history)
        return Prediction(
            logit, coarse_logit, scores_s16[:, 2:3], running[:, 1], fine[:, 1], local[:, 1]
        )

    def segment(self, features: Tensors, links: Tensors, memory: Tensors) -> Tensor:
        """A mask stands if it looks like the object's recent views, or follows from its last."""
        found = self.predict(features, links, memory)
        s16, s8 = presence.mask_weights(found.logit, 4, 2)
        likeness = (
            presence.mean(found.running_match, s16) + presence.mean(found.fine_match, s8)
        ) / 2
        familiar = likeness > self.settings.least_likeness
        continuous = presence.mean(found.local_match, s16) > self.settings.least_continuity
        return presence.keep_if(familiar | continuous, found.logit)

    def remember(self, features: Tensors, memory: Tensors, probability: Tensor) -> Memory:
        seen, known, rate = Features(*features), Memory(*memory), self.settings.follow_rate
        # Every third fine key is plenty for so few prototypes.
        fine_mask = F.avg_pool2d(probability, 2).flatten(2)[:, :, None, ::3]
        return Memory(
            known.first,
            prototypes.follow(known.running, seen.key, F.avg_pool2d(probability, 4), rate),
            prototypes.follow(known.running_fine, seen.fine_key[:, ::3], fine_mask, rate),
            torch.cat([probability, known.history[:, :-1]], 1),
        )


def _spread(best: Tensor) -> Tensor:
    """Both classes' cosines and their contrast, scaled to about -1..1."""
    return torch.cat([3 * best - 2, 4 * (best[:, 1:] - best[:, :1])], 1)


def _as_map(scores: Tensor, like: Tensor) -> Tensor:
    return scores.unflatten(2, like.shape[1:3]).contiguous(memory_format=torch.channels_last)


def _keys_with_position(features: Tensor) -> Tensor:
    """Unit keys whose product also falls with distance, at no cost beyond 12 channels."""
    batch, _, rows, columns = features.shape
    cells = torch.arange(rows * columns, device=features.device)
    position = torch.stack([cells // columns, cells % columns], 1)
    waves = [
        math.sqrt(weight) * wave(position * (2 * math.pi / period))
        for period, weight in _POSITION_WAVES
        for wave in (torch.sin, torch.cos)
    ]
    keys = torch.cat([matching.to_keys(features), torch.cat(waves, 1).expand(batch, -1, -1)], 2)
    keys = keys / math.sqrt(1 + 2 * sum(weight for _, weight in _POSITION_WAVES))
    return keys.unflatten(1, (rows, columns))

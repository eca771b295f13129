"""What `fast` and `accurate` share: BMVOS matching on prototypes, a narrow head, and presence."""

from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional as F

from bmvos_ros.network import matching, presence, prototypes
from bmvos_ros.network.base import Network, Tensors
from bmvos_ros.network.narrow_head import NarrowHead
from bmvos_ros.network.settings import NarrowSettings


class Features(NamedTuple):
    """Channels come last, as engines keep them, which saves a copy at each end of a stage."""

    local_key: Tensor  # Stride 16, for the local match; [B, H, W, C].
    key: Tensor  # Stride 16, what things are.
    fine_key: Tensor  # Stride 8, colour and texture.
    skip_s4: Tensor
    skip_s8: Tensor
    skip_s16: Tensor


class Memory(NamedTuple):
    lasting: Tensor  # Prototypes of the first frame, then those kept from confident views.
    running: Tensor  # Prototypes that follow the object's appearance.
    running_fine: Tensor
    history: Tensor  # Past masks at stride 4, newest first.


class Prediction(NamedTuple):
    logit: Tensor
    coarse_logit: Tensor
    lasting_contrast: Tensor
    presence_logit: Tensor  # [B, 1]
    continuity: Tensor  # See `Presence`.


class NarrowNetwork(Network):
    settings: NarrowSettings

    def __init__(self, settings: NarrowSettings) -> None:
        super().__init__()
        self.settings = settings
        self.head = NarrowHead(settings.history, scores_s16=9, scores_s8=3)
        self.presence = presence.Presence()

    def link(self, previous_key: Tensor, key: Tensor) -> Tensors:
        # Equation 1's shift keeps the order, so the top K are taken from the plain cosines.
        keys = matching.with_position(key), matching.with_position(previous_key)
        best, chosen = matching.banded_links(*keys, self.settings.top_k, self.settings.reach)
        return torch.exp(5 * (best.float() - 1)), chosen

    def start(self, features: Tensors, mask: Tensor) -> Memory:
        seen, count = Features(*features), self.settings.prototypes
        first = prototypes.summarise(seen.key, F.avg_pool2d(mask, 16), count)
        fine = prototypes.summarise(seen.fine_key, F.avg_pool2d(mask, 8), count // 4)
        history = F.avg_pool2d(mask, 4).repeat(1, self.settings.history, 1, 1)
        vacant = first[:, :, :1].repeat(1, 1, self.settings.kept_prototypes, 1)
        return Memory(torch.cat([first, vacant], 2), first, fine, history)

    def predict(self, features: Tensors, links: Tensors, memory: Tensors) -> Prediction:
        """The head's mask and the odds that it is right, with the by-products that are trained."""
        seen, known = Features(*features), Memory(*memory)
        strength, chosen = links
        last_mask = F.avg_pool2d(known.history[:, :1], 4)
        previous = matching.class_weights(last_mask)
        votes = matching.transfer(strength**3, chosen, previous, "sum")
        lasting, _ = prototypes.match(known.lasting, seen.key)
        running, found = prototypes.match(known.running, seen.key)
        fine, found_fine = prototypes.match(known.running_fine, seen.fine_key)
        local = 2 * matching.transfer(strength, chosen, previous, "amax")
        vote = (votes[:, 1:] - votes[:, :1]) / (votes.sum(1, keepdim=True) + 0.01)
        scores_s16 = torch.cat([_spread(lasting), _spread(running), local, vote], 1)
        scores_s8 = _spread(fine)
        skips = tuple(x.permute(0, 3, 1, 2) for x in (seen.skip_s4, seen.skip_s8, seen.skip_s16))
        map_s16, map_s8 = _as_map(scores_s16, seen.skip_s16), _as_map(scores_s8, seen.skip_s8)
        logit, coarse_logit, verdicts = self.head(skips, map_s16, map_s8, known.history)
        recalled = 3 * torch.cat([found, found_fine], 1) - 2
        verdict = self.presence(logit, scores_s16, scores_s8, last_mask, verdicts, recalled)
        return Prediction(logit, coarse_logit, map_s16[:, 2:3], *verdict)

    def segment(self, features: Tensors, links: Tensors, memory: Tensors) -> tuple[Tensor, Tensor]:
        """A mask in a new place takes more confidence than one near the last."""
        found, settings = self.predict(features, links, memory), self.settings
        scale, shift = settings.calibration
        confidence = (scale * found.presence_logit.float() + shift).sigmoid()
        needed = settings.find_confidence + found.continuity * (
            settings.keep_confidence - settings.find_confidence
        )
        return presence.keep_if(confidence > needed, found.logit), confidence

    def remember(
        self, features: Tensors, memory: Tensors, probability: Tensor, confidence: Tensor
    ) -> Memory:
        """While the object is lost its prototypes stand still, and its past masks run empty."""
        seen, known, settings = Features(*features), Memory(*memory), self.settings
        trust = (_is_seen(probability) * confidence)[..., None, None]
        running, fine = _followed(seen, known, probability, settings.follow_rate * trust)
        lasting = known.lasting
        if settings.kept_prototypes:
            sure = trust > settings.store_confidence
            lasting = prototypes.keep_newest(lasting, running, settings.prototypes, sure)
        return Memory(lasting, running, fine, torch.cat([probability, known.history[:, :-1]], 1))

    def survey(self, features: Tensors, memory: Tensors) -> Memory:
        known = Memory(*memory)
        only_background = (torch.arange(2, device=known.history.device) == 0).view(1, 2, 1, 1)
        rate = only_background * _is_seen(known.history[:, :1])[..., None, None]
        running, fine = _followed(Features(*features), known, known.history[:, :1], rate)
        return known._replace(running=running, running_fine=fine)


def _followed(seen: Features, known: Memory, probability: Tensor, rate: Tensor) -> Tensors:
    """Both sets of running prototypes. Every third fine key is plenty for so few."""
    thirds = torch.arange(0, seen.fine_key.shape[1], 3, device=probability.device)
    fine_key = seen.fine_key.index_select(1, thirds)
    fine_mask = F.avg_pool2d(probability, 2).flatten(2).index_select(2, thirds)[:, :, None]
    return (
        prototypes.follow(known.running, seen.key, F.avg_pool2d(probability, 4), rate),
        prototypes.follow(known.running_fine, fine_key, fine_mask, rate),
    )


def _is_seen(probability: Tensor) -> Tensor:
    """[B, 1, H, W] -> [B, 1], 0 or 1."""
    return (probability.flatten(2).amax(2) > 0.5).float()


def _spread(best: Tensor) -> Tensor:
    """Both classes' cosines and their contrast, scaled to about -1..1."""
    return torch.cat([3 * best - 2, 4 * (best[:, 1:] - best[:, :1])], 1)


def _as_map(scores: Tensor, like: Tensor) -> Tensor:
    return scores.unflatten(2, like.shape[1:3]).contiguous(memory_format=torch.channels_last)

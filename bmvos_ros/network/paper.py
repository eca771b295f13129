"""`paper`: BMVOS as published (Cho et al., WACV 2022)."""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from bmvos_ros.network import matching, presence
from bmvos_ros.network.base import Network, Tensors
from bmvos_ros.network.encoders import DenseNetEncoder
from bmvos_ros.network.mask_embedding import MaskEmbedding, named
from bmvos_ros.network.paper_decoder import PaperDecoder
from bmvos_ros.network.settings import Settings


class PaperNetwork(Network):
    """Its memory is the first frame's key and class weights, and the past masks at full size."""

    architecture = "paper"
    public_part = "encoder"
    settings: Settings

    def __init__(self, settings: Settings, pretrained: bool = False) -> None:
        super().__init__()
        self.settings = settings
        self.encoder = DenseNetEncoder(pretrained)
        self.matcher = named(conv=named(conv=nn.Conv2d(1024, 512, 1)))
        self.mask_embedder = MaskEmbedding(settings.history)
        self.decoder = PaperDecoder()

    def describe(self, image: Tensor, public: Tensors) -> Tensors:
        s4, s8, s16 = public
        return matching.to_keys(self.matcher(s16)), *self.decoder.skips(s4, s8, s16)

    def link(self, previous_key: Tensor, key: Tensor) -> Tensors:
        return (matching.keep_top_k(matching.similarity(key, previous_key), self.settings.top_k),)

    def start(self, features: Tensors, mask: Tensor) -> Tensors:
        return features[0], _cell_weights(mask), mask.repeat(1, self.settings.history, 1, 1)

    def segment(self, features: Tensors, links: Tensors, memory: Tensors) -> tuple[Tensor, Tensor]:
        """The paper has no confidence; this one is the mean probability within the mask."""
        key, skips = features[0], features[1:]
        first_key, first_weights, history = memory
        global_scores = matching.surjective_match(
            matching.similarity(key, first_key), first_weights
        )
        local_scores = matching.surjective_match(links[0], _cell_weights(history[:, :1]))
        scores = torch.cat([global_scores, local_scores], 1).unflatten(2, skips[0].shape[1:3])
        logit = self.decoder(skips, torch.cat([scores, self.mask_embedder(history)], 1))
        cells = logit.flatten(2).float()
        return logit, presence.mean(cells.sigmoid(), (cells > 0).float())

    def remember(
        self, features: Tensors, memory: Tensors, probability: Tensor, confidence: Tensor
    ) -> Tensors:
        first_key, first_weights, history = memory
        return first_key, first_weights, torch.cat([probability, history[:, :-1]], 1)


def _cell_weights(mask: Tensor) -> Tensor:
    return matching.class_weights(F.avg_pool2d(mask, 16))

"""`accurate`: `fast` with a frozen DINOv2 beside it, which knows an object from any side."""

import torch
from torch import Tensor, nn

from bmvos_ros.network import matching
from bmvos_ros.network.base import Tensors
from bmvos_ros.network.encoders import DinoEncoder
from bmvos_ros.network.fast import HIDDEN_WIDTH, LOCAL_KEY_WIDTH, FastNetwork
from bmvos_ros.network.settings import NarrowSettings

_DINO_LAYERS = 8, 12
_DINO_WIDTH = len(_DINO_LAYERS) * DinoEncoder.LAYER_WIDTH


class AccurateNetwork(FastNetwork):
    architecture = "accurate"
    public_part = "dino"

    def __init__(self, settings: NarrowSettings, pretrained: bool = False) -> None:
        super().__init__(settings, pretrained)
        self.dino = DinoEncoder(pretrained, _DINO_LAYERS)
        self.dino_standardise = nn.BatchNorm2d(_DINO_WIDTH, affine=False, momentum=None)
        self.dino_key = nn.Conv2d(_DINO_WIDTH, 160, 1)
        self.dino_hidden = nn.Conv2d(_DINO_WIDTH, HIDDEN_WIDTH, 1)
        self.dino_local = nn.Conv2d(_DINO_WIDTH, LOCAL_KEY_WIDTH, 1)

    def _describe_cells(self, column: Tensor, public: Tensors) -> Tensors:
        hidden, local, key = super()._describe_cells(column, ())
        tokens = self.dino_standardise(public[0])
        # The squares of the two weights add up to 1, so the joined key has unit length.
        key = torch.cat([0.6 * key, 0.8 * matching.to_keys(self.dino_key(tokens))], 2)
        return hidden + self.dino_hidden(tokens), local + self.dino_local(tokens), key

"""`fast`: the narrow network on a mobile encoder."""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from bmvos_ros.network import matching
from bmvos_ros.network.base import Tensors
from bmvos_ros.network.encoders import MobileEncoder
from bmvos_ros.network.narrow import Features, NarrowNetwork
from bmvos_ros.network.narrow_head import WIDTH_S4, WIDTH_S8, WIDTH_S16, doubled
from bmvos_ros.network.settings import NarrowSettings

HIDDEN_WIDTH, LOCAL_KEY_WIDTH = 192, 52


class FastNetwork(NarrowNetwork):
    architecture = "fast"

    def __init__(self, settings: NarrowSettings, pretrained: bool = False) -> None:
        super().__init__(settings)
        self.encoder = MobileEncoder(pretrained)
        self.standardise = nn.ModuleList(
            nn.BatchNorm2d(width, affine=False, momentum=None) for width in (24, 40, 112, 160)
        )
        column = 40 + 112 + 160
        self.hidden = nn.Conv2d(column, HIDDEN_WIDTH, 1)
        self.key = nn.Conv2d(column + HIDDEN_WIDTH, 96, 1)
        self.local_key = nn.Conv2d(column, LOCAL_KEY_WIDTH, 1)
        self.context_s8 = nn.Conv2d(HIDDEN_WIDTH, 48, 1)
        self.detail_s8 = nn.Conv2d(24, 48, 2, 2)
        self.hidden_s8 = nn.Conv2d(40, 48, 1)
        self.fine_key = nn.Conv2d(48, 32, 1)
        self.skip_s4 = nn.Conv2d(24, WIDTH_S4, 3, padding=1)
        self.skip_s8 = nn.Conv2d(48, WIDTH_S8, 1)
        self.skip_s16 = nn.Conv2d(HIDDEN_WIDTH, WIDTH_S16, 1)

    def describe(self, image: Tensor, public: Tensors) -> Features:
        pyramid = zip(self.standardise, self.encoder(image), strict=True)
        s4, s8, s16, s32 = (standardise(level) for standardise, level in pyramid)
        rows, columns = s16.shape[2:]
        column = torch.cat([F.avg_pool2d(s8, 2), s16, doubled(s32)[:, :, :rows, :columns]], 1)
        hidden, local, key = self._describe_cells(column, public)
        fine = F.relu(self.hidden_s8(s8) + self.detail_s8(s4) + doubled(self.context_s8(hidden)))
        return Features(
            matching.to_keys(local).unflatten(1, (rows, columns)),
            key,
            matching.to_keys(self.fine_key(fine)),
            self.skip_s4(s4).permute(0, 2, 3, 1),
            self.skip_s8(fine).permute(0, 2, 3, 1),
            self.skip_s16(hidden).permute(0, 2, 3, 1),
        )

    def _describe_cells(self, column: Tensor, public: Tensors) -> Tensors:
        """At stride 16: the hidden features, those of the local key, and the global keys."""
        hidden = F.relu(self.hidden(column))
        key = matching.to_keys(self.key(torch.cat([column, hidden], 1)))
        return hidden, self.local_key(column), key

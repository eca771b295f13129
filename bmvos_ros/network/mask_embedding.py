"""The published mask embedding (section 3.2). Attribute names follow the authors' checkpoint."""

from collections import OrderedDict
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional as F


def named(**layer: nn.Module) -> nn.Sequential:
    """Wrap a layer so that its parameters gain the checkpoint's extra name level."""
    return nn.Sequential(OrderedDict(layer))


class MaskEmbedding(nn.Module):
    def __init__(self, history: int) -> None:
        super().__init__()
        self.conv1 = named(conv=nn.Conv2d(2 * history + 3, 32, 7, 2, 3))
        self.conv2 = named(conv=nn.Conv2d(32, 64, 7, 2, 3))
        self.conv3 = named(conv=nn.Conv2d(64, 128, 7, 2, 3))
        self.conv4 = named(conv=nn.Conv2d(128, 256, 7, 2, 3))

    def forward(self, history: Tensor) -> Tensor:
        """Equation 3: [B, masks, H, W] past foregrounds, newest first -> [B, 256, H/16, W/16]."""
        x = F.relu(self._first_layer(history))
        return self.conv4(F.relu(self.conv3(F.relu(self.conv2(x)))))

    def _first_layer(self, history: Tensor) -> Tensor:
        """`conv1` of each mask's (background, foreground), then row, column and radius.

        A background is 1 less its foreground, so all but the foregrounds make a constant map.
        """
        layer: Any = self.conv1.conv
        height, width = history.shape[2:]
        row = torch.linspace(-1, 1, height, device=history.device)[:, None].expand(height, width)
        column = torch.linspace(-1, 1, width, device=history.device).expand(height, width)
        constants = torch.stack([torch.ones_like(row), row, column, (row**2 + column**2).sqrt()])
        backgrounds, foregrounds = layer.weight[:, 0:-3:2], layer.weight[:, 1:-3:2]
        weight = torch.cat([backgrounds.sum(1, keepdim=True), layer.weight[:, -3:]], 1)
        constant = F.conv2d(constants[None], weight, layer.bias, 2, 3)
        return F.conv2d(history, foregrounds - backgrounds, None, 2, 3) + constant

"""The published mask embedding (section 3.2). Attribute names follow the authors' checkpoint."""

from collections import OrderedDict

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
        batch, _, height, width = history.shape
        masks = torch.stack([1 - history, history], 2).flatten(1, 2)
        row = torch.linspace(-1, 1, height, device=history.device)[:, None].expand(height, width)
        column = torch.linspace(-1, 1, width, device=history.device).expand(height, width)
        coordinates = torch.stack([row, column, (row**2 + column**2).sqrt()])
        x = torch.cat([masks, coordinates.expand(batch, -1, -1, -1)], 1)
        for layer in self.conv1, self.conv2, self.conv3:
            x = F.relu(layer(x))
        return self.conv4(x)

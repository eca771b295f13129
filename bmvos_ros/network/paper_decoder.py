"""The published decoder (section 3.3). Attribute names follow the authors' checkpoint."""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from bmvos_ros.network import winograd
from bmvos_ros.network.base import Tensors
from bmvos_ros.network.mask_embedding import named

_WIDTH = 256


class Blend(nn.Module):
    """A convolution of image and object channels, split so that objects share the image's half."""

    def __init__(self, object_channels: int, has_even_sides: bool = True) -> None:
        super().__init__()
        self._has_even_sides = has_even_sides
        self.conv = nn.Conv2d(_WIDTH + object_channels, _WIDTH, 3, padding=1)

    def image_part(self, features: Tensor) -> Tensor:
        arguments = F.relu(features), self.conv.weight[:, :_WIDTH], self.conv.bias
        # A quarter of a CPU's time goes here. Only OpenVINO traces; cuDNN has such tricks itself.
        if self._has_even_sides and torch.jit.is_tracing():
            return winograd.convolve(*arguments)
        return F.conv2d(*arguments, padding=1)

    def forward(self, image_part: Tensor, x: Tensor) -> Tensor:
        return F.relu(image_part + F.conv2d(x, self.conv.weight[:, _WIDTH:], padding=1))


class PaperDecoder(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.conv1 = named(conv=nn.Conv2d(1024, _WIDTH, 1))
        self.conv2 = named(conv=nn.Conv2d(512, _WIDTH, 1))
        self.conv3 = named(conv=nn.Conv2d(256, _WIDTH, 1))
        self.blend1, self.blend2, self.blend3 = (
            Blend(4 + 256, has_even_sides=False),
            Blend(2),
            Blend(2),
        )
        self.deconv1 = named(deconv=nn.ConvTranspose2d(_WIDTH, 2, 4, 2, 1))
        self.deconv2 = named(deconv=nn.ConvTranspose2d(_WIDTH, 2, 4, 2, 1))
        self.deconv3 = named(deconv=nn.ConvTranspose2d(_WIDTH, 2, 6, 4, 1))

    def skips(self, s4: Tensor, s8: Tensor, s16: Tensor) -> Tensors:
        """Everything that depends on the image alone, coarsest first, as [B, H, W, C]."""
        parts = (
            self.blend1.image_part(self.conv1(s16)),
            self.blend2.image_part(self.conv2(s8)),
            self.blend3.image_part(self.conv3(s4)),
        )
        return tuple(part.permute(0, 2, 3, 1) for part in parts)

    def forward(self, skips: Tensors, x: Tensor) -> Tensor:
        """[B, 4 + 256, H/16, W/16] scores and mask embedding -> [B, 1, H, W] logit."""
        s16, s8, s4 = (part.permute(0, 3, 1, 2) for part in skips)
        x = self.deconv1(self.blend1(s16, x))
        x = self.deconv2(self.blend2(s8, x))
        return self._logit(self.blend3(s4, x))

    def _logit(self, x: Tensor) -> Tensor:
        """`deconv3`'s foreground less its background, as a plain convolution, which is far faster.

        Padded to 12x12, its kernel is 3x3 cells of 4x4 pixels, each pixel a channel.
        """
        layer: Any = self.deconv3.deconv
        kernel = F.pad(layer.weight[:, 1] - layer.weight[:, 0], (3, 3, 3, 3))
        cells = kernel.view(_WIDTH, 3, 4, 3, 4).flip(1, 3).permute(2, 4, 0, 1, 3).flatten(0, 1)
        bias = (layer.bias[1:] - layer.bias[:1]).repeat(16)
        return F.pixel_shuffle(F.conv2d(x, cells, bias, padding=1), 4)

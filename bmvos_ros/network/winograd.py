"""Winograd's F(2, 3) along the rows: a 3x3 convolution in two thirds of the products."""

import torch
from torch import Tensor
from torch.nn import functional as F

_MIXES = (1, 0, -1, 0), (0, 1, 1, 0), (0, -1, 1, 0), (0, 1, 0, -1)


def convolve(x: Tensor, weight: Tensor, bias: Tensor | None) -> Tensor:
    """`F.conv2d` with a padding of 1, for an even number of columns."""
    channels, (left, middle, right) = weight.shape[1], weight.split(1, 3)
    kernels = left, (left + middle + right) / 2, (left - middle + right) / 2, right
    products: list[Tensor] = []
    for mix, kernel in zip(_MIXES, kernels, strict=True):
        taps = weight.new_tensor(mix).view(1, 1, 1, 4).repeat(channels, 1, 1, 1)
        mixed = F.conv2d(x, taps, None, (1, 2), (0, 1), groups=channels)
        # Both columns add the second product once, so it carries the bias.
        products.append(F.conv2d(mixed, kernel, bias if len(products) == 1 else None, 1, (1, 0)))
    a, b, c, d = products
    # With channels last, each odd column after its even one is already the result.
    pairs = torch.cat([a + b + c, b - c - d], 1).permute(0, 2, 3, 1)
    return pairs.reshape(x.shape[0], x.shape[2], x.shape[3], -1).permute(0, 3, 1, 2)

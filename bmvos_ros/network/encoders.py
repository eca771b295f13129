"""Image encoders: ImageNet classifiers cut down to feature pyramids."""

from typing import Any

import timm
import torch
from torch import Tensor, nn
from torch.nn import functional as F

from bmvos_ros.network.base import Tensors


class ImageNetEncoder(nn.Module):
    """Holds the normalisation that ImageNet models expect."""

    mean: Tensor
    std: Tensor

    def __init__(self) -> None:
        super().__init__()
        self.register_buffer("mean", torch.tensor([0.485, 0.456, 0.406]).view(1, 3, 1, 1))
        self.register_buffer("std", torch.tensor([0.229, 0.224, 0.225]).view(1, 3, 1, 1))

    def normalise(self, image: Tensor) -> Tensor:
        """Works on whole channels-last rows, which OpenVINO does without reordering them."""
        rows = image.permute(0, 2, 3, 1).flatten(2)
        mean, std = (x.flatten().repeat(image.shape[3]) for x in (self.mean, self.std))
        return ((rows - mean) / std).unflatten(2, (-1, 3)).permute(0, 3, 1, 2)


class DenseNetEncoder(ImageNetEncoder):
    """DenseNet-121's first three blocks: 256, 512 and 1024 channels at strides 4, 8 and 16."""

    def __init__(self, pretrained: bool = False) -> None:
        super().__init__()
        source: Any = timm.create_model("densenet121.tv_in1k", pretrained=pretrained)
        layers = source.features
        self.conv0, self.norm0, self.pool0 = layers.conv0, layers.norm0, layers.pool0
        self.denseblock1, self.transition1 = layers.denseblock1, layers.transition1
        self.denseblock2, self.transition2 = layers.denseblock2, layers.transition2
        self.denseblock3 = layers.denseblock3

    def forward(self, image: Tensor) -> Tensors:
        stem = self.pool0(self.norm0(self.conv0(self.normalise(image))))  # norm0 includes ReLU.
        s4 = self.denseblock1(stem)
        s8 = self.denseblock2(_pooled_first(self.transition1, s4))
        return s4, s8, self.denseblock3(_pooled_first(self.transition2, s8))


def _pooled_first(transition: Any, x: Tensor) -> Tensor:
    """Averaging commutes with a 1x1 convolution, which then has a quarter of the cells."""
    return transition.conv(transition.pool(transition.norm(x)))


class DinoEncoder(ImageNetEncoder):
    """Some of DINOv2-small's twelve layers, joined, with its patches widened to 16 pixels."""

    LAYER_WIDTH = 384

    def __init__(self, pretrained: bool, layers: tuple[int, ...]) -> None:
        super().__init__()
        self._layers = layers
        self.vit: Any = timm.create_model(
            "vit_small_patch14_reg4_dinov2.lvd142m", pretrained, patch_size=16, img_size=37 * 16
        )

    def forward(self, image: Tensor) -> Tensors:
        # timm's own forward pass would fix the image's size when traced.
        vit = self.vit
        patches = vit.patch_embed.proj(self.normalise(image))
        places = vit.pos_embed.unflatten(1, (37, 37)).permute(0, 3, 1, 2)
        places = F.interpolate(places, patches.shape[2:], mode="bicubic").to(patches.dtype)
        extra = torch.cat([vit.cls_token, vit.reg_token], 1).expand(image.shape[0], -1, -1)
        tokens, kept = torch.cat([extra, (patches + places).flatten(2).transpose(1, 2)], 1), []
        for number, block in enumerate(vit.blocks, 1):
            tokens = block(tokens)
            if number in self._layers:
                kept.append(vit.norm(tokens))
        cells = torch.cat(kept, 2)[:, vit.num_prefix_tokens :]
        return (cells.transpose(1, 2).unflatten(2, patches.shape[2:]),)


class MobileEncoder(ImageNetEncoder):
    """MobileNetV3-large: 24, 40, 112 and 160 channels at strides 4, 8, 16 and 32.

    The last stride-32 block is left out to keep the weight file under 5 MB.
    """

    def __init__(self, pretrained: bool = False) -> None:
        super().__init__()
        source: Any = timm.create_model("mobilenetv3_large_100.ra_in1k", pretrained=pretrained)
        blocks = source.blocks
        self.to_s4 = nn.Sequential(source.conv_stem, source.bn1, blocks[0], blocks[1])
        self.to_s8 = blocks[2]
        self.to_s16 = blocks[3:5]
        self.to_s32 = blocks[5][:2]

    def forward(self, image: Tensor) -> Tensors:
        s4 = self.to_s4(self.normalise(image))
        s8 = self.to_s8(s4)
        s16 = self.to_s16(s8)
        return s4, s8, s16, self.to_s32(s16)

"""The published decoder (section 3.3). Attribute names follow the authors' checkpoint."""

from torch import Tensor, nn
from torch.nn import functional as F

from bmvos_ros.network.base import Tensors
from bmvos_ros.network.mask_embedding import named

_WIDTH = 256


class Blend(nn.Module):
    """A convolution of image and object channels, split so that objects share the image's half."""

    def __init__(self, object_channels: int) -> None:
        super().__init__()
        self.conv = nn.Conv2d(_WIDTH + object_channels, _WIDTH, 3, padding=1)

    def image_part(self, features: Tensor) -> Tensor:
        return F.conv2d(F.relu(features), self.conv.weight[:, :_WIDTH], self.conv.bias, padding=1)

    def forward(self, image_part: Tensor, x: Tensor) -> Tensor:
        return F.relu(image_part + F.conv2d(x, self.conv.weight[:, _WIDTH:], padding=1))


class PaperDecoder(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.conv1 = named(conv=nn.Conv2d(1024, _WIDTH, 1))
        self.conv2 = named(conv=nn.Conv2d(512, _WIDTH, 1))
        self.conv3 = named(conv=nn.Conv2d(256, _WIDTH, 1))
        self.blend1, self.blend2, self.blend3 = Blend(4 + 256), Blend(2), Blend(2)
        self.deconv1 = named(deconv=nn.ConvTranspose2d(_WIDTH, 2, 4, 2, 1))
        self.deconv2 = named(deconv=nn.ConvTranspose2d(_WIDTH, 2, 4, 2, 1))
        self.deconv3 = named(deconv=nn.ConvTranspose2d(_WIDTH, 2, 6, 4, 1))

    def skips(self, s4: Tensor, s8: Tensor, s16: Tensor) -> Tensors:
        """Everything that depends on the image alone, coarsest first."""
        return (
            self.blend1.image_part(self.conv1(s16)),
            self.blend2.image_part(self.conv2(s8)),
            self.blend3.image_part(self.conv3(s4)),
        )

    def forward(self, skips: Tensors, x: Tensor) -> Tensor:
        """[B, 4 + 256, H/16, W/16] scores and mask embedding -> [B, 1, H, W] logit."""
        x = self.deconv1(self.blend1(skips[0], x))
        x = self.deconv2(self.blend2(skips[1], x))
        x = self.deconv3(self.blend3(skips[2], x))
        return x[:, 1:] - x[:, :1]

"""The narrow mask embedding and decoder, about 1 GFLOP per object at 480p."""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from bmvos_ros.network.base import Tensors

WIDTH_S16, WIDTH_S8, WIDTH_S4 = 64, 32, 16
VERDICTS = 8  # Channels in which the head tells the presence estimate what it saw.


def doubled(features: Tensor) -> Tensor:
    return F.interpolate(features, scale_factor=2.0, mode="bilinear")


def quadrupled(plane: Tensor) -> Tensor:
    """Bilinear, as two products: for one channel, OpenVINO does those several times faster."""

    def weights(cells: int) -> Tensor:
        places = (torch.arange(4 * cells, device=plane.device) - 1.5) / 4
        known = torch.arange(cells, device=plane.device)
        shares = F.relu(1 - (places[:, None] - known).abs())
        return shares / shares.sum(1, keepdim=True)

    return weights(plane.shape[2]) @ plane @ weights(plane.shape[3]).T


class Residual(nn.Module):
    def __init__(self, width: int, dilation: int = 1) -> None:
        super().__init__()
        self.spread = nn.Conv2d(width, width, 3, padding=dilation, dilation=dilation)
        self.mix = nn.Conv2d(width, width, 3, padding=1)

    def forward(self, x: Tensor) -> Tensor:
        return F.relu(x + self.mix(F.relu(self.spread(x))))


class NarrowHead(nn.Module):
    def __init__(self, history: int, scores_s16: int, scores_s8: int) -> None:
        super().__init__()
        self.embed_s8 = nn.Conv2d(history, WIDTH_S8, 4, 2, 1)
        self.embed_s16 = nn.Conv2d(WIDTH_S8, WIDTH_S16, 2, 2)
        self.scores_s16 = nn.Conv2d(scores_s16, WIDTH_S16, 3, padding=1)
        self.near = Residual(WIDTH_S16)
        self.whole_frame = nn.Conv2d(WIDTH_S16, WIDTH_S16, 1)
        self.far = Residual(WIDTH_S16, dilation=3)
        self.logit_s16 = nn.Conv2d(WIDTH_S16, 1, 1)
        self.verdicts = nn.Conv2d(WIDTH_S16, VERDICTS, 1)
        self.to_s8 = nn.Conv2d(WIDTH_S16, WIDTH_S8, 1)
        self.scores_s8 = nn.Conv2d(scores_s8, WIDTH_S8, 1)
        self.refine_s8 = Residual(WIDTH_S8)
        self.to_s4 = nn.Conv2d(WIDTH_S8, WIDTH_S4, 1)
        self.refine_s4 = Residual(WIDTH_S4)
        self.logit_s4 = nn.Conv2d(WIDTH_S4, 1, 1)

    def forward(
        self, skips: Tensors, scores_s16: Tensor, scores_s8: Tensor, history: Tensor
    ) -> Tensors:
        """Return logits at strides 4 and 16, and verdicts. `history` is [B, masks, H/4, W/4]."""
        skip_s4, skip_s8, skip_s16 = skips
        position = F.relu(self.embed_s8(history))
        x = self.near(F.relu(self.scores_s16(scores_s16) + self.embed_s16(position) + skip_s16))
        # The strongest evidence anywhere tells a weak match whether it is the best or a rival.
        x = self.far(x + self.whole_frame(F.adaptive_max_pool2d(x, 1)))
        coarse, verdicts = self.logit_s16(x), self.verdicts(x).tanh()
        x = doubled(self.to_s8(x)) + self.scores_s8(scores_s8) + position + skip_s8
        x = doubled(self.to_s4(self.refine_s8(F.relu(x)))) + skip_s4
        detail = self.logit_s4(self.refine_s4(F.relu(x)))
        return detail + quadrupled(coarse), coarse, verdicts

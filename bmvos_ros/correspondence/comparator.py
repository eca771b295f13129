"""Stage 3: a two-channel network that says whether two places correspond."""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from bmvos_ros.correspondence.features import COLUMN_WIDTH, UCN_WIDTH, patches

_WIDTH, _CHANNELS = 48, 12
_SPACING = 0.06  # Between a patch's cells, over the grid's side.
GAIN = 16.0  # Logits per unit of likeness.


class Comparator(nn.Module):
    """It corrects the descriptors' own likeness, which it could not relearn from so few photos."""

    def __init__(self) -> None:
        super().__init__()
        self.narrow = nn.Linear(COLUMN_WIDTH + UCN_WIDTH, _WIDTH, bias=False)
        self.compare = nn.Linear(2, _CHANNELS)  # A 1x1 convolution over the two channels.
        self.decide = nn.Sequential(nn.Linear(9 * _CHANNELS, 32), nn.ReLU(), nn.Linear(32, 1))
        with torch.no_grad():
            self.compare.weight[:, 1] = -self.compare.weight[:, 0]  # It starts from differences.

    def patches(self, grid: Tensor, cells: Tensor) -> Tensor:
        """Descriptors [H, W, C] around `cells` [..., 2] -> [..., 9, 48]."""
        narrow = F.normalize(self.narrow(grid), dim=2) * _WIDTH**0.5
        return patches(narrow, cells, _SPACING * (grid.shape[0] * grid.shape[1]) ** 0.5)

    def forward(self, source: Tensor, candidates: Tensor, likeness: Tensor) -> Tensor:
        """Patches [N, 9, 48] and [N, K, 9, 48], and their likeness [N, K] -> logits [N, K]."""
        image = torch.stack([source[:, None].expand_as(candidates), candidates], 4)
        compared = self.compare(image).relu().mean(3)
        # Only differences within a short list matter, and they are small.
        compared, likeness = compared - compared.mean(1, True), likeness - likeness.mean(1, True)
        return GAIN * (likeness + self.decide(compared.flatten(2))[..., 0] / 4)

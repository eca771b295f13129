"""Everything that the matcher learns, and the public encoder under it."""

from functools import cache
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from bmvos_ros.correspondence.comparator import Comparator
from bmvos_ros.correspondence.features import LAYER_SHARES, Hypercolumns, UniversalFeatures
from bmvos_ros.correspondence.search import EVIDENCE
from bmvos_ros.network.catalogue import CORRESPONDENCE, describe_weights
from bmvos_ros.network.encoders import DinoEncoder
from bmvos_ros.network.public_models import fetching, quickest_dtype
from bmvos_ros.network.weight_files import check_state, read_state


class CorrespondenceNetwork(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.hypercolumns = Hypercolumns()
        self.universal = UniversalFeatures()
        self.comparator = Comparator()
        self.confidence = nn.Linear(EVIDENCE, 1)


def load_correspondence(path: str | Path | None, device: str) -> CorrespondenceNetwork:
    weights, network = describe_weights(CORRESPONDENCE, path), CorrespondenceNetwork()
    tensors, _ = read_state(weights)
    check_state(tensors, network.state_dict(), weights)
    network.load_state_dict(tensors)
    return network.to(device).eval().requires_grad_(False)


@cache
def load_encoder(device: str) -> DinoEncoder:
    with fetching(CORRESPONDENCE):
        encoder = DinoEncoder(True, tuple(LAYER_SHARES))
    return encoder.to(device, quickest_dtype(device)).eval().requires_grad_(False)


def encode(pixels: np.ndarray, device: str) -> Tensor:
    """RGB [16 H, 16 W, 3] -> the encoder's layers, [H, W, C]."""
    image = torch.from_numpy(pixels).to(device)[None].movedim(3, 1) / 255
    (layers,) = load_encoder(device)(image.to(quickest_dtype(device)))
    return layers[0].permute(1, 2, 0).contiguous()

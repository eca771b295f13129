"""Keys for the small encoder to imitate: DINOv2-small and DenseNet-121, joined.

Each photo is encoded once. Clips then warp its keys along with its pixels, so the teacher costs
nothing per step and the student learns keys that survive the warps.
"""

from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F
from tqdm import tqdm
from transformers import AutoModel

from bmvos_ros.network.encoders import DenseNetEncoder
from bmvos_ros.network.fast import KEY_WIDTH
from bmvos_ros.training.photos import Photo

_DINO_WIDTH, _DINO_WEIGHT = 384, 1.8
_CELLS_SAMPLED = 64  # Per photo, for the principal components.


def attach_teacher_keys(photos: list[Photo], cache: Path, device: torch.device) -> None:
    if not cache.exists():
        partial = cache.with_suffix(".partial.npz")
        np.savez(partial, *_project(_encode(photos, device)))
        partial.replace(cache)
    with np.load(cache) as stored:
        for photo, name in zip(photos, stored.files, strict=True):
            photo.keys = stored[name].astype(np.float32)


@torch.no_grad()
def _encode(photos: list[Photo], device: torch.device) -> list[Tensor]:
    dino = AutoModel.from_pretrained("facebook/dinov2-small").to(device, torch.bfloat16).eval()
    densenet = DenseNetEncoder(pretrained=True).to(device).eval()
    features = []
    for photo in tqdm(photos, desc="teacher", unit="photo", disable=None):
        image = torch.from_numpy(photo.image).to(device)[None].permute(0, 3, 1, 2) / 255
        rows, columns = image.shape[2] // 16, image.shape[3] // 16
        patches = F.interpolate(densenet.normalise(image), (rows * 14, columns * 14), mode="area")
        tokens = dino(patches.bfloat16()).last_hidden_state[0, 1:].unflatten(0, (rows, columns))
        with torch.autocast(device.type, torch.bfloat16):
            dense = densenet(image)[2][0].permute(1, 2, 0)
        features.append(torch.cat([tokens, dense], 2).cpu())
    return features


def _project(features: list[Tensor]) -> list[np.ndarray]:
    """Standardise, then keep the principal components, half whitened."""
    cells = (grid.flatten(0, 1) for grid in features)
    sample = torch.cat([c[torch.randperm(len(c))[:_CELLS_SAMPLED]] for c in cells]).float()
    mean, scale = sample.mean(0), 1 / (sample.std(0) + 1e-4)
    scale[:_DINO_WIDTH] *= _DINO_WEIGHT
    variances, axes = torch.linalg.eigh(torch.cov(((sample - mean) * scale).T))
    basis = scale[:, None] * axes[:, -KEY_WIDTH:] / variances[-KEY_WIDTH:] ** 0.25
    return [F.normalize((grid.float() - mean) @ basis, dim=2).half().numpy() for grid in features]

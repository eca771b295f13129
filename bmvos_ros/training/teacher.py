"""Another model's keys, for `fast` to imitate and for finding look-alikes.

Each photo is encoded once. Clips then warp its keys along with its pixels, so the teacher costs
nothing per step and the student learns keys that survive the warps.
"""

from pathlib import Path

import numpy as np
import torch
from torch.nn import functional as F
from tqdm import tqdm

from bmvos_ros.errors import InputError
from bmvos_ros.files import replacing
from bmvos_ros.limits import CELL
from bmvos_ros.network.catalogue import Weights
from bmvos_ros.network.narrow import Features, NarrowNetwork
from bmvos_ros.network.weight_files import load_network
from bmvos_ros.training.photos import Photo

_WIDEST_KEY = 128  # The most channels that OpenCV warps.


@torch.no_grad()
def write_teacher_keys(
    teacher: Weights, photos: list[Photo], cache: Path, device: torch.device
) -> None:
    network = load_network(teacher).to(device, memory_format=torch.channels_last)  # type: ignore[call-overload]
    if not isinstance(network, NarrowNetwork):
        raise InputError(f"the teacher must be fast or accurate, not {teacher.architecture}")
    grids = []
    for photo in tqdm(photos, desc="teacher", unit="photo", disable=None):
        image = torch.from_numpy(photo.image).to(device)[None].movedim(3, 1) / 255
        with torch.autocast(device.type, torch.bfloat16):
            keys = Features(*network.encode(image)).key[0]
        grids.append(keys.unflatten(0, (image.shape[2] // CELL, -1)).half().cpu())
    sample = torch.cat([grid.flatten(0, 1)[::11] for grid in grids]).float()
    axes = torch.linalg.eigh(sample.T @ sample).eigenvectors[:, -_WIDEST_KEY:]
    with replacing(cache) as partial:
        np.savez(partial, *(F.normalize(g.float() @ axes, dim=2).half().numpy() for g in grids))


def attach_teacher_keys(photos: list[Photo], cache: Path) -> None:
    with np.load(cache) as stored:
        if len(stored.files) != len(photos):
            raise InputError(f"the photos have changed since {cache} was written")
        for photo, name in zip(photos, stored.files, strict=True):
            photo.keys = stored[name].astype(np.float32)

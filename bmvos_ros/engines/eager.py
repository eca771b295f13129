"""Plain torch: the reference that the other engines are tested against."""

import numpy as np
import torch
from torch import Tensor

from bmvos_ros.engines.base import Arrays, Engine
from bmvos_ros.engines.stages import Stages
from bmvos_ros.network.base import Network


class EagerEngine(Engine):
    name = "torch"
    _library = torch

    def __init__(self, network: Network, device: str, half: bool = False) -> None:
        super().__init__()
        self._device, self._half = torch.device(device), half
        self._stages = Stages(network).to(self._device, memory_format=torch.channels_last)  # type: ignore[call-overload]
        if half:
            for layer in network.modules():
                if isinstance(layer, torch.nn.Conv2d | torch.nn.ConvTranspose2d):
                    layer.half()

    def prepare(self, height: int, width: int) -> None:
        """There is nothing to compile."""

    def _run(self, stage: str, *arguments: Arrays) -> Arrays:
        # A CUDA graph must not refer to autocast's cache, which is freed on exit.
        autocast = torch.autocast(self._device.type, torch.half, self._half, cache_enabled=False)
        with torch.no_grad(), autocast:
            results: Arrays = getattr(self._stages, stage)(*arguments)
        return results

    def _upload(self, array: np.ndarray) -> Tensor:
        return torch.from_numpy(array).to(self._device)

    def _download(self, array: Tensor) -> np.ndarray:
        return array.cpu().numpy()

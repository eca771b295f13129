"""Which parameters train, and how fast."""

import math

import torch
from timm.optim import Muon
from torch import nn
from torch.optim.lr_scheduler import LambdaLR

from bmvos_ros.network.base import Network
from bmvos_ros.network.fast import FastNetwork
from bmvos_ros.training.config import TrainingConfig


def build_optimiser(
    network: Network, config: TrainingConfig
) -> tuple[torch.optim.Optimizer, LambdaLR]:
    if network.public_part:
        getattr(network, network.public_part).requires_grad_(False)
    if isinstance(network, FastNetwork):
        _freeze_mobile_encoder(network, wholly=not config.encoder_learning_rate)
    trained = {name: p for name, p in network.named_parameters() if p.requires_grad}
    encoder = [trained.pop(name) for name in list(trained) if name.startswith("encoder.")]
    groups = [
        {"params": encoder, "lr": config.encoder_learning_rate, "use_fallback": True},
        {"params": list(trained.values()), "lr": config.head_learning_rate},
    ]
    optimiser: torch.optim.Optimizer
    if config.optimiser == "adam":
        optimiser = torch.optim.Adam(groups)
        return optimiser, LambdaLR(optimiser, lambda _: 1.0)
    groups[1]["weight_decay"] = 0.02
    optimiser = Muon(groups, nesterov=True, betas=(0.9, 0.99))
    return optimiser, LambdaLR(optimiser, lambda step: _rate(step, config.steps))


def _freeze_mobile_encoder(network: FastNetwork, wholly: bool) -> None:
    # The first stages and the depthwise kernels are three quarters of the backward pass on a CPU.
    encoder = network.encoder
    depthwise = [m for m in encoder.modules() if isinstance(m, nn.Conv2d) and m.groups > 1]
    for frozen in [encoder] if wholly else [encoder.to_s4, encoder.to_s8, *depthwise]:
        frozen.requires_grad_(False)
    for layer in depthwise:
        if not wholly and layer.stride != (1, 1) and layer not in set(encoder.to_s4.modules()):
            _run_in_fp32(layer)


def _run_in_fp32(layer: nn.Module) -> None:
    """On a CPU, a strided depthwise backward pass is forty times slower in bf16."""
    forward = torch.autocast("cpu", enabled=False)(layer.forward)
    layer.forward = lambda x: forward(x.float()).to(x.dtype)


def _rate(step: int, steps: int) -> float:
    warm_up = min(100, steps / 15)
    return min(1.0, (step + 1) / warm_up) * (1 + math.cos(math.pi * step / steps)) / 2

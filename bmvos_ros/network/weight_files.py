"""Reading and writing weights: our fp16 safetensors, and the authors' `.pth`."""

import dataclasses
import json
import warnings
from pathlib import Path
from typing import Any

import safetensors.torch
import torch
from torch import Tensor

from bmvos_ros.errors import InputError
from bmvos_ros.network.base import Network
from bmvos_ros.network.catalogue import FORMAT_VERSION, Weights
from bmvos_ros.network.fast import FastNetwork
from bmvos_ros.network.paper import PaperNetwork
from bmvos_ros.network.settings import FastSettings, Settings


def save_network(network: Network, path: Path) -> None:
    tensors = {name: _stored(name, tensor) for name, tensor in network.state_dict().items()}
    metadata = {
        "format_version": str(FORMAT_VERSION),
        "architecture": network.architecture,
        "settings": json.dumps(dataclasses.asdict(network.settings)),
    }
    partial = path.with_name(path.name + ".partial")
    partial.write_bytes(safetensors.torch.save(tensors, metadata))
    partial.replace(path)


def load_network(weights: Weights) -> Network:
    try:
        tensors, settings = _read(weights)
        network = (
            FastNetwork(FastSettings(**settings))
            if weights.architecture == "fast"
            else PaperNetwork(Settings(**settings))
        )
        network.load_state_dict(tensors)
    except InputError:
        raise
    except Exception as error:  # Unpickling a foreign file can raise anything.
        raise InputError(
            f"{weights.path} does not hold weights of the {weights.architecture} model"
        ) from error
    if not all(tensor.isfinite().all() for tensor in tensors.values()):
        raise InputError(f"{weights.path} holds weights that are not finite")
    return network.eval().requires_grad_(False)


def _stored(name: str, tensor: Tensor) -> Tensor:
    # Variances can overflow fp16.
    halve = tensor.is_floating_point() and not name.endswith("running_var")
    return (tensor.half() if halve else tensor).cpu().contiguous()


def _read(weights: Weights) -> tuple[dict[str, Tensor], dict[str, Any]]:
    if not weights.is_torch_checkpoint:
        return safetensors.torch.load_file(weights.path), weights.settings
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # A foreign file gets our one line instead.
        checkpoint = torch.load(weights.path, map_location="cpu", weights_only=True)
    tensors = {name.removeprefix("vos."): tensor for name, tensor in checkpoint.items()}
    history = (tensors["mask_embedder.conv1.conv.weight"].shape[1] - 3) // 2
    return tensors, {"history": history, **weights.settings}

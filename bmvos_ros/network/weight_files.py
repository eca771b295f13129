"""Reading and writing weights: our fp16 safetensors, and the authors' `.pth`."""

import dataclasses
import json
import tarfile
import warnings
import zipfile
from pathlib import Path
from typing import Any

import safetensors.torch
import torch
from torch import Tensor

from bmvos_ros.errors import InputError
from bmvos_ros.files import replacing
from bmvos_ros.network.accurate import AccurateNetwork
from bmvos_ros.network.base import Network
from bmvos_ros.network.catalogue import FORMAT_VERSION, SETTINGS, Weights
from bmvos_ros.network.fast import FastNetwork
from bmvos_ros.network.migration import presence_from_thresholds
from bmvos_ros.network.paper import PaperNetwork
from bmvos_ros.network.public_models import fetching

NETWORKS: dict[str, Any] = {
    kind.architecture: kind for kind in (FastNetwork, AccurateNetwork, PaperNetwork)
}


def save_network(network: Network, path: Path) -> None:
    save_state(
        network.own_state(), network.architecture, dataclasses.asdict(network.settings), path
    )


def save_state(
    state: dict[str, Tensor], architecture: str, settings: dict[str, Any], path: Path
) -> None:
    tensors = {name: _stored(name, tensor) for name, tensor in state.items()}
    metadata = {
        "format_version": str(FORMAT_VERSION),
        "architecture": architecture,
        "settings": json.dumps(settings),
    }
    with replacing(path) as partial:
        partial.write_bytes(safetensors.torch.save(tensors, metadata))


def load_network(weights: Weights) -> Network:
    """Downloads the model's public encoder, unless the file holds it or it is cached."""
    tensors, settings = read_state(weights)
    public = NETWORKS[weights.architecture].public_part
    fetched = bool(public) and not any(name.startswith(f"{public}.") for name in tensors)
    network = new_network(weights.architecture, settings, pretrained=fetched)
    wanted = network.own_state() if fetched else network.state_dict()
    check_state(tensors, wanted, weights)
    network.load_state_dict(tensors, strict=False)
    return network.eval().requires_grad_(False)


def read_state(weights: Weights) -> tuple[dict[str, Tensor], dict[str, Any]]:
    """The file's tensors, and its settings."""
    try:
        return _read(weights)
    except Exception as error:  # Unpickling a foreign file can raise anything.
        raise _foreign(weights) from error


def check_state(tensors: dict[str, Tensor], wanted: dict[str, Tensor], weights: Weights) -> None:
    if _shapes(tensors) != _shapes(wanted):
        raise _foreign(weights)
    if not all(tensor.isfinite().all() for tensor in tensors.values()):
        raise InputError(f"{weights.path} holds weights that are not finite")


def new_network(architecture: str, settings: dict[str, Any], pretrained: bool) -> Network:
    chosen = SETTINGS[architecture](**settings)
    with fetching(architecture):
        network: Network = NETWORKS[architecture](chosen, pretrained)
    return network


def _foreign(weights: Weights) -> InputError:
    return InputError(f"{weights.path} does not hold weights of the {weights.architecture} model")


def _shapes(tensors: dict[str, Tensor]) -> dict[str, object]:
    # Old checkpoints have no batch counts.
    names = (name for name in tensors if not name.endswith("num_batches_tracked"))
    return {name: getattr(tensors[name], "shape", None) for name in names}


def _stored(name: str, tensor: Tensor) -> Tensor:
    # Variances can overflow fp16.
    halve = tensor.is_floating_point() and not name.endswith("running_var")
    return (tensor.half() if halve else tensor).cpu().contiguous()


def _is_program(path: Path) -> bool:
    """Before 2.6, torch lets tar files and TorchScript run code in spite of `weights_only`."""
    with path.open("rb") as file:
        if file.read(4) != b"PK\x03\x04":  # torch goes by the start; a file can end as a ZIP too.
            return tarfile.is_tarfile(path)
    with zipfile.ZipFile(path) as archive:
        return any(name.endswith("constants.pkl") for name in archive.namelist())


def _read(weights: Weights) -> tuple[dict[str, Tensor], dict[str, Any]]:
    if not weights.is_torch_checkpoint:
        tensors = safetensors.torch.load_file(weights.path)
        with safetensors.safe_open(weights.path, "pt") as file:
            stored = json.loads(file.metadata()["settings"])
        if "least_likeness" in stored:
            tensors |= presence_from_thresholds(
                stored["least_likeness"], stored["least_continuity"]
            )
        return tensors, weights.settings
    if _is_program(weights.path):
        raise _foreign(weights)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # A foreign file gets our one line instead.
        checkpoint = torch.load(weights.path, map_location="cpu", weights_only=True)
    tensors = {name.removeprefix("vos."): tensor for name, tensor in checkpoint.items()}
    history = (tensors["mask_embedder.conv1.conv.weight"].shape[1] - 3) // 2
    return tensors, {"history": history, **weights.settings}

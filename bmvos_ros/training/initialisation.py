"""Where training starts: earlier weights, or layers fitted to the encoder's statistics."""

from collections.abc import Iterable, Sequence

import torch
from torch import Tensor, nn

from bmvos_ros.errors import InputError
from bmvos_ros.network.accurate import AccurateNetwork
from bmvos_ros.network.base import Network
from bmvos_ros.network.catalogue import Weights
from bmvos_ros.network.fast import FastNetwork
from bmvos_ros.network.paper import PaperNetwork
from bmvos_ros.network.weight_files import load_network

_DOUBLING, _QUADRUPLING = [0.25, 0.75, 0.75, 0.25], [1 / 3, 2 / 3, 1, 1, 2 / 3, 1 / 3]


@torch.no_grad()
def initialise(
    network: Network, earlier: Weights | None, new_parts: Sequence[str], images: Iterable[Tensor]
) -> None:
    """Take what `earlier` has, other than `new_parts`; `images` calibrate whatever is left."""
    taken = {}
    if earlier:
        if (earlier.architecture == "paper") != (network.architecture == "paper"):
            raise InputError(f"{network.architecture} cannot start from {earlier.architecture}")
        ours = network.state_dict()
        for name, tensor in load_network(earlier).state_dict().items():
            if name in ours and name.partition(".")[0] not in new_parts:
                if tensor.shape != ours[name].shape:
                    raise InputError(f"{earlier.path} was trained with another history")
                taken[name] = tensor
    images, parts = list(images), {name.partition(".")[0] for name in taken}
    if isinstance(network, FastNetwork) and "standardise" not in parts:
        network.standardise.train()
        for image in images:
            network.encode(image)
        network.eval()
    if isinstance(network, AccurateNetwork) and "dino_key" not in parts:
        _start_dino_layers(network, images)
    if isinstance(network, PaperNetwork) and not taken:
        _start_paper(network, images)
    network.load_state_dict(taken, strict=False)


@torch.no_grad()
def average_with(network: Network, relative: Weights, share: float) -> None:
    """Move `share` of the way to `relative`. The presence layers stay: format 1 had none."""
    ours = network.own_state()
    for name, tensor in load_network(relative).own_state().items():
        if name not in ours or tensor.shape != ours[name].shape:
            raise InputError(f"{relative.path} is too unlike start_from to average with it")
        if tensor.is_floating_point() and not name.startswith(("presence.", "head.verdicts.")):
            ours[name].lerp_(tensor.to(ours[name]), share)


def _start_dino_layers(network: AccurateNetwork, images: list[Tensor]) -> None:
    (cells,) = _public_cells(network, images)
    network.dino_standardise.train()(cells[..., None, None])
    network.eval()
    _principal_components(network.dino_key, (cells - cells.mean(0)) / cells.std(0))
    for parameter in *network.dino_hidden.parameters(), *network.dino_local.parameters():
        parameter.zero_()


def _start_paper(network: PaperNetwork, images: list[Tensor]) -> None:
    """Start as a tracker that upsamples the matching scores, with small random layers beside."""
    s4, s8, s16 = _public_cells(network, images)
    decoder = network.decoder
    for layer in *decoder.modules(), *network.mask_embedder.modules():
        if isinstance(layer, nn.Conv2d) and layer.bias is not None:
            nn.init.kaiming_normal_(layer.weight, a=1)
            layer.bias.zero_()
    _convolution(network.mask_embedder.conv1).weight[:, -3:] = 0  # Crops teach nothing of place.
    _principal_components(_convolution(network.matcher), s16)
    for part, cells in (decoder.conv1, s16), (decoder.conv2, s8), (decoder.conv3, s4):
        _standardise_input(_convolution(part), cells)
    for blend, deconv, taps, gains in (
        (decoder.blend1, decoder.deconv1, _DOUBLING, [-10, 10, -4, 4]),
        (decoder.blend2, decoder.deconv2, _DOUBLING, [-1, 1]),
        (decoder.blend3, decoder.deconv3, _QUADRUPLING, [-1, 1]),
    ):
        weight, upsample = blend.conv.weight, _convolution(deconv)
        scores, contrast = slice(256, 256 + len(gains)), weight.new_tensor(gains)[:, None, None]
        mix = torch.randn_like(weight[:, scores][:, ::2]).repeat_interleave(2, 1)
        weight[:, scores] = contrast * (0.12 * mix + 0.25 * mix[..., 1:2, 1:2].roll(1, 0) / 9)
        weight[:2] = 0
        weight[0, scores, 1, 1], weight[1, scores, 1, 1] = contrast.ravel(), -contrast.ravel()
        share = 0.01 * torch.randn_like(upsample.weight[:, :, 0, 0])
        share[:2] = 1 - torch.eye(2)
        upsample.weight[:] = share[..., None, None] * torch.outer(*[share.new_tensor(taps)] * 2)


def _public_cells(network: Network, images: list[Tensor]) -> list[Tensor]:
    """Each level of the public encoder, as [cells, channels]."""

    def cells(image: Tensor) -> list[Tensor]:
        with torch.autocast(image.device.type, torch.bfloat16):
            levels = [x.movedim(1, 3).flatten(0, 2) for x in network.public_features(image)]
        return [x[torch.randperm(len(x))[:4000]].float() for x in levels]

    return [torch.cat(level) for level in zip(*map(cells, images), strict=True)]


def _principal_components(layer: nn.Conv2d, cells: Tensor) -> None:
    """Half whitened, and large enough that the optimiser's steps change them slowly."""
    variances, axes = torch.linalg.eigh(torch.corrcoef(cells.T).nan_to_num())
    width = layer.out_channels
    basis = (axes[:, -width:] / variances[-width:].clamp(min=1e-3) ** 0.25).T
    layer.weight[:] = (0.1 * basis / basis.std())[..., None, None]
    _standardise_input(layer, cells)


def _standardise_input(layer: nn.Conv2d, cells: Tensor) -> None:
    assert layer.bias is not None
    layer.weight /= (cells.std(0) + 0.01)[:, None, None]
    layer.bias[:] = -layer.weight.flatten(1) @ cells.mean(0)


def _convolution(part: nn.Module) -> nn.Conv2d:
    """The layer inside the checkpoint's name levels."""
    *_, layer = part.modules()
    return layer  # type: ignore[return-value]

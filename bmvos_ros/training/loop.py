"""The training loop of `fast`."""

import json
import math
from collections import defaultdict
from pathlib import Path

import cv2
import numpy as np
import torch
from timm.optim import Muon
from torch import nn
from torch.utils.data import DataLoader, Dataset, default_collate
from tqdm import tqdm

from bmvos_ros.errors import InputError
from bmvos_ros.network.fast import FastNetwork
from bmvos_ros.network.settings import FastSettings
from bmvos_ros.network.weight_files import save_network
from bmvos_ros.training.clips import Clip, ClipMaker
from bmvos_ros.training.config import TrainingConfig
from bmvos_ros.training.loss import clip_losses
from bmvos_ros.training.photos import read_backgrounds, read_stills
from bmvos_ros.training.teacher import attach_teacher_keys

_SAVE_EVERY = 250
_WARM_UP_STEPS = 100
_CALIBRATION_BATCHES = 12


class Batches(Dataset[Clip]):
    """Each step's batch depends on the seed and the step alone, so a resumed run carries on."""

    def __init__(self, maker: ClipMaker, config: TrainingConfig) -> None:
        self._maker, self._config = maker, config

    def __getitem__(self, step: int) -> Clip:
        config = self._config
        rng = np.random.default_rng([config.seed, step])
        side, clips = config.batches[step % len(config.batches)]
        batch: Clip = default_collate(
            [self._maker.make(rng, side, config.frames) for _ in range(clips)]
        )
        return batch


def train(config: TrainingConfig, data: Path, out: Path, device_name: str) -> Path:
    """Train, or resume the run in `out`. Return the weights file."""
    device = torch.device(device_name)
    torch.set_flush_denormal(True)  # Denormals slow a mobile encoder tenfold.
    torch.manual_seed(config.seed)
    cv2.setNumThreads(0)  # OpenCV's threads do not survive the loader's fork.
    settings = FastSettings(config.top_k, config.history)
    photos = [photo for folder in config.stills for photo in read_stills(data / folder)]
    photos += [photo for folder in config.backgrounds for photo in read_backgrounds(data / folder)]
    _claim(out, config)
    if config.distillation_weight:
        attach_teacher_keys(photos, out / "teacher.npz", device)
    batches = Batches(ClipMaker(photos), config)

    checkpoint, weights = out / "checkpoint.pt", out / "fast.safetensors"
    network = FastNetwork(settings, pretrained_encoder=not checkpoint.exists()).eval()
    network.to(device, memory_format=torch.channels_last)  # type: ignore[call-overload]
    optimiser = _optimiser(network, config)
    schedule = torch.optim.lr_scheduler.LambdaLR(optimiser, lambda s: _rate(s, config.steps))
    parts = {"network": network, "optimiser": optimiser, "schedule": schedule}
    if checkpoint.exists():
        for name, state in torch.load(checkpoint, device, weights_only=True).items():
            parts[name].load_state_dict(state)  # type: ignore[attr-defined]
    else:
        _calibrate(network, batches, device)

    done = schedule.last_epoch
    workers = max(1, torch.get_num_threads() // 2)
    loader = DataLoader(batches, None, sampler=range(done, config.steps), num_workers=workers)
    progress = tqdm(loader, "training", config.steps, initial=done, unit="step", disable=None)
    recent = defaultdict(list)
    for step, batch in enumerate(progress, done + 1):
        with torch.autocast(device.type, torch.bfloat16):
            losses = clip_losses(network, batch, device)
        (losses["mask"] + config.distillation_weight * losses.get("keys", 0)).backward()
        nn.utils.clip_grad_norm_(network.parameters(), 2.0, error_if_nonfinite=True)
        optimiser.step()
        optimiser.zero_grad()
        schedule.step()
        for name, loss in losses.items():
            recent[name].append(loss.item())
        if step % _SAVE_EVERY == 0 or step == config.steps:
            means = {name: round(float(np.mean(values)), 4) for name, values in recent.items()}
            recent.clear()
            progress.set_postfix(means)
            with (out / "losses.jsonl").open("a") as log:
                print(json.dumps({"step": step, **means}), file=log)
            save_network(network, weights)
            states = {name: part.state_dict() for name, part in parts.items()}  # type: ignore[attr-defined]
            torch.save(states, out / "checkpoint.partial")
            (out / "checkpoint.partial").replace(checkpoint)
    return weights


def _claim(out: Path, config: TrainingConfig) -> None:
    """Accept an empty folder, or one that holds a run of this same config."""
    record, text = out / "config.json", json.dumps(config.model_dump())
    out.mkdir(parents=True, exist_ok=True)
    if any(out.iterdir()) and not (record.exists() and record.read_text() == text):
        raise InputError(f"{out} holds something other than a run of this config")
    record.write_text(text)


def _optimiser(network: FastNetwork, config: TrainingConfig) -> torch.optim.Optimizer:
    # The first stages and the depthwise kernels are three quarters of the backward pass on a CPU.
    encoder = network.encoder
    depthwise = [m for m in encoder.modules() if isinstance(m, nn.Conv2d) and m.groups > 1]
    for frozen in encoder.to_s4, encoder.to_s8, *depthwise:
        frozen.requires_grad_(False)
    for layer in depthwise:
        if layer.stride != (1, 1) and layer not in set(encoder.to_s4.modules()):
            _run_in_fp32(layer)
    tuned = [p for p in encoder.parameters() if p.requires_grad]
    new = [p for name, p in network.named_parameters() if not name.startswith("encoder.")]
    groups = [
        {"params": tuned, "lr": config.encoder_learning_rate, "use_fallback": True},
        {"params": new, "lr": config.head_learning_rate, "weight_decay": 0.02},
    ]
    return Muon(groups, nesterov=True, betas=(0.9, 0.99))


def _run_in_fp32(layer: nn.Module) -> None:
    """On a CPU, a strided depthwise backward pass is forty times slower in bf16."""
    forward = torch.autocast("cpu", enabled=False)(layer.forward)
    layer.forward = lambda x: forward(x.float()).to(x.dtype)


def _rate(step: int, steps: int) -> float:
    return min(1.0, (step + 1) / _WARM_UP_STEPS) * (1 + math.cos(math.pi * step / steps)) / 2


@torch.no_grad()
def _calibrate(network: FastNetwork, batches: Batches, device: torch.device) -> None:
    """Measure the encoder's output statistics once; every batch norm is frozen afterwards."""
    network.standardise.train()
    for step in range(_CALIBRATION_BATCHES):
        frames = torch.as_tensor(batches[step].frames).to(device)
        network.encode(frames.flatten(0, 1).movedim(3, 1) / 255)
    network.eval()

"""The training loop, alone or as one of the processes that `torchrun` starts."""

import contextlib
import os
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from statistics import fmean

import cv2
import torch
from torch import distributed, nn
from tqdm import tqdm

from bmvos_ros.network.catalogue import MODELS, Weights, find_weights
from bmvos_ros.network.weight_files import new_network, save_network
from bmvos_ros.training.batches import Batches
from bmvos_ros.training.clips import ClipMaker
from bmvos_ros.training.config import TrainingConfig
from bmvos_ros.training.initialisation import average_with, initialise
from bmvos_ros.training.loss import ClipLoss, images_of
from bmvos_ros.training.optimiser import build_optimiser
from bmvos_ros.training.photos import read_backgrounds, read_stills
from bmvos_ros.training.run_folder import RunFolder
from bmvos_ros.training.teacher import attach_teacher_keys, write_teacher_keys
from bmvos_ros.training.videos import find_training_videos

_SAVE_EVERY = 250
_CALIBRATION_BATCHES = 12


def train(config: TrainingConfig, data: Path, out: Path, device_name: str) -> Path:
    """Train, or resume the run in `out`. Return the weights file."""
    torch.set_flush_denormal(True)  # Denormals slow a mobile encoder tenfold.
    cv2.setNumThreads(0)  # OpenCV's threads do not survive the loader's fork.
    run = RunFolder(out, config)
    with _process_group(device_name) as (rank, device):
        torch.manual_seed(config.seed + rank)
        earlier, relative = (
            _named_weights(name, data) for name in (config.start_from, config.average_with)
        )
        batches = Batches(_clip_maker(config, data, run, rank, device), config, rank, device)
        _optimise(config, batches, earlier, relative, run, rank, device)
    return run.weights


def _optimise(
    config: TrainingConfig,
    batches: Batches,
    earlier: Weights | None,
    relative: Weights | None,
    run: RunFolder,
    rank: int,
    device: torch.device,
) -> None:
    inherited = earlier.settings if earlier and earlier.architecture == config.model else {}
    settings = inherited | config.network_settings
    network = new_network(config.model, settings, pretrained=config.model != "fast" or not earlier)
    network.eval().to(device, memory_format=torch.channels_last)  # type: ignore[call-overload]
    optimiser, schedule = build_optimiser(network, config)
    log = []
    if run.checkpoint.exists():
        states = run.load(device)
        network.load_state_dict(states["network"], strict=False)
        optimiser.load_state_dict(states["optimiser"])
        schedule.load_state_dict(states["schedule"])
        log = states["log"]
    else:
        images = (images_of(batches.make(n)).to(device) for n in range(_CALIBRATION_BATCHES))
        initialise(network, earlier, config.new_parts, images)
        if relative:
            average_with(network, relative, config.average_shares[0])

    scorer: nn.Module = ClipLoss(network, config)
    if distributed.is_initialized():
        scorer = nn.parallel.DistributedDataParallel(scorer, broadcast_buffers=False)
    mixed = torch.autocast(device.type, torch.bfloat16, config.precision == "bf16")
    done, recent = schedule.last_epoch, defaultdict(list)
    stream = batches.stream(done, mixed(network.public_features))
    progress = tqdm(stream, "training", config.steps, initial=done, disable=bool(rank) or None)
    for step, (batch, public) in enumerate(progress, done + 1):
        with mixed:
            losses = scorer(batch, public)
        torch.stack(list(losses.values())).sum().backward()
        nn.utils.clip_grad_norm_(network.parameters(), 2.0, error_if_nonfinite=True)
        optimiser.step()
        optimiser.zero_grad()
        schedule.step()
        for name, loss in losses.items():
            recent[name].append(loss.item())
        if rank == 0 and (step % _SAVE_EVERY == 0 or step == config.steps):
            means = {name: round(fmean(recent.pop(name)), 4) for name in losses}
            progress.set_postfix(means)
            log.append({"step": step, **means})
            states = {"optimiser": optimiser.state_dict(), "schedule": schedule.state_dict()}
            run.save(states | {"network": network.own_state()}, log)
            save_network(network, run.weights)
    if relative:
        average_with(network, relative, config.average_shares[1])
    if rank == 0:
        save_network(network, run.weights)  # A finished run is saved with today's `settings`.


def _clip_maker(
    config: TrainingConfig, data: Path, run: RunFolder, rank: int, device: torch.device
) -> ClipMaker:
    photos = [photo for folder in config.stills for photo in read_stills(data / folder)]
    photos += [photo for folder in config.backgrounds for photo in read_backgrounds(data / folder)]
    videos = [video for root in config.videos for video in find_training_videos(data / root)]
    default = "accurate" if config.distillation_weight else None
    teacher = _named_weights(config.teacher or default, data) if config.stills else None
    if rank == 0:
        run.claim()
        if teacher and not run.teacher_keys.exists():
            write_teacher_keys(teacher, photos, run.teacher_keys, device)
    if distributed.is_initialized():
        distributed.barrier()
    if teacher:
        attach_teacher_keys(photos, run.teacher_keys)
    return ClipMaker(config, photos, videos)


def _named_weights(name: str | None, data: Path) -> Weights | None:
    """A shipped model's name, or a file."""
    if not name:
        return None
    return find_weights(name, None, {}) if name in MODELS else find_weights(None, data / name, {})


@contextlib.contextmanager
def _process_group(device_name: str) -> Iterator[tuple[int, torch.device]]:
    """Yield this process's rank and device."""
    device = torch.device(device_name)
    if not distributed.is_torchelastic_launched():
        yield 0, device
        return
    if device.type == "cuda":
        device = torch.device("cuda", int(os.environ["LOCAL_RANK"]))
        torch.cuda.set_device(device)
    distributed.init_process_group("nccl" if device.type == "cuda" else "gloo")
    try:
        yield distributed.get_rank(), device
    finally:
        distributed.destroy_process_group()

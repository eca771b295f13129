"""Our trackers and others, behind one function."""

import dataclasses
import runpy
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from bmvos_ros.benchmark.cases import RIVAL, SAM, Case
from bmvos_ros.engines import resolve_device
from bmvos_ros.errors import InputError
from bmvos_ros.media.masks import present_ids
from bmvos_ros.network.catalogue import find_weights
from bmvos_ros.threads import limit_threads
from bmvos_ros.tracking import Tracker

# Given RGB frames and the first one's ids, yields each frame's ids, the first's included.
Follow = Callable[[Iterator[np.ndarray], np.ndarray], Iterator[np.ndarray]]
_SAM_SIDE = 1024


@dataclass(frozen=True)
class Setup:
    """What all cases have in common."""

    device: str
    threads: int
    rival: Path | None
    random_weights: bool
    scratch: Path


def load(case: Case, setup: Setup) -> Follow:
    limit_threads(setup.threads)
    if case.model == RIVAL:
        follow: Follow | None = runpy.run_path(str(setup.rival)).get("follow")
        if follow is None:
            raise InputError(f"{setup.rival} has no function `follow`")
        return follow
    if case.model == SAM:
        from bmvos_ros.training.sam_labeller import SamLabeller

        device = resolve_device(setup.device)
        return SamLabeller(device, _SAM_SIDE, not setup.random_weights, halve=True).follow
    options: dict[str, Any] = {"threads": setup.threads, **case.options}
    if setup.random_weights and case.model != "fast":
        options["weights"] = _with_random_encoder(case.model, setup.scratch)
    return partial(_follow, Tracker(case.model, setup.device, **options), case.one_by_one)


def _follow(
    tracker: Tracker, one_by_one: bool, frames: Iterator[np.ndarray], labels: np.ndarray
) -> Iterator[np.ndarray]:
    tracker.reset()
    first, ids = next(frames), present_ids(labels)
    for object_id in ids[:-1] if one_by_one else ():
        tracker.add(first, labels == object_id)
        tracker.step(first)
    tracker.add(first, labels == ids[-1] if one_by_one else labels, ids=None if one_by_one else ids)
    yield labels
    for frame in frames:
        yield tracker.step(frame).labels


def _with_random_encoder(model: str, folder: Path) -> Path:
    """A file that holds the public encoder too, so that nothing is downloaded."""
    from bmvos_ros.network.weight_files import new_network, read_state, save_state

    if not (path := folder / f"{model}.safetensors").exists():
        tensors, settings = read_state(find_weights(model, None, {}))
        network = new_network(model, settings, pretrained=False)
        state = network.state_dict() | tensors
        save_state(state, model, dataclasses.asdict(network.settings), path)
    return path

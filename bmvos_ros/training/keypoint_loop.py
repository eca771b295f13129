"""Training the keypoint matcher."""

from collections import defaultdict
from pathlib import Path
from statistics import fmean

import numpy as np
import torch
from torch.nn import functional as F
from tqdm import trange

from bmvos_ros.correspondence.features import join
from bmvos_ros.correspondence.network import CorrespondenceNetwork
from bmvos_ros.correspondence.search import Cells, search
from bmvos_ros.network.weight_files import save_state
from bmvos_ros.training.config import CorrespondenceConfig
from bmvos_ros.training.keypoint_loss import pair_losses
from bmvos_ros.training.keypoint_views import Group, View, Views, make_views
from bmvos_ros.training.run_folder import RunFolder

_LOG_EVERY = 250
_CALIBRATION_PAIRS = 200
_RIGHT = 0.08  # Over the cut-out's side, which is about a tenth of the object's.


def train_correspondence(config: CorrespondenceConfig, data: Path, out: Path, device: str) -> Path:
    """Return the weights file. An unfinished run starts again."""
    run = RunFolder(out, config)
    run.claim()
    training, held_out = make_views(config, data, device)
    torch.manual_seed(config.seed)
    random, network = np.random.default_rng(config.seed), CorrespondenceNetwork().to(device)
    cells = torch.cat([first.layers.flatten(0, 1)[::7] for first, _ in training.warped]).float()
    network.hypercolumns.spread, network.hypercolumns.mean = torch.std_mean(cells, 0)
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=0.05)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, config.learning_rate, config.steps)
    log, recent = [], defaultdict(list)
    for step in trange(1, config.steps + 1, desc="training", disable=None):
        for groups in filter(None, training):
            first, second = _pair(groups, random)
            if (first.points + second.points).isfinite().any():
                losses = pair_losses(network, first, second)
                torch.stack(list(losses.values())).sum().backward()
                for name, loss in losses.items():
                    recent[name].append(loss.item())
        optimiser.step()
        optimiser.zero_grad()
        schedule.step()
        if step % _LOG_EVERY == 0 or step == config.steps:
            log.append(
                {"step": step} | {name: round(fmean(recent.pop(name)), 4) for name in [*recent]}
            )
            run.save_losses(log)
    calibrate(network.eval(), held_out, random)
    save_state(network.state_dict(), config.model, {}, run.weights)
    return run.weights


def calibrate(network: CorrespondenceNetwork, views: Views, random: np.random.Generator) -> None:
    """Fit the confidence to whether a point is there and was found, also on other objects."""
    # Marked points are vague, and a hidden one often has a visible twin, so they count for less.
    kinds = filter(None, [views.marked, views.warped, views.warped])
    pairs = [_pair(groups, random) for groups in kinds for _ in range(_CALIBRATION_PAIRS)]
    for first, second in pairs[::4]:
        stranger = _pair(views.warped, random)[0]
        if stranger is not first and stranger is not second:
            pairs.append((first, stranger._replace(points=first.points * torch.nan)))
    evidence, right = [], []
    with torch.no_grad():
        for first, second in pairs:
            if (marked := first.points[:, 0].isfinite()).any():
                source, target = _cells(network, first), _cells(network, second)
                found = search(source, first.points[marked], target, network.comparator, True)
                evidence.append(found.evidence)
                right.append(
                    (found.points - second.points[marked]).norm(dim=1) < _RIGHT * target.side
                )
    optimiser = torch.optim.LBFGS(
        network.confidence.parameters(), max_iter=100, line_search_fn="strong_wolfe"
    )

    def loss() -> torch.Tensor:
        optimiser.zero_grad()
        logits = network.confidence(torch.cat(evidence))[:, 0]
        value = F.binary_cross_entropy_with_logits(logits, torch.cat(right).float())
        value.backward()
        return value

    optimiser.step(loss)


def _pair(groups: list[Group], random: np.random.Generator) -> tuple[View, View]:
    group = groups[random.integers(len(groups))]
    first, second = random.choice(len(group), 2, replace=False)
    return group[first], group[second]


def _cells(network: CorrespondenceNetwork, view: View) -> Cells:
    columns = network.hypercolumns(view.layers)
    return Cells(join(columns, network.universal(columns)), view.searched)

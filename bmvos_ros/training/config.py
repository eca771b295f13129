"""The settings of a training run."""

from dataclasses import dataclass
from pathlib import Path

import yaml

from bmvos_ros.errors import InputError


@dataclass(frozen=True)
class TrainingConfig:
    """`config/train_fast.yaml` explains each field."""

    stills: list[str]
    backgrounds: list[str]
    steps: int
    batches: list[list[int]]
    frames: int
    head_learning_rate: float
    encoder_learning_rate: float
    distillation_weight: float
    top_k: int | None
    history: int
    seed: int

    def __post_init__(self) -> None:
        if self.steps < 1 or self.frames < 3:
            raise ValueError("training needs at least 1 step and 3 frames a clip")
        if not self.batches or any(side < 64 or side % 32 or n < 1 for side, n in self.batches):
            raise ValueError("batches are [side, clips], with sides that are multiples of 32")
        if min(self.head_learning_rate, self.encoder_learning_rate, self.distillation_weight) < 0:
            raise ValueError("rates and weights cannot be negative")


def read_config(path: Path) -> TrainingConfig:
    try:
        return TrainingConfig(**yaml.safe_load(path.read_bytes()))
    except (yaml.YAMLError, TypeError, ValueError) as error:
        raise InputError(f"{path} is not a training config: {error}") from error

"""The settings of a training run."""

from pathlib import Path
from typing import Annotated

import yaml
from pydantic import (
    BaseModel,
    Field,
    NonNegativeFloat,
    NonNegativeInt,
    PositiveInt,
    ValidationError,
)

from bmvos_ros.errors import InputError

Side = Annotated[int, Field(ge=64, multiple_of=32)]


class TrainingConfig(BaseModel, extra="forbid", frozen=True, allow_inf_nan=False):
    """`config/train_fast.yaml` explains each field."""

    stills: list[str] = Field(min_length=1)
    backgrounds: list[str]
    steps: PositiveInt
    batches: list[tuple[Side, PositiveInt]] = Field(min_length=1)
    frames: int = Field(ge=3)
    head_learning_rate: NonNegativeFloat
    encoder_learning_rate: NonNegativeFloat
    distillation_weight: NonNegativeFloat
    top_k: int | None
    history: int
    seed: NonNegativeInt


def read_config(path: Path) -> TrainingConfig:
    try:
        return TrainingConfig.model_validate(yaml.safe_load(path.read_bytes()))
    except yaml.YAMLError as error:
        fault = str(error)
    except ValidationError as error:
        first = error.errors()[0]
        fault = f"{'.'.join(map(str, first['loc'])) or 'the file'}: {first['msg']}"
    raise InputError(f"{path} is not a training config: {fault}")

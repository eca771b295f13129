"""The files that describe a training run and a labelling job."""

import contextlib
from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar

import yaml
from pydantic import (
    BaseModel,
    Field,
    NonNegativeFloat,
    NonNegativeInt,
    PositiveInt,
    ValidationError,
    model_validator,
)

from bmvos_ros.errors import InputError
from bmvos_ros.network.catalogue import SETTINGS

Side = Annotated[int, Field(ge=64, le=1024, multiple_of=32)]
Share = Annotated[float, Field(ge=0, le=1)]


class _Strict(BaseModel, extra="forbid", frozen=True, allow_inf_nan=False):
    pass


class TrainingConfig(_Strict, frozen=True):
    """`docs/training.md` explains each field."""

    model: Literal["fast", "accurate", "paper"] = "fast"
    start_from: str | None = None
    average_with: str | None = None
    average_shares: tuple[Share, Share] = (0.5, 0.5)
    new_parts: list[Literal["head", "presence"]] = []
    stills: list[str] = []
    backgrounds: list[str] = []
    videos: list[str] = []
    video_share: Share = 0.2
    augment: bool = True
    steps: PositiveInt
    batches: list[tuple[Side, PositiveInt]] = Field(min_length=1)
    reuse: PositiveInt = 1
    frames: int = Field(ge=3)
    optimiser: Literal["muon", "adam"] = "muon"
    loss: Literal["overlap", "cross_entropy"] = "overlap"
    precision: Literal["bf16", "fp32"] = "bf16"
    head_learning_rate: NonNegativeFloat
    encoder_learning_rate: NonNegativeFloat = 0
    distillation_weight: NonNegativeFloat = 0
    teacher: str | None = None
    top_k: int | None = 4
    history: int = 3
    settings: dict[str, Any] = {}
    seed: NonNegativeInt = 0

    @model_validator(mode="after")
    def _check(self) -> "TrainingConfig":
        if not self.stills and not self.videos:
            raise ValueError("name at least one folder of stills or videos")
        if self.distillation_weight and (self.model != "fast" or not self.stills):
            raise ValueError("distillation needs the fast model and stills")
        if self.average_with and not self.start_from:
            raise ValueError("average_with needs start_from")
        try:
            SETTINGS[self.model](**self.network_settings)
        except TypeError as error:
            raise ValueError(str(error)) from error
        return self

    @property
    def network_settings(self) -> dict[str, Any]:
        return self.settings | {"top_k": self.top_k, "history": self.history}


class CorrespondenceConfig(_Strict, frozen=True):
    model: Literal["correspondence"]
    keypoints: list[str] = []
    stills: list[str] = Field(min_length=1)
    warped_objects: int = Field(ge=12)
    steps: PositiveInt
    learning_rate: NonNegativeFloat
    seed: NonNegativeInt = 0


class VideoPrompt(_Strict, frozen=True):
    every: PositiveInt  # Frames from one label to the next.
    boxes: list[tuple[Share, Share, Share, Share]] = Field(min_length=1, max_length=254)


class LabellingConfig(_Strict, frozen=True):
    side: Side
    labels: PositiveInt  # At most, per video.
    videos: dict[str, VideoPrompt] = Field(min_length=1)


Config = TypeVar("Config", TrainingConfig, CorrespondenceConfig, LabellingConfig)


def read_training_config(path: Path) -> TrainingConfig | CorrespondenceConfig:
    with contextlib.suppress(yaml.YAMLError, AttributeError):  # `read_config` names the fault.
        if yaml.safe_load(path.read_bytes()).get("model") == "correspondence":
            return read_config(path, CorrespondenceConfig)
    return read_config(path, TrainingConfig)


def read_config(path: Path, kind: type[Config]) -> Config:
    try:
        return kind.model_validate(yaml.safe_load(path.read_bytes()))
    except yaml.YAMLError as error:
        fault = str(error)
    except ValidationError as error:
        first = error.errors()[0]
        fault = f"{'.'.join(map(str, first['loc'])) or 'the file'}: {first['msg']}"
        if first["type"] == "literal_error":
            fault += f", not {first['input']!r}"
    job = kind.__name__.removesuffix("Config").lower()
    raise InputError(f"{path} is not a {job} config: {fault}")

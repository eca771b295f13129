"""Finding a model's weights. Needs no torch, so that a cached CPU engine starts without it."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import safetensors

from bmvos_ros.errors import InputError
from bmvos_ros.network.settings import NarrowSettings, Settings

FORMAT_VERSION = 2
SETTINGS = {"fast": NarrowSettings, "accurate": NarrowSettings, "paper": Settings}
MODELS = tuple(SETTINGS)
CORRESPONDENCE = "correspondence"  # The keypoint matcher, which is not a tracker.
_SHIPPED = Path(__file__).resolve().parents[1] / "weights"


@dataclass(frozen=True)
class Weights:
    path: Path
    architecture: str
    settings: dict[str, Any]

    @property
    def checked_settings(self) -> Settings:
        try:
            return SETTINGS[self.architecture](**self.settings)
        except TypeError as error:
            raise InputError(f"bad settings for {self.path}: {error}") from error

    @property
    def is_torch_checkpoint(self) -> bool:
        return self.path.suffix.lower() in (".pth", ".pt")


def find_weights(model: str | None, path: str | Path | None, overrides: dict[str, Any]) -> Weights:
    """Describe the tracker's file at `path`, else the one shipped for `model` (default `fast`)."""
    if model is not None and model not in MODELS:
        raise InputError(f"unknown model {model!r}; choose from {', '.join(MODELS)}")
    weights = describe_weights(model, path)
    if weights.architecture not in MODELS:
        raise InputError(f"{weights.path} holds the {weights.architecture} model, not a tracker")
    return Weights(weights.path, weights.architecture, weights.settings | overrides)


def describe_weights(model: str | None, path: str | Path | None) -> Weights:
    file = Path(path).expanduser() if path else _SHIPPED / f"{model or 'fast'}.safetensors"
    if not file.is_file():
        raise InputError(f"weights file {file} does not exist")
    weights = Weights(file, "paper", {})
    if not weights.is_torch_checkpoint:
        weights = _read_header(file)
    if model not in (None, weights.architecture):
        raise InputError(f"{file} holds the {weights.architecture} model, not {model}")
    return weights


def _read_header(path: Path) -> Weights:
    try:
        with safetensors.safe_open(path, "numpy") as file:
            header = file.metadata()
        version, architecture = int(header["format_version"]), header["architecture"]
        settings = dict(json.loads(header["settings"]))
    except (safetensors.SafetensorError, OSError, KeyError, TypeError, ValueError) as error:
        raise InputError(f"{path} is damaged or not a bmvos_ros weights file") from error
    if version > FORMAT_VERSION or architecture not in (*MODELS, CORRESPONDENCE):
        raise InputError(f"{path} needs a newer release of bmvos_ros")
    if (version, architecture) == (1, "fast"):
        # Its two thresholds become layers, which `network.migration` makes.
        settings = {name: v for name, v in settings.items() if not name.startswith("least_")}
        settings |= {"keep_confidence": 0.5, "find_confidence": 0.5}
    return Weights(path, architecture, settings)

"""What a training run keeps in its folder, so that it can be watched and resumed."""

import io
import json
from pathlib import Path
from typing import Any

import torch
from matplotlib.figure import Figure

from bmvos_ros.errors import InputError
from bmvos_ros.files import replacing
from bmvos_ros.training.config import CorrespondenceConfig, TrainingConfig


class RunFolder:
    def __init__(self, path: Path, config: TrainingConfig | CorrespondenceConfig) -> None:
        self._path, self._config = path, config
        self.weights = path / f"{config.model}.safetensors"
        self.teacher_keys = path / "teacher.npz"
        self.checkpoint = path / "checkpoint.pt"

    def claim(self) -> None:
        """Accept an empty folder, or a run of this same config. `settings` may differ."""
        record, text = (
            self._path / "config.json",
            self._config.model_dump_json(exclude={"settings"}),
        )
        self._path.mkdir(parents=True, exist_ok=True)
        if set(self._path.iterdir()) <= {record}:  # A run that failed to start left nothing.
            record.write_text(text)
        if not (record.exists() and record.read_text() == text):
            raise InputError(f"{self._path} holds something other than a run of this config")

    def save(self, states: dict[str, Any], log: list[dict[str, float]]) -> None:
        torch.save(states | {"log": log}, data := io.BytesIO())  # Its own file errors are obscure.
        with replacing(self.checkpoint) as partial:
            partial.write_bytes(data.getbuffer())
        self.save_losses(log)

    def load(self, device: torch.device) -> dict[str, Any]:
        try:
            return dict(torch.load(self.checkpoint, device, weights_only=True))
        except Exception as error:  # Unpickling a damaged file can raise anything.
            raise InputError(
                f"{self.checkpoint} is damaged; name {self.weights} as start_from in a new run"
            ) from error

    def save_losses(self, log: list[dict[str, float]]) -> None:
        (self._path / "losses.jsonl").write_text("".join(f"{json.dumps(row)}\n" for row in log))
        figure = Figure(layout="constrained")
        axes = figure.add_subplot()
        for name in list(log[0])[1:]:
            axes.plot([row["step"] for row in log], [row[name] for row in log], ".-", label=name)
        axes.set(xlabel="step", ylabel="mean loss", yscale="log")
        axes.legend()
        figure.savefig(self._path / "losses.png")

"""Converts a network's stages to OpenVINO files that fit any frame size.

Runs as a child process, since torch and the converter take several times the memory of tracking,
and writes into its working folder.
"""

import json
import sys
from pathlib import Path

from torch import Tensor, nn
from torch.jit._trace import trace  # torch 2.16 has it under no public name.

from bmvos_ros.engines.base import Arrays, Engine
from bmvos_ros.engines.eager import EagerEngine
from bmvos_ros.engines.openvino_import import ov
from bmvos_ros.engines.stages import Stages
from bmvos_ros.engines.windows import WINDOWED_MODEL
from bmvos_ros.errors import exit_status
from bmvos_ros.network.base import Tensors
from bmvos_ros.network.catalogue import Weights
from bmvos_ros.network.weight_files import load_network


class FlatStage(nn.Module):
    """One stage, with its groups of arguments laid end to end."""

    def __init__(self, stages: Stages, stage: str, lengths: list[int]) -> None:
        super().__init__()
        self.stages, self._stage, self._lengths = stages, stage, lengths

    def forward(self, *tensors: Tensor) -> Tensors:
        remaining = iter(tensors)
        groups = [tuple(next(remaining) for _ in range(length)) for length in self._lengths]
        results: Tensors = getattr(self.stages, self._stage)(*groups)
        return results


class Converter(EagerEngine):
    """Tracks one frame, and saves each stage as it is reached."""

    def _run(self, stage: str, *arguments: Arrays) -> Arrays:
        path = Path(f"{stage}.xml")
        if not path.exists():
            flat = FlatStage(self._stages, stage, [len(group) for group in arguments]).eval()
            example = tuple(tensor for group in arguments for tensor in group)
            traced = trace(flat, example, check_trace=False)
            ov.save_model(ov.convert_model(traced, example_input=example), path, False)
        if stage == "segment" and self._stages.network.architecture == WINDOWED_MODEL:
            # Only windows reach these two.
            features, _, memory = arguments
            self._run("link_and_segment", features, (features[0].clone(),), memory)
            self._run("survey", features, memory)
        return super()._run(stage, *arguments)


def main(path: str, architecture: str, settings: str) -> None:
    network = load_network(Weights(Path(path), architecture, json.loads(settings)))
    Engine.prepare(Converter(network, "cpu"), 128, 192)


if __name__ == "__main__":
    sys.exit(exit_status("converter", lambda: main(*sys.argv[1:])))

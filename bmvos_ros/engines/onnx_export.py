"""A network as two ONNX graphs of fixed shapes, whose state the caller keeps."""

import contextlib
import logging
import warnings
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import onnxruntime
import torch
from torch import Tensor
from torch.nn import functional as F

from bmvos_ros.engines.eager import EagerEngine
from bmvos_ros.engines.stages import Stages
from bmvos_ros.network.aggregation import aggregate, margins
from bmvos_ros.network.base import Network, Tensors

START, STEP = "start.onnx", "step.onnx"
_OPSET = 18  # The first with a scatter that takes maxima.


class Start(Stages):
    def forward(self, frame: Tensor, masks: Tensor) -> Tensors:
        features = self.encode((frame.float(),))  # TensorRT can only cast bytes.
        return features[0], *self.start(_for_each(features, len(masks)), (masks[:, None],))


class Step(Stages):
    def forward(self, frame: Tensor, previous_key: Tensor, *memory: Tensor) -> Tensors:
        features, objects = self.encode((frame.float(),)), len(memory[0])
        key, links = features[0], self.link((previous_key, features[0]))
        features = _for_each(features, objects)
        logits, confidences = self.segment(features, _for_each(links, objects), memory)
        memory = self.remember(features, memory, (aggregate(logits, torch), confidences))
        return _labels(margins(logits, torch), frame), confidences[:, 0], key, *memory


def export(network: Network, frame: np.ndarray, masks: np.ndarray, folder: Path) -> None:
    """For frames like this one, and as many objects as there are float32 masks."""
    start, step = Start(network).eval(), Step(network).eval()
    example = torch.from_numpy(frame), torch.from_numpy(masks)
    state = tuple(tensor.clone() for tensor in start(*example))
    names = [f"state_{index}" for index in range(len(state))]
    following = ["labels", "confidence", *(f"next_{name}" for name in names)]
    for module, arguments, file, inputs, outputs in (
        (start, example, START, ["frame", "masks"], names),
        (step, (example[0], *state), STEP, ["frame", *names], following),
    ):
        with _quietly():
            torch.onnx.export(
                module,
                arguments,
                folder / file,
                input_names=inputs,
                output_names=outputs,
                opset_version=_OPSET,
                dynamo=True,
                external_data=False,
                verbose=False,
            )


def agreement(
    network: Network, frames: Sequence[np.ndarray], masks: np.ndarray, folder: Path
) -> float:
    """The share of object pixels on which onnxruntime and the plain torch engine agree."""
    onnxruntime.disable_telemetry_events()
    start, step = (
        onnxruntime.InferenceSession(folder / file, providers=["CPUExecutionProvider"])
        for file in (START, STEP)
    )
    engine, same, marked = EagerEngine(network, "cpu"), 0, 0
    state = start.run(None, {"frame": frames[0], "masks": masks})
    objects = engine.start(frames[0], masks)
    for frame in frames[1:]:
        inputs = {f"state_{index}": array for index, array in enumerate(state)}
        labels, _, *state = step.run(None, {"frame": frame, **inputs})
        found = engine.step(frame, objects)
        objects = [one.memory for one in found]
        leads = torch.from_numpy(np.stack([one.margin for one in found]))[:, None]
        expected = _labels(leads, torch.from_numpy(frame)).numpy()
        same += int(np.count_nonzero((labels == expected) & (expected > 0)))
        marked += int(np.count_nonzero(labels | expected))
    return same / max(marked, 1)


def _for_each(tensors: Tensors, objects: int) -> Tensors:
    return tuple(tensor.expand(objects, *tensor.shape[1:]) for tensor in tensors)


def _labels(leads: Tensor, frame: Tensor) -> Tensor:
    lead, index = F.interpolate(leads, frame.shape[:2], mode="bilinear")[:, 0].max(0)
    return (index.int() + 1) * (lead > 0)


@contextlib.contextmanager
def _quietly() -> Iterator[None]:
    """Users cannot act on the exporter's notices."""
    logging.disable(logging.WARNING)
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            yield
    finally:
        logging.disable(logging.NOTSET)

"""CPUs: each stage compiled by OpenVINO. With a warm cache, torch is never imported."""

import numpy as np

from bmvos_ros.engines.base import Arrays, Engine
from bmvos_ros.engines.openvino_cache import read_stages
from bmvos_ros.engines.openvino_import import ov
from bmvos_ros.network.catalogue import Weights

# Running sums and odds need more than 16 bits.
_FP32_STAGES = ("start", "compete")
# One for the process. Each core installs a signal stack, and dropping two in the order they were
# made leaves a freed one in place, so that the next Ctrl-C is a segmentation fault.
_CORE = ov.Core()


class OpenVinoEngine(Engine):
    name = "openvino"

    def __init__(self, weights: Weights, fp32: bool) -> None:
        super().__init__()
        self._models = read_stages(_CORE, weights)
        self._fp32 = fp32
        self._requests: dict[str, ov.InferRequest] = {}

    def prepare(self, height: int, width: int) -> None:
        self._requests = {}
        super().prepare(height, width)

    def _run(self, stage: str, *arguments: Arrays) -> Arrays:
        inputs = [array for group in arguments for array in group]
        if stage not in self._requests:
            self._requests[stage] = self._compile(stage, inputs)
        # Ready-made tensors skip a type dispatch that costs half a millisecond a frame.
        tensors = {i: ov.Tensor(array, shared_memory=True) for i, array in enumerate(inputs)}
        return self._requests[stage].infer(tensors).to_tuple()

    def _compile(self, stage: str, inputs: list[np.ndarray]) -> ov.InferRequest:
        shapes = {index: list(array.shape) for index, array in enumerate(inputs)}
        if stage == "compete":
            shapes[0][0] = -1  # Any number of objects.
        model = self._models[stage].clone()
        model.reshape(shapes)
        # A robot's other processes need the cores too, so threads are not pinned to them.
        config: dict[str, object] = {"PERFORMANCE_HINT": "LATENCY", "ENABLE_CPU_PINNING": False}
        if self._fp32 or stage in _FP32_STAGES:
            config["INFERENCE_PRECISION_HINT"] = "f32"
        return _CORE.compile_model(model, "CPU", config).create_infer_request()

    def _upload(self, array: np.ndarray) -> np.ndarray:
        return np.ascontiguousarray(array)

    def _download(self, array: np.ndarray) -> np.ndarray:
        return array

    def _concatenate(self, arrays: list[np.ndarray]) -> np.ndarray:
        return np.concatenate(arrays)

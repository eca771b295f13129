"""One stage, compiled by OpenVINO for inputs of fixed shapes."""

import numpy as np

from bmvos_ros.engines.base import Arrays
from bmvos_ros.engines.openvino_import import ov

# One for the process. Each core installs a signal stack, and dropping two in the order they were
# made leaves a freed one in place, so that the next Ctrl-C is a segmentation fault.
CORE = ov.Core()
CORE.set_property({"ENABLE_MMAP": False})  # A mapped file that is cut short ends the process.
_BF16 = np.dtype(np.uint16)  # NumPy has no such type, and only has to carry the bits.
_FP32_STAGE = "start"  # Its running sums need more than 16 bits.


class CompiledStage:
    def __init__(
        self, stage: str, model: ov.Model, inputs: list[np.ndarray], fp32: bool, threads: int
    ) -> None:
        model = model.clone()
        model.reshape({index: list(array.shape) for index, array in enumerate(inputs)})
        precision = CORE.get_property("CPU", "INFERENCE_PRECISION_HINT")
        precision = ov.Type.f32 if fp32 or stage == _FP32_STAGE else precision
        ports = ov.preprocess.PrePostProcessor(model)
        for index, array in enumerate(inputs):
            if array.dtype == _BF16:
                ports.input(index).tensor().set_element_type(ov.Type.bf16)
        if stage == "encode" and precision == ov.Type.bf16:  # Features stay as they are computed.
            for index in range(len(model.outputs)):
                ports.output(index).tensor().set_element_type(precision)
        config = {
            "PERFORMANCE_HINT": "LATENCY",
            "ENABLE_CPU_PINNING": False,  # A robot's other processes need the cores too.
            "INFERENCE_PRECISION_HINT": precision,
            "INFERENCE_NUM_THREADS": threads,
        }
        compiled = CORE.compile_model(ports.build(), "CPU", config)
        self._request = compiled.create_infer_request()
        self._outputs = [(tuple(o.shape), _dtype(o.element_type)) for o in compiled.outputs]

    def __call__(self, inputs: list[np.ndarray]) -> Arrays:
        """OpenVINO reads and writes our arrays in place."""
        outputs = [np.empty(shape, dtype) for shape, dtype in self._outputs]
        # In the other order, an input that a stage returns unchanged would be overwritten.
        self._request.set_output_tensors(_tensors(outputs))
        self._request.set_input_tensors(_tensors(inputs))
        self._request.infer(share_outputs=True)
        return tuple(outputs)


def _dtype(kind: ov.Type) -> np.dtype:
    return _BF16 if kind == ov.Type.bf16 else kind.to_dtype()


def _tensors(arrays: list[np.ndarray]) -> dict[int, ov.Tensor]:
    return {
        index: ov.Tensor(array, ov.Shape(array.shape), ov.Type.bf16)
        if array.dtype == _BF16
        else ov.Tensor(array, shared_memory=True)
        for index, array in enumerate(arrays)
    }

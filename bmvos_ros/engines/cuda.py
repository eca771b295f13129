"""NVIDIA GPUs: each stage is a CUDA graph, so adding an object captures nothing new."""

from collections.abc import Callable
from functools import partial

import torch

from bmvos_ros.engines.base import Arrays, Engine
from bmvos_ros.engines.eager import EagerEngine
from bmvos_ros.network.base import Network

# `start` is too rare to be worth its memory.
CAPTURED_STAGES = ("encode", "link", "segment", "remember")


class CudaEngine(EagerEngine):
    name = "cuda"

    def __init__(self, network: Network, device: str, half: bool) -> None:
        super().__init__(network, device, half)
        self._graphs: dict[str, Graph] = {}

    def prepare(self, height: int, width: int) -> None:
        self._graphs = {}
        Engine.prepare(self, height, width)

    def _run(self, stage: str, *arguments: Arrays) -> Arrays:
        eager = partial(super()._run, stage)
        if stage not in CAPTURED_STAGES:
            return eager(*arguments)
        with torch.cuda.device(self._device):
            if stage not in self._graphs:
                self._graphs[stage] = Graph(eager, arguments)
            return self._graphs[stage](*arguments)


class Graph:
    """A function of fixed shapes. Replays reuse their buffers, so values are copied in and out."""

    def __init__(self, function: Callable[..., Arrays], arguments: tuple[Arrays, ...]) -> None:
        self._inputs = [tuple(tensor.clone() for tensor in group) for group in arguments]
        self._replay, self._outputs = capture(lambda: function(*self._inputs))

    def __call__(self, *arguments: Arrays) -> Arrays:
        for buffers, group in zip(self._inputs, arguments, strict=True):
            for buffer, tensor in zip(buffers, group, strict=True):
                buffer.copy_(tensor)
        self._replay()
        return tuple(tensor.clone() for tensor in self._outputs)


def capture(function: Callable[[], Arrays]) -> tuple[Callable[[], None], Arrays]:
    """Return a replay of `function`, and the buffers that the replay fills."""
    stream = torch.cuda.Stream()
    stream.wait_stream(torch.cuda.current_stream())
    with torch.cuda.stream(stream):
        # cuDNN and cuBLAS set themselves up on first use, which cannot be captured.
        for _ in range(3):
            function()
    torch.cuda.current_stream().wait_stream(stream)
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph, stream=stream, capture_error_mode="thread_local"):
        outputs = function()
    return graph.replay, outputs

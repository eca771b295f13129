"""Every engine against plain fp32 torch on the CPU."""

import contextlib

import numpy as np
import pytest
import torch
from torch._subclasses import FakeTensorMode
from torch.utils._python_dispatch import TorchDispatchMode

from bmvos_ros.engines import cuda, open_engine
from bmvos_ros.engines.eager import EagerEngine
from bmvos_ros.network.catalogue import MODELS, find_weights
from bmvos_ros.network.weight_files import load_network

FAST = find_weights("fast", None, {})
needs_gpu = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA GPU")


def run(engine, scene):
    """The mug from the start and the ball from frame 3, so that their previous keys differ."""
    clip = [(frame[48:, :416].copy(), labels[48:, :416]) for frame, labels in scene[:14:2]]
    engine.prepare(192, 416)
    objects, margins = [], []
    for index, (frame, labels) in enumerate(clip):
        if index in (0, 3):
            objects += engine.start(frame, [(labels == len(objects) + 1).astype(np.float32)])
        else:
            outcomes = engine.step(frame, objects)
            objects = [found.memory for found in outcomes]
            margins += [found.margin for found in outcomes]
    return np.stack(margins) > 0


def assert_agrees(engine, weights, scene, least):
    ours, reference = run(engine, scene), run(open_engine(weights, "cpu", "torch", "auto"), scene)
    assert 0.005 < reference.mean() < 0.995
    assert (ours & reference).sum() / (ours | reference).sum() >= least


@pytest.mark.parametrize("device", ["cpu", pytest.param("cuda", marks=needs_gpu)])
@pytest.mark.parametrize(
    ("model", "precision", "least"),
    [
        ("fast", "fp32", 0.995),
        ("fast", "auto", 0.97),
        ("accurate", "auto", 0.97),
        ("paper", "fp32", 0.995),
    ],
)
def test_compiled_engine_agrees(scene, device, model, precision, least):
    weights = find_weights(model, None, {})
    engine = open_engine(weights, device, "auto", precision)
    assert engine.name == {"cpu": "openvino", "cuda": "cuda"}[device]
    assert_agrees(engine, weights, scene, least)


def test_half_precision_agrees(scene):
    assert_agrees(EagerEngine(load_network(FAST), "cpu", half=True), FAST, scene, 0.98)


def test_graph_buffers_are_never_mixed_up(scene, monkeypatch):
    def capture(function):
        """Like a CUDA graph, write each replay's results into the same tensors."""
        outputs = function()

        def replay():
            for buffer, tensor in zip(outputs, function(), strict=True):
                buffer.copy_(tensor)

        return replay, outputs

    monkeypatch.setattr(cuda, "capture", capture)
    monkeypatch.setattr(torch.cuda, "device", lambda _: contextlib.nullcontext())
    assert_agrees(cuda.CudaEngine(load_network(FAST), "cpu", half=False), FAST, scene, 0.999)


@pytest.mark.parametrize("model", MODELS)
def test_stages_can_be_captured(model):
    """Tensors without data fail on any host read or data-dependent shape."""

    class NoHostData(TorchDispatchMode):
        def __torch_dispatch__(self, function, types, args=(), kwargs=None):
            assert function is not torch.ops.aten.lift_fresh.default, "a tensor made on the host"
            return function(*args, **(kwargs or {}))

    class Dataless(EagerEngine):
        def _upload(self, array):
            return torch.empty(array.shape, dtype=getattr(torch, array.dtype.name))

        def _download(self, array):
            return np.zeros(array.shape)

    weights = find_weights(model, None, {})
    engine, frame = Dataless(load_network(weights), "cpu"), np.zeros((64, 96, 3), np.uint8)
    with FakeTensorMode(allow_non_fake_inputs=True), NoHostData():
        found = engine.step(frame, engine.start(frame, [np.ones((64, 96), np.float32)] * 2))
    assert [one.margin.shape for one in found] == 2 * [(64, 96) if model == "paper" else (16, 24)]

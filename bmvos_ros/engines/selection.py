"""Choosing the device and the engine. Imports are late, since torch alone takes 500 MB."""

import ctypes.util
import importlib.util
import logging
import re

from bmvos_ros.engines.base import Engine
from bmvos_ros.errors import InputError, one_line
from bmvos_ros.limits import ENGINES, PRECISIONS
from bmvos_ros.network.catalogue import Weights
from bmvos_ros.threads import limit_threads

_log = logging.getLogger(__name__)


def resolve_device(device: str) -> str:
    """Return "cpu", or a CUDA device that works."""
    if not re.fullmatch(r"auto|cpu|cuda(:(0|[1-9]\d?))?", device):
        raise InputError(f"unknown device {device!r}; choose auto, cpu, cuda or cuda:N")
    if device == "cpu" or (device == "auto" and not ctypes.util.find_library("cuda")):
        return "cpu"
    wanted = "cuda" if device == "auto" else device
    if not (fault := _gpu_fault(wanted)):
        return wanted
    if device != "auto":
        raise InputError(f"device {device} was asked for, but {fault}")
    _log.warning("NVIDIA driver found, but %s; using the CPU", fault)
    return "cpu"


def _gpu_fault(device: str) -> str:
    """torch also counts a GPU whose driver is too old for it, or that it has no kernels for."""
    import torch

    if int(device.partition(":")[2] or 0) >= torch.cuda.device_count():
        return f"torch {torch.__version__} sees no such GPU"
    try:
        torch.ones(1, device=device).item()
    except RuntimeError as error:
        return f"torch {torch.__version__} cannot use it ({one_line(error)[:200]})"
    return ""


def open_engine(
    weights: Weights, device: str, engine: str, precision: str, threads: int = 0
) -> Engine:
    for what, value, choices in ("engine", engine, ENGINES), ("precision", precision, PRECISIONS):
        if value not in choices:
            raise InputError(f"unknown {what} {value!r}; choose {' or '.join(choices)}")
    limit_threads(threads)
    device = resolve_device(device)
    if engine == "auto" and device == "cpu":
        if importlib.util.find_spec("openvino"):
            from bmvos_ros.engines.openvino_cpu import OpenVinoEngine

            return OpenVinoEngine(weights, precision == "fp32", threads)
        _log.warning("OpenVINO is not installed; tracking with plain torch, which is slower")

    from bmvos_ros.engines.cuda import CudaEngine
    from bmvos_ros.engines.eager import EagerEngine
    from bmvos_ros.network.weight_files import load_network

    if engine == "torch" or device == "cpu":
        return EagerEngine(load_network(weights), device)
    return CudaEngine(load_network(weights), device, half=precision == "auto")

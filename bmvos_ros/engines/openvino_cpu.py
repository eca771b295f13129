"""CPUs: each stage compiled by OpenVINO. With a warm cache, torch is never imported."""

import os
from concurrent.futures import ThreadPoolExecutor
from itertools import starmap
from weakref import WeakValueDictionary

import numpy as np

from bmvos_ros.engines.base import Arrays, Engine
from bmvos_ros.engines.openvino_cache import read_stages
from bmvos_ros.engines.openvino_stage import CORE, CompiledStage
from bmvos_ros.engines.windows import WINDOWED_MODEL, Window, shapes_within
from bmvos_ros.network.catalogue import Weights


class OpenVinoEngine(Engine):
    name = "openvino"
    _library = np

    def __init__(self, weights: Weights, fp32: bool, threads: int) -> None:
        super().__init__()
        self._models = read_stages(CORE, weights)
        self._fp32, self._threads = fp32, threads
        self._has_windows = weights.architecture == WINDOWED_MODEL
        # By name and inputs' shapes. Frame sizes share the stages that both hold.
        self._stages: dict[object, CompiledStage] = {}
        self._shared: WeakValueDictionary[object, CompiledStage] = WeakValueDictionary()

    def prepare(self, height: int, width: int) -> None:
        self._stages = {}
        frame = np.zeros((height, width, 3), np.uint8)
        (item,) = self.start(frame, [np.ones((height, width), np.float32)])
        whole = item.window
        self._window_shapes = shapes_within(whole.rows, whole.columns) if self._has_windows else []

        def rehearse(window: Window) -> None:
            one = self._find(self._encode(frame, window), item, window, {})
            self._run("remember", one.features, one.memory, (0 * one.logit, one.confidence))
            if window == whole and self._window_shapes:
                self._run("survey", one.features, one.memory)

        with ThreadPoolExecutor(self._threads or os.cpu_count()) as pool:
            list(pool.map(rehearse, [whole, *starmap(Window, self._window_shapes)]))

    def _run(self, stage: str, *arguments: Arrays) -> Arrays:
        inputs = [array for group in arguments for array in group]
        key = stage, *(array.shape for array in inputs)
        if key not in self._stages:
            self._stages[key] = self._shared[key] = self._shared.get(key) or CompiledStage(
                stage, self._models[stage], inputs, self._fp32, self._threads
            )
        return self._stages[key](inputs)

    def _upload(self, array: np.ndarray) -> np.ndarray:
        return np.ascontiguousarray(array)

    def _download(self, array: np.ndarray) -> np.ndarray:
        return array

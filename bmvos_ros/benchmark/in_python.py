"""Timing a contender from array in to labels out, in a process of its own."""

import multiprocessing
import sys
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from statistics import fmean

import numpy as np

from bmvos_ros.benchmark.cases import Measurement
from bmvos_ros.benchmark.clips import Clip
from bmvos_ros.benchmark.contenders import Follow, Setup, load
from bmvos_ros.benchmark.memory import peak_mb
from bmvos_ros.media.masks import present_ids
from bmvos_ros.training.scoring import contour_accuracy, region_similarity

_loaded: list[Follow] = []  # In the contender's process.


class Contender:
    """Stays loaded between clips. Its start-up lasts until it has taken the first mask."""

    def __init__(self, setup: Setup) -> None:
        self._setup, self._began = setup, 0.0
        self._process = ProcessPoolExecutor(1, multiprocessing.get_context("spawn"))

    def play(self, clip: Clip) -> Measurement:
        self._began = self._began or time.time()
        return self._process.submit(_play, clip, self._setup, self._began).result()

    def close(self) -> None:
        self._process.shutdown()


def _play(clip: Clip, setup: Setup, began: float) -> Measurement:
    if not _loaded:
        _loaded.append(load(clip.case, setup))
    measured, scores, reading = Measurement(), [], [0.0]

    def frames() -> Iterator[np.ndarray]:
        start = time.perf_counter()
        for frame in clip.frames():
            reading[0] += time.perf_counter() - start
            yield frame
            start = time.perf_counter()

    results = _loaded[0](frames(), clip.first_labels())
    next(results)
    measured.start_up_s, masks, seen = time.time() - began, [], 0
    start = time.perf_counter() - reading[0]
    for labels in results:
        measured.seconds.append(time.perf_counter() - reading[0] - start)
        masks.append(np.packbits(labels))
        seen += len(present_ids(labels))
        start = time.perf_counter() - reading[0]
    measured.peak_mb = peak_mb()
    if clip.case.objects > 1 and clip.case.model == "fast":  # A lost object costs more.
        measured.notes["objects in view"] = seen / len(masks)
    if (torch := sys.modules.get("torch")) and torch.cuda.is_initialized():
        measured.notes["GPU tensors, MB"] = torch.cuda.max_memory_allocated() / 1e6
    for index, packed in enumerate(masks if clip.case.is_as_labelled else (), 1):
        if (truth := clip.mask(index)) is not None:
            pair = np.unpackbits(packed, count=truth.size).reshape(truth.shape) > 0, truth > 0
            scores.append(50 * (region_similarity(*pair) + contour_accuracy(*pair)))
    measured.score = fmean(scores) if scores else None
    return measured

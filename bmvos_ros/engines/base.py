"""The order in which a frame passes through the network's stages, on any device."""

import copy
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import Any, NamedTuple
from weakref import WeakValueDictionary

import numpy as np

Arrays = tuple[Any, ...]  # Whatever the engine computes with.
Previous = Callable[[], np.ndarray]  # Fetches an object's last mask.
# Given an object's index, margin and last mask, returns the cells to keep, or None for all.
Prune = Callable[[int, np.ndarray, Previous], np.ndarray | None]


class ObjectMemory(NamedTuple):
    previous_key: Any  # Objects that last saw the same frame share one array.
    memory: Arrays  # In the order that `Network.start` gives.

    def unseen(self) -> "ObjectMemory":
        """With empty past masks."""
        return self._replace(memory=(*self.memory[:-1], self.memory[-1] * 0))

    def recalling(self, other: "ObjectMemory") -> "ObjectMemory":
        """With the lasting prototypes of `other`, which fit any frame size."""
        return self._replace(memory=(other.memory[0], *self.memory[1:]))


class Engine(ABC):
    """Holds no object: memories go in and new ones come out, so a failed step loses nothing.

    Frames are RGB uint8 with sides that are multiples of 16.
    """

    name: str

    def __init__(self) -> None:
        self._by_size: WeakValueDictionary[tuple[int, int], Engine] = WeakValueDictionary()

    def for_size(self, height: int, width: int) -> "Engine":
        """These weights compiled for a frame size; shared, for as long as anyone holds it."""
        engine = self._by_size.get((height, width))
        if engine is None:
            engine = copy.copy(self)
            engine.prepare(height, width)
            self._by_size[height, width] = engine
        return engine

    def start(self, frame: np.ndarray, masks: Iterable[np.ndarray]) -> list[ObjectMemory]:
        """Return a memory for each float32 mask."""
        features = self._run("encode", (self._upload(frame),))
        uploaded = (self._upload(mask[None, None]) for mask in masks)
        return [ObjectMemory(features[0], self._run("start", features, (m,))) for m in uploaded]

    def step(
        self, frame: np.ndarray, objects: Sequence[ObjectMemory], prune: Prune | None = None
    ) -> tuple[np.ndarray, np.ndarray, list[ObjectMemory]]:
        """Return [objects, h, w] margins, positive where an object wins; confidences; memories."""
        features = self._run("encode", (self._upload(frame),))
        key = features[0]
        previous_keys = {id(item.previous_key): item.previous_key for item in objects}
        links = {at: self._run("link", (previous, key)) for at, previous in previous_keys.items()}
        found = [
            self._run("segment", features, links[id(item.previous_key)], item.memory)
            for item in objects
        ]
        logits, confidences = (self._concatenate(list(part)) for part in zip(*found, strict=True))
        probabilities, margins = self._run("compete", (logits,))
        margins, remembered = self._download(margins)[:, 0], []
        for index, item in enumerate(objects):
            probability = probabilities[index][None]
            kept = prune(index, margins[index], partial(self._last_mask, item)) if prune else None
            if kept is not None:
                margins[index][~kept] = -1
                probability = probability * self._upload(kept)
            outcome = probability, confidences[index][None]
            remembered.append(
                ObjectMemory(key, self._run("remember", features, item.memory, outcome))
            )
        return margins, self._download(confidences)[:, 0], remembered

    def _last_mask(self, item: ObjectMemory) -> np.ndarray:
        return self._download(item.memory[-1][0, 0])

    def prepare(self, height: int, width: int) -> None:
        """Compile for a frame size now, so that the first real frame is not late."""
        frame = np.zeros((height, width, 3), np.uint8)
        self.step(frame, self.start(frame, [np.ones((height, width), np.float32)]))

    @abstractmethod
    def _run(self, stage: str, *arguments: Arrays) -> Arrays:
        """Run a method of `Stages`. Later calls must leave the results alone."""

    @abstractmethod
    def _upload(self, array: np.ndarray) -> Any: ...

    @abstractmethod
    def _download(self, array: Any) -> np.ndarray: ...

    @abstractmethod
    def _concatenate(self, arrays: list[Any]) -> Any: ...

"""The order in which a frame passes through the network's stages, on any device."""

import copy
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from types import ModuleType
from typing import Any, NamedTuple
from weakref import WeakValueDictionary

import numpy as np

from bmvos_ros.engines.windows import Region, Shape, Window, union
from bmvos_ros.limits import CELL
from bmvos_ros.network.aggregation import ABSENT_LOGIT, aggregate, margins

Arrays = tuple[Any, ...]  # Whatever the engine computes with.
Previous = Callable[[], np.ndarray]  # Fetches an object's last mask.
# Given an object's index, its margin, that map's stride and its last mask, returns the cells to
# keep, or None for all.
Prune = Callable[[int, np.ndarray, int, Previous], np.ndarray | None]

_SURE = 0.9  # With less confidence in a window, the whole frame decides.


class Encoded(NamedTuple):
    frame: np.ndarray
    window: Window
    features: Arrays  # Of that window.

    def key_only(self) -> "Encoded":
        return self._replace(features=self.features[:1])


class ObjectMemory(NamedTuple):
    previous: Encoded  # Only its key; objects that last saw the same frame share one.
    window: Window  # Of the past masks.
    memory: Arrays  # In the order that `Network.start` gives.

    def unseen(self) -> "ObjectMemory":
        """With empty past masks, of the whole frame."""
        whole = _window_of(self.previous.frame)
        history = whole.planes(self.memory[-1] * 0, self.window)
        return ObjectMemory(self.previous, whole, (*self.memory[:-1], history))

    def recalling(self, other: "ObjectMemory") -> "ObjectMemory":
        """With the lasting prototypes of `other`, which fit any frame size."""
        return self._replace(memory=(other.memory[0], *self.memory[1:]))


class Outcome(NamedTuple):
    margin: np.ndarray  # A map of the memory's window, positive where the object wins.
    confidence: float
    memory: ObjectMemory

    @property
    def stride(self) -> int:
        return _stride(self.margin, self.memory.window)

    @property
    def corner(self) -> tuple[int, int]:
        """Of the map, as x and y in pixels."""
        return CELL * self.memory.window.left, CELL * self.memory.window.top


class _Found(NamedTuple):
    """One object, with its arrays cut to its window."""

    window: Window
    features: Arrays
    memory: Arrays
    logit: Any
    confidence: Any

    def is_sure(self, frame: Window) -> bool:
        return self.confidence.item() > _SURE and self.window.confines(self.logit, frame)


class Engine(ABC):
    """Holds no object: memories go in and new ones come out, so a failed step loses nothing.

    Frames are RGB uint8 with sides that are multiples of 16. Memories refer to their frame, so
    it must not be changed afterwards.
    """

    name: str
    _library: ModuleType  # Of its arrays.

    def __init__(self) -> None:
        self._by_size: WeakValueDictionary[tuple[int, int], Engine] = WeakValueDictionary()
        self._window_shapes: list[Shape] = []

    def for_size(self, height: int, width: int) -> "Engine":
        """These weights compiled for a frame size; shared, for as long as anyone holds it."""
        engine = self._by_size.get((height, width))
        if engine is None:
            engine = copy.copy(self)
            engine.prepare(height, width)
            self._by_size[height, width] = engine
        return engine

    def prepare(self, height: int, width: int) -> None:
        """Compile for a frame size now, so that the first real frame is not late."""
        frame = np.zeros((height, width, 3), np.uint8)
        self.step(frame, self.start(frame, [np.ones((height, width), np.float32)]))

    def start(self, frame: np.ndarray, masks: Iterable[np.ndarray]) -> list[ObjectMemory]:
        """Return a memory for each float32 mask."""
        _, whole, features = seen = self._encode(frame, _window_of(frame))
        previous = seen.key_only()
        uploaded = (self._upload(mask[None, None]) for mask in masks)
        return [ObjectMemory(previous, whole, self._run("start", features, (m,))) for m in uploaded]

    def step(
        self,
        frame: np.ndarray,
        objects: Sequence[ObjectMemory],
        prune: Prune | None = None,
        regions: Sequence[Region | None] = (),
    ) -> list[Outcome]:
        """An engine may look first in `regions`, where the objects are expected."""
        seen, found = self._find_all(frame, objects, regions or [None] * len(objects))
        logits = [seen.window.planes(one.logit, one.window, ABSENT_LOGIT) for one in found]
        stack = self._library.concatenate(logits)
        shares, leads = aggregate(stack, self._library), margins(stack, self._library)
        previous, maps, memories = seen.key_only(), [], []
        leads = self._download(leads)
        for index, (window, features, memory, _, confidence) in enumerate(found):
            margin = window.planes(leads[index, 0], seen.window)
            share = window.planes(shares[index][None], seen.window)
            last_mask = partial(self._download, memory[-1][0, 0])
            kept = prune(index, margin, _stride(margin, window), last_mask) if prune else None
            if kept is not None:
                margin[~kept] = -1
                share = share * self._upload(kept)
            remembered = self._run("remember", features, memory, (share, confidence))
            maps.append(margin)
            memories.append(ObjectMemory(previous, window, remembered))
        confidences = self._download(self._library.concatenate([one.confidence for one in found]))
        return list(map(Outcome, maps, confidences[:, 0].tolist(), memories))

    def _find_all(
        self, frame: np.ndarray, objects: Sequence[ObjectMemory], regions: Sequence[Region | None]
    ) -> tuple[Encoded, list[_Found]]:
        whole, shapes = _window_of(frame), self._window_shapes
        seen = self._encode(frame, whole.around(union(regions), shapes))
        windows = [seen.window.around(region, shapes) for region in regions]
        links: dict[int, Arrays] = {}
        before: dict[int, Encoded] = {}
        found = []
        for item, window in zip(objects, windows, strict=True):
            one = None if window == whole else self._find(seen, item, window, links)
            if not (one and one.is_sure(whole)):
                seen = seen if seen.window == whole else self._encode(frame, whole)
                one = self._find(seen, self._widened(item, before), whole, links)
            found.append(one)
        return seen, found

    def _widened(self, item: ObjectMemory, encoded: dict[int, Encoded]) -> ObjectMemory:
        """As if it had seen all of its last frame, which is what tells it from its doubles."""
        frame = item.previous.frame
        if (whole := _window_of(frame)) == item.window:
            return item
        if id(frame) not in encoded:
            encoded[id(frame)] = self._encode(frame, whole)
        before, history = encoded[id(frame)], whole.planes(item.memory[-1], item.window)
        known = self._run("survey", before.features, (*item.memory[:-1], history))
        return ObjectMemory(before, whole, known)

    def _encode(self, frame: np.ndarray, window: Window) -> Encoded:
        picture = window.pixels(frame[None], _window_of(frame))[0]
        return Encoded(frame, window, self._run("encode", (self._upload(picture),)))

    def _find(
        self, seen: Encoded, item: ObjectMemory, window: Window, links: dict[int, Arrays]
    ) -> _Found:
        """`links` keeps those of the whole frame, which serve other objects too."""
        features = tuple(window.pixels(feature, seen.window) for feature in seen.features)
        # What the last window left out was background, and is taken to have looked as it does now.
        key = window.pixels(item.previous.features[0], item.previous.window, features[0])
        memory = *item.memory[:-1], window.planes(item.memory[-1], item.window)
        if window != _window_of(seen.frame):
            found = self._run("link_and_segment", features, (key,), memory)
        else:
            if (at := id(item.previous)) not in links:
                links[at] = self._run("link", (key, features[0]))
            found = self._run("segment", features, links[at], memory)
        return _Found(window, features, memory, *found)

    @abstractmethod
    def _run(self, stage: str, *arguments: Arrays) -> Arrays:
        """Run a method of `Stages`. Later calls must leave the results alone."""

    @abstractmethod
    def _upload(self, array: np.ndarray) -> Any: ...

    @abstractmethod
    def _download(self, array: Any) -> np.ndarray: ...


def _window_of(frame: np.ndarray) -> Window:
    return Window(frame.shape[0] // CELL, frame.shape[1] // CELL)


def _stride(margin: np.ndarray, window: Window) -> int:
    return CELL * window.rows // len(margin)

"""The tracker that the command line, the scorer and the node all call."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from bmvos_ros.engines import ObjectMemory, open_engine
from bmvos_ros.errors import InputError
from bmvos_ros.limits import (
    DEFAULT_WORKING_SIDE,
    MAX_WORKING_SIDE,
    MIN_WORKING_SIDE,
    check_frame_size,
)
from bmvos_ros.media.masks import present_ids, to_labels
from bmvos_ros.network.catalogue import find_weights
from bmvos_ros.tracking.geometry import WorkingSize
from bmvos_ros.tracking.results import Result, measure
from bmvos_ros.tracking.roster import Roster


class Tracker:
    """Follows objects through a stream of frames, in constant memory.

    Bad input raises `InputError` and changes nothing. Use one thread at a time.
    `docs/python.md` describes the arguments.
    """

    def __init__(
        self,
        model: str | None = None,
        device: str = "auto",
        *,
        weights: str | Path | None = None,
        working_size: int = DEFAULT_WORKING_SIDE,
        engine: str = "auto",
        precision: str = "auto",
        settings: dict[str, Any] | None = None,
    ) -> None:
        if not MIN_WORKING_SIDE <= working_size <= MAX_WORKING_SIDE:
            raise InputError(
                f"working_size must be {MIN_WORKING_SIDE} to {MAX_WORKING_SIDE}, not {working_size}"
            )
        found = find_weights(model, weights, settings or {})
        self._engine = open_engine(found, device, engine, precision)
        self._shorter_side = working_size
        self._roster = Roster()
        self._memories: dict[int, ObjectMemory] = {}
        # The frame, labels and label of each object that `step` has not met yet.
        self._unseen: dict[int, tuple[np.ndarray, np.ndarray, int]] = {}
        self._size: WorkingSize | None = None

    @property
    def engine(self) -> str:
        """The engine in use: "openvino", "cuda" or "torch"."""
        return self._engine.name

    @property
    def names(self) -> dict[int, str]:
        """The name of each object, by id."""
        return dict(self._roster.names)

    def add(
        self,
        frame: np.ndarray,
        mask: np.ndarray,
        names: Sequence[str] | None = None,
        ids: Sequence[int] | None = None,
    ) -> list[int]:
        """Start tracking what `mask` marks in `frame`, and return the ids. Others are untouched."""
        _check_frame(frame)
        labels = to_labels(mask)
        if labels.shape != frame.shape[:2]:
            raise InputError(f"the mask is {_size_of(labels)} but the frame is {_size_of(frame)}")
        present = present_ids(labels)
        if not present:
            raise InputError(f"the {_size_of(labels)} mask is empty")
        objects = self._roster.propose(present, ids, names)
        memories = self._start(self._working_size(frame), frame, labels, *present)
        self._roster.enrol(objects)
        self._memories.update(zip(objects, memories, strict=True))
        kept = frame.copy(), labels.copy()
        self._unseen |= {i: (*kept, label) for i, label in zip(objects, present, strict=True)}
        return list(objects)

    def step(self, frame: np.ndarray) -> Result:
        """Find every object in the next frame."""
        _check_frame(frame)
        size = self._working_size(frame)
        labels = np.zeros(frame.shape[:2], np.uint8)
        names = self._roster.names
        if not names:
            return Result(labels, ())
        margins, memories = self._engine.step(
            size.fit_frame(frame), [self._memories[object_id] for object_id in names]
        )
        self._memories = dict(zip(names, memories, strict=True))
        self._unseen.clear()
        objects = []
        for (object_id, name), margin in zip(names.items(), margins, strict=True):
            patch, (x, y) = size.restore(margin, frame.shape[0], frame.shape[1])
            region = labels[y : y + patch.shape[0], x : x + patch.shape[1]]
            patch &= region == 0
            np.putmask(region, patch, object_id)
            objects.append(measure(object_id, name, patch, (x, y), _confidence(margin)))
        return Result(labels, tuple(objects))

    def remove(self, *objects: int | str) -> None:
        """Stop tracking objects, given by id or name."""
        for object_id in self._roster.release(objects):
            del self._memories[object_id]
            self._unseen.pop(object_id, None)

    def reset(self) -> None:
        """Remove every object."""
        self.remove(*self._roster.names)

    def _working_size(self, frame: np.ndarray) -> WorkingSize:
        """Memories fit one size, so it holds once an object has been tracked at it.

        Until then it follows the frames: a photo's shape must not distort the camera's stream.
        """
        if self._size is not None and self._memories.keys() != self._unseen.keys():
            return self._size
        size = WorkingSize.for_frame(frame.shape[0], frame.shape[1], self._shorter_side)
        if size != self._size:
            self._size = None  # In case preparing fails.
            self._engine.prepare(*size.padded)
            for object_id, prompt in self._unseen.items():
                (self._memories[object_id],) = self._start(size, *prompt)
            self._size = size
        return size

    def _start(
        self, size: WorkingSize, frame: np.ndarray, labels: np.ndarray, *wanted: int
    ) -> list[ObjectMemory]:
        masks = (size.fit_mask(labels == label) for label in wanted)
        return self._engine.start(size.fit_frame(frame), masks)


def _confidence(margin: np.ndarray) -> float:
    inside = margin[margin > 0]
    return float(np.mean(1 / (1 + np.exp(-inside)))) if inside.size else 0.0


def _size_of(picture: np.ndarray) -> str:
    return f"{picture.shape[1]}x{picture.shape[0]}"


def _check_frame(frame: np.ndarray) -> None:
    if not isinstance(frame, np.ndarray):
        raise InputError(f"a frame must be a NumPy array, not {type(frame).__name__}")
    if frame.dtype != np.uint8 or frame.ndim != 3 or frame.shape[2] != 3:
        raise InputError(f"a frame must be RGB uint8 HxWx3, not {frame.dtype} {frame.shape}")
    check_frame_size(frame.shape[1], frame.shape[0])

"""The tracker that the command line, the scorer and the node all call."""

import copy
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from bmvos_ros.engines import open_engine
from bmvos_ros.errors import InputError
from bmvos_ros.limits import (
    DEFAULT_WORKING_SIDE,
    MAX_WORKING_SIDE,
    MIN_WORKING_SIDE,
)
from bmvos_ros.media.masks import check_frame, labels_of, present_ids
from bmvos_ros.network.catalogue import find_weights
from bmvos_ros.tracking.geometry import WorkingSize
from bmvos_ros.tracking.pursuit import Pursuit, Track
from bmvos_ros.tracking.results import Result, TrackedObject, measure
from bmvos_ros.tracking.roster import Roster
from bmvos_ros.tracking.sightings import Sighting, paint


@dataclass
class _Entry:
    track: Track
    # The frame, labels and label that it began with, until it has been tracked once.
    prompt: tuple[np.ndarray, np.ndarray, list[int]] | None = None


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
        threads: int = 0,
        settings: dict[str, Any] | None = None,
    ) -> None:
        if not MIN_WORKING_SIDE <= working_size <= MAX_WORKING_SIDE:
            raise InputError(
                f"working_size must be {MIN_WORKING_SIDE} to {MAX_WORKING_SIDE}, not {working_size}"
            )
        found = find_weights(model, weights, settings or {})
        self._shorter_side, self._settings = working_size, found.checked_settings
        self._model = open_engine(found, device, engine, precision, threads)
        self._start_empty()

    def _start_empty(self) -> None:
        self._roster = Roster()
        self._live: dict[int, _Entry] = {}
        self._late: dict[int, _Entry] = {}
        self._pursuit: Pursuit | None = None

    @property
    def engine(self) -> str:
        """The engine in use: "openvino", "cuda" or "torch"."""
        return self._model.name

    @property
    def names(self) -> dict[int, str]:
        """The name of each object, by id."""
        return dict(self._roster.names)

    def share(self) -> "Tracker":
        """An empty tracker on the same loaded model. Use all that share it from one thread."""
        other = copy.copy(self)
        other._start_empty()
        return other

    def add(
        self,
        frame: np.ndarray,
        mask: np.ndarray,
        names: Sequence[str] | None = None,
        ids: Sequence[int] | None = None,
        *,
        late: bool = False,
    ) -> list[int]:
        """Start tracking what `mask` marks in `frame`, and return the ids. Others are untouched.

        `step` leaves a `late` mask aside until `join`, so that it can `catch_up` first.
        """
        labels = labels_of(frame, mask)
        present = present_ids(labels)
        objects = self._roster.propose(present, ids, names)
        # A photo of another size must not make the stream's engine compile again.
        tracks = (self._pursuit or self._pursuit_for(frame)).start(frame, labels, present)
        self._roster.enrol(objects)
        kept = frame.copy(), labels.copy()
        for object_id, track, label in zip(objects, tracks, present, strict=True):
            self._late.pop(object_id, None)
            (self._late if late else self._live)[object_id] = _Entry(track, (*kept, [label]))
        return list(objects)

    def reserve(self, name: str = "", object_id: int | None = None) -> int:
        """List an object that has no mask yet, and return its id. It is lost until it is added."""
        objects = self._roster.propose([1], None if object_id is None else [object_id], [name])
        self._roster.enrol(objects)
        return next(iter(objects))

    def step(self, frame: np.ndarray) -> Result:
        """Find every object in the next frame."""
        sightings = self._advance(frame, self._live, sorted(self._live))
        labels, names = paint(sightings, frame.shape), self._roster.names
        objects = {i: TrackedObject(i, name) for i, name in names.items()}
        for i, seen in sightings.items():
            objects[i] = measure(
                i, names[i], labels[seen.region] == i, seen.corner, seen.confidence
            )
        return Result(labels, tuple(objects.values()))

    def catch_up(self, frame: np.ndarray, *ids: int) -> None:
        """Take late objects on to a frame that the others have already passed."""
        self._check_late(ids)
        self._advance(frame, self._late, ids)

    def join(self, *ids: int) -> None:
        """Hand late objects over to `step`."""
        self._check_late(ids)
        self._live |= {object_id: self._late.pop(object_id) for object_id in set(ids)}

    def remove(self, *objects: int | str) -> list[int]:
        """Stop tracking objects, given by id or name, and return their ids."""
        ids = self._roster.release(objects)
        for object_id in ids:
            self._live.pop(object_id, None)
            self._late.pop(object_id, None)
        return ids

    def reset(self) -> None:
        """Remove every object."""
        self.remove(*self._roster.names)

    def _check_late(self, ids: Sequence[int]) -> None:
        if others := set(ids) - self._late.keys():
            raise InputError(f"object {others.pop()!r} has no late mask")

    def _advance(
        self, frame: np.ndarray, entries: dict[int, _Entry], ids: Sequence[int]
    ) -> dict[int, Sighting]:
        check_frame(frame)
        tracks, sightings = self._pursuit_for(frame).advance(
            frame, {i: entries[i].track for i in ids}
        )
        entries.update({object_id: _Entry(track) for object_id, track in tracks.items()})
        return sightings

    def _pursuit_for(self, frame: np.ndarray) -> Pursuit:
        """Memories fit one working size, so it holds once an object has been tracked at it.

        Until then it follows the frames: a photo's shape must not distort the camera's stream.
        """
        entries = [*self._live.values(), *self._late.values()]
        size = WorkingSize.for_frame(frame.shape[0], frame.shape[1], self._shorter_side)
        if self._pursuit and (self._pursuit.size == size or not all(e.prompt for e in entries)):
            return self._pursuit
        pursuit = Pursuit(self._model, size, self._settings)
        restarted = [(entry, pursuit.start(*entry.prompt)[0]) for entry in entries if entry.prompt]
        for entry, track in restarted:
            entry.track = track
        self._pursuit = pursuit
        return pursuit

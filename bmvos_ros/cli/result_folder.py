"""The files that `track` and `demo` write."""

import dataclasses
import json
import shutil
import tempfile
from collections.abc import Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing
from fractions import Fraction
from pathlib import Path

import numpy as np

from bmvos_ros.errors import InputError
from bmvos_ros.media.overlay import draw_overlay
from bmvos_ros.media.pictures import write_labels
from bmvos_ros.media.video_writer import VideoWriter
from bmvos_ros.tracking import Result

FORMAT_VERSION = 1
MASKS, TRACKS, OVERLAY = _PARTS = "masks", "tracks.jsonl", "overlay.mp4"

TrackedFrame = tuple[str, np.ndarray, Result]


class ResultFolder:
    """Earlier results are replaced only when asked, and only by a run that finished."""

    def __init__(self, path: Path, overwrite: bool, inputs: Iterable[Path] = ()) -> None:
        self._path = path
        self._earlier = [path / part for part in _PARTS if (path / part).exists()]
        if path.exists() and not path.is_dir():
            raise InputError(f"{path} is a file, not a folder")
        if self._earlier and not (path / TRACKS).exists():
            raise InputError(f"{self._earlier[0]} is in the way; choose another --out")
        if self._earlier and not overwrite:
            raise InputError(f"{path} already holds results; add --overwrite to replace them")
        for source in inputs:
            if any(source.resolve().is_relative_to(part.resolve()) for part in self._earlier):
                raise InputError(f"{source} would be overwritten; choose another --out")

    def write(self, frames: Iterable[TrackedFrame], rate_hz: Fraction) -> None:
        self._path.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".partial-", dir=self._path) as name:
            scratch = Path(name)
            try:
                _write_parts(scratch, frames, rate_hz)
            except BaseException:
                if not self._earlier and any(scratch.glob(f"{MASKS}/*")):
                    self._publish(scratch)  # The frames before the fault are still good.
                raise
            self._publish(scratch)

    def _publish(self, scratch: Path) -> None:
        if self._path / MASKS in self._earlier:
            shutil.move(self._path / MASKS, scratch / "replaced")
        for part in _PARTS:
            if (scratch / part).exists():
                (scratch / part).replace(self._path / part)


def _write_parts(folder: Path, frames: Iterable[TrackedFrame], rate_hz: Fraction) -> None:
    (folder / MASKS).mkdir()
    with (
        (folder / TRACKS).open("w", encoding="utf-8") as tracks,
        closing(VideoWriter(folder / OVERLAY, rate_hz)) as video,
        ThreadPoolExecutor(1) as writer,
    ):

        def write(index: int, name: str, frame: np.ndarray, result: Result) -> None:
            write_labels(folder / MASKS / f"{name}.png", result.labels)
            objects = [dataclasses.asdict(item) for item in result.objects]
            record = {"version": FORMAT_VERSION, "frame": index, "name": name, "objects": objects}
            print(json.dumps(record), file=tracks)
            video.write(draw_overlay(frame, result.labels, result.objects))

        # One frame is written while the next is tracked.
        pending: Future[None] | None = None
        for index, tracked in enumerate(frames):
            if pending:
                pending.result()
            pending = writer.submit(write, index, *tracked)
        if pending:
            pending.result()

"""The files that `track` and `demo` write."""

import json
import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager
from fractions import Fraction
from pathlib import Path

from bmvos_ros.errors import InputError
from bmvos_ros.files import check_replaceable, publish, staging
from bmvos_ros.media.pictures import write_labels
from bmvos_ros.media.video_writer import VideoWriter
from bmvos_ros.stream.reports import Report

FORMAT_VERSION = 1
MASKS, TRACKS, OVERLAY = _PARTS = "masks", "tracks.jsonl", "overlay.mp4"

Write = Callable[[Report], None]


class ResultFolder:
    """Earlier results are replaced only when asked, and only by a run that finished."""

    def __init__(self, path: Path, overwrite: bool, inputs: Iterable[Path] = ()) -> None:
        self._path = path
        self._earlier = [path / part for part in _PARTS if (path / part).exists()]
        if path.exists() and not path.is_dir():
            raise InputError(f"{path} is a file, not a folder")
        if self._earlier and not (path / TRACKS).exists():
            raise InputError(f"{self._earlier[0]} is in the way; choose another --out")
        check_replaceable(self._earlier, overwrite, inputs)

    @contextmanager
    def writing(self, name_of: Callable[[int], str], rate_hz: Fraction) -> Iterator[Write]:
        with staging(self._path, "results") as scratch:
            try:
                with _writing_parts(scratch, name_of, rate_hz) as write:
                    yield write
            except BaseException:
                if not self._earlier and any(scratch.glob(f"{MASKS}/*")):
                    # The frames before the fault are still good. A full disk tears the last line.
                    os.truncate(scratch / TRACKS, (scratch / TRACKS).read_bytes().rfind(b"\n") + 1)
                    publish(scratch, _PARTS)
                raise
            publish(scratch, _PARTS)


@contextmanager
def _writing_parts(
    folder: Path, name_of: Callable[[int], str], rate_hz: Fraction
) -> Iterator[Write]:
    def write(report: Report) -> None:
        frame = report.tracked.frame
        name = name_of(frame.number)
        mask = folder / MASKS / f"{name}.png"
        try:
            write_labels(mask, report.tracked.result.labels)
        except OSError:
            mask.unlink(missing_ok=True)  # A full disk has torn it.
            raise
        record = {
            "version": FORMAT_VERSION,
            "frame": frame.number,
            "name": name,
            "stamp_ns": frame.stamp,
            "spatial_frame_id": report.spatial_frame_id,
            "objects": [vars(item) for item in report.objects],
        }
        print(json.dumps(record, default=vars), file=tracks, flush=True)  # The disk may fill.
        video.write(report.overlay)

    (folder / MASKS).mkdir()
    with (
        (folder / TRACKS).open("w", encoding="utf-8") as tracks,
        closing(VideoWriter(folder / OVERLAY, rate_hz)) as video,
    ):
        yield write

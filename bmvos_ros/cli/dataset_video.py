"""A tracked recording as one more video of a data set that `train` and `evaluate` read."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from bmvos_ros.cli.result_folder import Write
from bmvos_ros.errors import InputError
from bmvos_ros.files import check_replaceable, publish, staging
from bmvos_ros.media.pictures import write_labels, write_picture
from bmvos_ros.stream.reports import Report
from bmvos_ros.training.videos import FRAMES, LABELS


class DatasetVideo:
    """It is named after its source, and appears only once it is whole."""

    def __init__(self, root: Path, source: Path, overwrite: bool, inputs: Iterable[Path]) -> None:
        source = source.resolve()
        self._root, self._name = root, (source.name if source.is_dir() else source.stem).strip(".")
        self._parts = f"{FRAMES}/{self._name}", f"{LABELS}/{self._name}"
        if (root / "ImageSets").exists() or not self._name:
            raise InputError(
                f"training would not find {source} in {root}; choose another --dataset"
            )
        check_replaceable((root / part for part in self._parts), overwrite, inputs)

    @contextmanager
    def writing(self) -> Iterator[Write]:
        def write(report: Report) -> None:
            tracked, stem = report.tracked, f"{report.tracked.frame.number:05d}"
            write_picture(frames / f"{stem}.jpg", tracked.picture)
            # A lost object may yet be in view, and must not be learned as background.
            if report.objects and all(item.area for item in report.objects):
                write_labels(labels / f"{stem}.png", tracked.result.labels)

        with staging(self._root, self._name) as scratch:
            frames, labels = (scratch / part for part in self._parts)
            frames.mkdir(parents=True)
            labels.mkdir(parents=True)
            yield write
            if not any(labels.iterdir()):
                raise InputError(f"no frame shows every object, so {self._root} got no video")
            publish(scratch, self._parts)

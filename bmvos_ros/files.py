"""Writing so that a mistake, a kill or a full disk leaves earlier files whole."""

import contextlib
import glob
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path

from bmvos_ros.errors import InputError


def check_replaceable(
    outputs: Iterable[Path], overwrite: bool, inputs: Iterable[Path] = ()
) -> None:
    earlier = [path for path in outputs if path.exists()]
    for source in inputs:
        if any(source.resolve().is_relative_to(path.resolve()) for path in earlier):
            raise InputError(f"{source} would be overwritten; choose another place to write")
    if earlier and not overwrite:
        raise InputError(f"{earlier[0]} already exists; add --overwrite to replace it")


@contextlib.contextmanager
def staging(folder: Path, job: str) -> Iterator[Path]:
    """A hidden folder to `publish` from. Success also clears what a killed run of `job` left."""
    folder.mkdir(parents=True, exist_ok=True)
    prefix = f".{job}.partial-"
    with tempfile.TemporaryDirectory(prefix=prefix, dir=folder) as scratch:
        yield Path(scratch)
    for leftover in folder.glob(f"{glob.escape(prefix)}*"):
        shutil.rmtree(leftover, ignore_errors=True)


def publish(scratch: Path, parts: Iterable[str]) -> None:
    """Move those that were written into place, over any earlier ones."""
    for part in parts:
        if (scratch / part).exists():
            target = scratch.parent / part
            target.parent.mkdir(exist_ok=True)
            if target.is_dir() and (scratch / part).is_dir():
                target.rename(Path(tempfile.mkdtemp(dir=scratch), "replaced"))
            (scratch / part).replace(target)


@contextlib.contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yields where to write the one file."""
    with staging(path.parent, path.name) as scratch:
        yield scratch / path.name
        publish(scratch, [path.name])

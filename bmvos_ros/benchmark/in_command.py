"""Timing `bmvos track`, with masks, tracks and the overlay written."""

import contextlib
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from itertools import cycle, islice
from pathlib import Path

import numpy as np
from PIL import Image

from bmvos_ros.benchmark.cases import Measurement
from bmvos_ros.benchmark.clips import Clip, back_and_forth
from bmvos_ros.benchmark.contenders import Setup
from bmvos_ros.benchmark.memory import peak_mb
from bmvos_ros.errors import InputError
from bmvos_ros.media.footage import DEFAULT_RATE_HZ
from bmvos_ros.media.pictures import write_labels
from bmvos_ros.media.video_writer import VideoWriter
from bmvos_ros.stream.history import SECOND
from bmvos_ros.stream.messages import Messages
from bmvos_ros.stream.topics import IMAGE

_LAPS = 3  # There and back.


def time_command(clip: Clip, setup: Setup) -> Measurement:
    """A frame's time is that between its mask file and the one before."""
    pictures = list(clip.frames())
    lap = [pictures[index] for index in back_and_forth(len(pictures))]
    with tempfile.TemporaryDirectory(dir=setup.scratch) as name:
        folder, measured = Path(name), Measurement()
        _WRITERS[clip.case.interface](folder / "source", islice(cycle(lap), _LAPS * len(lap)))
        write_labels(folder / "mask.png", clip.first_labels())
        command = [sys.executable, "-m", "bmvos_ros", "track", str(folder / "source")]
        command += [f"--mask={folder / 'mask.png'}", f"--out={folder / 'out'}"]
        command += [f"--device={setup.device}", f"--threads={setup.threads}"]
        began, log = time.time(), folder / "log"
        with log.open("w") as out, subprocess.Popen(command, stdout=out, stderr=out) as track:
            while track.poll() is None:
                measured.peak_mb = max(measured.peak_mb, peak_mb(track.pid))
                time.sleep(0.1)
        if track.returncode:
            raise InputError(f"bmvos track failed: {log.read_text()[-300:]}")
        written = sorted(path.stat().st_mtime for path in folder.glob("out/masks/*.png"))
    measured.start_up_s, measured.seconds = written[0] - began, np.diff(written).tolist()
    return measured


def _write_folder(path: Path, frames: Iterator[np.ndarray]) -> None:
    path.mkdir()
    for index, frame in enumerate(frames):
        Image.fromarray(frame).save(path / f"{index:05d}.jpg", quality=90)


def _write_video(path: Path, frames: Iterator[np.ndarray]) -> None:
    with contextlib.closing(VideoWriter(path, DEFAULT_RATE_HZ)) as video:
        for frame in frames:
            video.write(frame)


def _write_bag(path: Path, frames: Iterator[np.ndarray]) -> None:
    from bmvos_ros.bags.types import make_message, typestore
    from bmvos_ros.bags.writing import new_bag

    messages, store = Messages(make_message), typestore()
    with new_bag(path) as bag:
        camera = bag.add_connection("/image", IMAGE, typestore=store)
        for index, frame in enumerate(frames, 1):
            stamp = round(index * SECOND / DEFAULT_RATE_HZ)
            image = messages.image(frame, messages.header(stamp))
            bag.write(camera, stamp, store.serialize_cdr(image, IMAGE))


_WRITERS = {"folder": _write_folder, "video": _write_video, "bag": _write_bag}

"""New bags."""

import contextlib
import shutil
import sqlite3
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Final

from rosbags.interfaces import Connection
from rosbags.rosbag2 import CompressionFormat, CompressionMode, StoragePlugin, Writer

from bmvos_ros.bags.types import make_message, typestore
from bmvos_ros.errors import InputError, one_line
from bmvos_ros.stream.messages import Messages
from bmvos_ros.stream.reports import Report
from bmvos_ros.stream.topics import NODE_NAME, below, check_object_names

_METADATA_VERSION: Final = 8  # Humble cannot read version 9.


@contextlib.contextmanager
def new_bag(path: Path, storage: StoragePlugin = StoragePlugin.MCAP) -> Iterator[Writer]:
    """It is closed properly whatever happens, or removed if a write failed: none could read it."""
    if path.exists():
        raise InputError(f"{path} already exists, and a bag is never overwritten")
    writer = Writer(path, version=_METADATA_VERSION, storage_plugin=storage)
    if storage == StoragePlugin.MCAP:
        writer.set_compression(CompressionMode.STORAGE, CompressionFormat.ZSTD)
    try:
        writer.open()
        with contextlib.closing(writer):
            yield writer
    except (OSError, sqlite3.Error) as error:
        with contextlib.suppress(OSError, sqlite3.Error):
            writer.abort()  # Or the file's last write would fail again, aloud, at exit.
        shutil.rmtree(path, ignore_errors=True)
        raise InputError(f"{path} was not written: {one_line(error)}") from error


@contextlib.contextmanager
def writing_outputs(path: Path, frame_prefix: str) -> Iterator[Callable[[Report], None]]:
    """What the node would publish. The overlay is stored as JPEG only: raw, it fills disks."""
    messages, store = Messages(make_message, frame_prefix or NODE_NAME), typestore()
    connections: dict[str, Connection] = {}

    def write(report: Report) -> None:
        frame = report.tracked.frame
        check_object_names(item.name for item in report.objects)
        if frame.late:
            return
        others = messages.others(report, lambda name: name != "overlay")
        for output, message in ("objects", messages.objects(report)), *others:
            kind, topic = message.__msgtype__, below(f"/{NODE_NAME}", output)
            if topic not in connections:
                connections[topic] = writer.add_connection(topic, kind, typestore=store)
            writer.write(connections[topic], frame.received, store.serialize_cdr(message, kind))

    def remove_if_empty() -> None:
        if not connections:
            shutil.rmtree(path, ignore_errors=True)

    with contextlib.ExitStack() as afterwards, new_bag(path) as writer:
        afterwards.callback(remove_if_empty)
        yield write

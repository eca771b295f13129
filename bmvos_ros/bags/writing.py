"""New MCAP bags."""

import shutil
from pathlib import Path
from typing import Any, Final

from rosbags.interfaces import Connection
from rosbags.rosbag2 import CompressionFormat, CompressionMode, StoragePlugin, Writer

from bmvos_ros.bags.types import make_message, typestore
from bmvos_ros.errors import InputError
from bmvos_ros.stream.messages import Messages
from bmvos_ros.stream.reports import Report
from bmvos_ros.stream.topics import NODE_NAME, below, check_object_names

_METADATA_VERSION: Final = 8  # Humble cannot read version 9.


def new_writer(path: Path, storage: StoragePlugin = StoragePlugin.MCAP) -> Writer:
    if path.exists():
        raise InputError(f"{path} already exists, and a bag is never overwritten")
    writer = Writer(path, version=_METADATA_VERSION, storage_plugin=storage)
    if storage == StoragePlugin.MCAP:
        writer.set_compression(CompressionMode.STORAGE, CompressionFormat.ZSTD)
    writer.open()
    return writer


class OutputBag:
    """What the node would publish. The overlay is stored as JPEG only: raw, it fills disks."""

    def __init__(self, path: Path, frame_prefix: str = "") -> None:
        self._path, self._writer = path, new_writer(path)
        self._messages = Messages(make_message, frame_prefix or NODE_NAME)
        self._connections: dict[str, Connection] = {}

    def write_report(self, report: Report) -> None:
        frame = report.tracked.frame
        check_object_names(item.name for item in report.objects)
        if not frame.late:
            self._write("objects", frame.received, self._messages.objects(report))
            for output, message in self._messages.others(report, lambda name: name != "overlay"):
                self._write(output, frame.received, message)

    def _write(self, output: str, time: int, message: Any) -> None:
        store, kind, topic = typestore(), message.__msgtype__, below(f"/{NODE_NAME}", output)
        if topic not in self._connections:
            self._connections[topic] = self._writer.add_connection(topic, kind, typestore=store)
        self._writer.write(self._connections[topic], time, store.serialize_cdr(message, kind))

    def close(self) -> None:
        """Whatever has been written stays readable. A bag with nothing in it is removed."""
        self._writer.close()
        if not self._connections:
            shutil.rmtree(self._path)

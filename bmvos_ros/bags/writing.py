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
from bmvos_ros.stream.topics import NODE_NAME, below, check_object_name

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
        for item in report.objects:
            check_object_name(item.name)
        if not frame.late:
            others = self._messages.others(report, lambda output: output != "overlay")
            for output, message in [("objects", self._messages.objects(report)), *others]:
                self.write(below(f"/{NODE_NAME}", output), frame.received, message)

    def write(self, topic: str, time: int, message: Any) -> None:
        store, kind = typestore(), message.__msgtype__
        if topic not in self._connections:
            self._connections[topic] = self._writer.add_connection(topic, kind, typestore=store)
        self._writer.write(self._connections[topic], time, store.serialize_cdr(message, kind))

    def close(self) -> None:
        """Whatever has been written stays readable. A bag with nothing in it is removed."""
        self._writer.close()
        if not self._connections:
            shutil.rmtree(self._path)

"""A bag's messages, one at a time."""

import contextlib
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from rosbags import rosbag1, rosbag2
from rosbags.interfaces import Connection
from rosbags.serde import SerdeError

from bmvos_ros.bags.types import typestore
from bmvos_ros.errors import InputError, one_line
from bmvos_ros.limits import MAX_CHUNK_MIB


class Bag:
    """Only the topics asked for are decoded, so other packages' types do not matter."""

    def __init__(self, path: Path) -> None:
        if not path.exists():
            raise InputError(f"{path} does not exist")
        self.path = path
        self.is_ros1 = path.is_file() and path.suffix.lower() == ".bag"
        with self._reading():
            self.reader = rosbag1.Reader(path) if self.is_ros1 else rosbag2.Reader(path)
            self.reader.open()
        self._check_chunks()
        self.connections = [item for item in self.reader.connections if item.msgcount]

    def close(self) -> None:
        self.reader.close()

    def topics(self, *kinds: str) -> list[str]:
        return sorted({item.topic for item in self.connections if item.msgtype in kinds})

    def count(self, topic: str) -> int:
        return sum(item.msgcount for item in self.connections if item.topic == topic)

    def raw(self, connections: list[Connection]) -> Iterator[tuple[Connection, int, Any]]:
        with self._reading():
            yield from self.reader.messages(connections) if connections else ()

    def messages(self, wanted: Mapping[str, tuple[str, ...]]) -> Iterator[tuple[str, int, Any]]:
        """Topic, time of recording and message, for topics of the wanted types; None if corrupt."""
        store = typestore()
        chosen = [item for item in self.connections if item.msgtype in wanted.get(item.topic, ())]
        for connection, time, data in self.raw(chosen):
            try:
                cdr = store.ros1_to_cdr(data, connection.msgtype) if self.is_ros1 else data
                message = store.deserialize_cdr(memoryview(cdr), connection.msgtype)
            except SerdeError:
                message = None
            yield connection.topic, time, message

    def _check_chunks(self) -> None:
        """rosbags unpacks each whole, and a few kilobytes can unpack to gigabytes."""
        storage = getattr(self.reader, "storage", None)
        for file in getattr(storage, "storages", [storage]):
            mib = max((c.uncompressed_size for c in getattr(file, "chunks", ())), default=0) / 2**20
            if mib > MAX_CHUNK_MIB:
                self.close()
                raise InputError(
                    f"{self.path} has a chunk of {mib:.0f} MiB; the limit is {MAX_CHUNK_MIB} MiB"
                )

    @contextlib.contextmanager
    def _reading(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:  # Each storage and compressor has errors of its own.
            repair = "rosbag reindex" if self.is_ros1 else "ros2 bag reindex` or `mcap recover"
            raise InputError(
                f"cannot read the bag {self.path}: {one_line(error).rstrip('.')}. If its recording "
                f"was cut short, try `{repair}`"
            ) from error

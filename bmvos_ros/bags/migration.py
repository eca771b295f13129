"""Bags of our messages from earlier releases -> the current format."""

import contextlib
import math
import shutil
from functools import cache
from pathlib import Path
from typing import Any

from rosbags.interfaces import Connection, ConnectionExtRosbag2, MessageDefinitionFormat
from rosbags.rosbag2 import StoragePlugin, Writer
from rosbags.serde import SerdeError
from rosbags.typesys import Stores, get_types_from_msg, get_typestore
from rosbags.typesys.store import Typestore

from bmvos_ros.bags.reading import Bag
from bmvos_ros.bags.types import make_message, typestore
from bmvos_ros.bags.writing import new_bag
from bmvos_ros.errors import InputError
from bmvos_ros.stream.topics import OBJECTS

_OBJECT = "bmvos_ros/msg/TrackedObject"
_UNKNOWN_HASH = "RIHS01_" + "0" * 64
# Fields are only ever appended, so a format is its types' last fields.
_LAST_FIELDS = {1: {_OBJECT: "area", OBJECTS: "objects"}}


def migrate(source: Path, destination: Path) -> int:
    """Copy every message, and return how many had to be converted."""
    with contextlib.closing(Bag(source)) as bag:
        if bag.is_ros1:
            raise InputError(f"{source} is a ROS 1 bag, which holds no messages of ours")
        # sqlite3 stays sqlite3, since Humble plays MCAP only with a plugin.
        is_sqlite = source.suffix == ".db3" or any(source.glob("*.db3*"))
        storage = StoragePlugin.SQLITE3 if is_sqlite else StoragePlugin.MCAP
        with contextlib.ExitStack() as on_failure:
            with new_bag(destination, storage) as writer:
                # Half a copy could be mistaken for the whole.
                on_failure.callback(shutil.rmtree, destination, ignore_errors=True)
                converted = _copy(bag, writer)
            on_failure.pop_all()
    return converted


def _copy(bag: Bag, writer: Writer) -> int:
    connections = bag.reader.connections
    copies = {item.id: _add_connection(writer, item) for item in connections}
    converted = 0
    for connection, time, data in bag.raw(connections):
        if connection.msgtype == OBJECTS and (upgraded := _upgrade(data)) is not None:
            data, converted = upgraded, converted + 1
        writer.write(copies[connection.id], time, data)
    return converted


def _add_connection(writer: Writer, old: Connection) -> Connection:
    assert isinstance(old.ext, ConnectionExtRosbag2)
    definition, digest = _describe(old)
    return writer.add_connection(
        old.topic,
        old.msgtype,
        msgdef=definition,
        rihs01=digest,
        serialization_format=old.ext.serialization_format,
        offered_qos_profiles=old.ext.offered_qos_profiles,
    )


def _describe(old: Connection) -> tuple[str, str]:
    """A type's definition and hash. Humble records neither, and a lone MCAP file has no hash."""
    kind, definition = old.msgtype, old.msgdef.data
    if kind == OBJECTS:
        store = typestore()
    elif old.digest:
        return definition, old.digest
    else:
        store = get_typestore(Stores.EMPTY if definition else Stores.ROS2_HUMBLE)
        if old.msgdef.format == MessageDefinitionFormat.MSG and definition:
            store.register(get_types_from_msg(definition, kind))
    if kind not in store.fielddefs:
        return definition, _UNKNOWN_HASH
    return store.generate_msgdef(kind, ros_version=2)[0], store.hash_rihs01(kind)


def _upgrade(data: bytes) -> memoryview | None:
    """None if it is current. Formats differ in length, so at most one of them fits."""
    with contextlib.suppress(SerdeError):
        typestore().deserialize_cdr(data, OBJECTS)
        return None
    for version in _LAST_FIELDS:
        with contextlib.suppress(SerdeError):
            old: Any = _old_store(version).deserialize_cdr(data, OBJECTS)
            nowhere = make_message("geometry_msgs/msg/Point", x=math.nan, y=math.nan)
            objects = [
                make_message(_OBJECT, **{"inside_point": nowhere} | _fields(item))
                for item in old.objects
            ]
            fields = {"spatial_frame_id": old.header.frame_id} | _fields(old) | {"objects": objects}
            return typestore().serialize_cdr(make_message(OBJECTS, **fields), OBJECTS)
    raise InputError("a TrackedObjectArray is damaged, or needs a newer release of bmvos_ros")


def _fields(message: Any) -> dict[str, Any]:
    return {
        name: value for name, value in vars(message).items() if name.islower() and name[0] != "_"
    }


@cache
def _old_store(version: int) -> Typestore:
    definitions = dict(typestore().fielddefs)
    for kind, last in _LAST_FIELDS[version].items():
        constants, fields = definitions[kind]
        definitions[kind] = constants, fields[: [name for name, _ in fields].index(last) + 1]
    store = get_typestore(Stores.EMPTY)
    store.register(definitions)
    return store

"""The network, compiled for a device."""

from bmvos_ros.engines.base import Engine, ObjectMemory
from bmvos_ros.engines.selection import open_engine, resolve_device

__all__ = ["Engine", "ObjectMemory", "open_engine", "resolve_device"]

"""The network, compiled for a device."""

from bmvos_ros.engines.base import Engine, ObjectMemory, Outcome
from bmvos_ros.engines.selection import open_engine, resolve_device
from bmvos_ros.engines.windows import Region

__all__ = ["Engine", "ObjectMemory", "Outcome", "Region", "open_engine", "resolve_device"]

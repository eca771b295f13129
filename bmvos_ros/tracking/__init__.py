"""The streaming tracker: arrays in, dataclasses out."""

from bmvos_ros.errors import InputError
from bmvos_ros.tracking.results import Result, State, TrackedObject
from bmvos_ros.tracking.tracker import Tracker

__all__ = ["InputError", "Result", "State", "TrackedObject", "Tracker"]

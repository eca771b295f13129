"""Loaded models, shared by the cameras of a process."""

import logging
import logging.handlers
from dataclasses import dataclass
from weakref import WeakValueDictionary

from bmvos_ros.ros.parameters import Parameters
from bmvos_ros.tracking import Tracker


@dataclass
class Model:
    tracker: Tracker  # Stays empty; cameras `share` it.
    warnings: list[str]  # Such as a fall back to the CPU.


_loaded: WeakValueDictionary[tuple[object, ...], Model] = WeakValueDictionary()


def load_model(parameters: Parameters) -> Model:
    names = "device", "weights", "working_size", "engine", "precision", "threads"
    arguments = {name: getattr(parameters, name) for name in names}
    key = parameters.model, *arguments.values()
    if (model := _loaded.get(key)) is None:
        library, log = logging.getLogger("bmvos_ros"), logging.handlers.BufferingHandler(100)
        library.addHandler(log)
        try:
            tracker = Tracker(parameters.model or None, **arguments)
        finally:
            library.removeHandler(log)
        model = _loaded[key] = Model(tracker, [record.getMessage() for record in log.buffer])
    return model

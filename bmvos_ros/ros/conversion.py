"""rclpy's message classes, for the code that builds messages."""

import array
import importlib
import importlib.util
from functools import cache
from typing import Any

import numpy as np


@cache
def message_class(kind: str) -> Any:
    package, _, name = kind.rpartition("/")
    return getattr(importlib.import_module(package.replace("/", ".")), name)


def is_installed(kind: str) -> bool:
    return importlib.util.find_spec(kind.partition("/")[0]) is not None


def make_message(kind: str, /, **fields: Any) -> Any:
    for name, value in fields.items():
        if isinstance(value, np.ndarray):
            # rclpy checks any other sequence element by element, which takes longer than tracking.
            fields[name] = array.array("B")
            fields[name].frombytes(value.data)
    return message_class(kind)(**fields)

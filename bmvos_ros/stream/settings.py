"""The settings that decide a stream's results. Each is a parameter of the node."""

import json
import re
from dataclasses import asdict, dataclass, field, fields
from typing import Any

from bmvos_ros.errors import InputError
from bmvos_ros.limits import DEFAULT_WORKING_SIDE, MAX_WORKING_SIDE, MIN_WORKING_SIDE
from bmvos_ros.stream.topics import CameraTopics

FORMAT_VERSION = 1


def setting(default: Any, description: str, allowed: range | tuple[str, ...] = ()) -> Any:
    return field(default=default, metadata={"description": description, "allowed": allowed})


def between(lowest: int, highest: int) -> range:
    return range(lowest, highest + 1)


def describe(allowed: range | tuple[str, ...]) -> str:
    return f"{allowed[0]} to {allowed[-1]}" if isinstance(allowed, range) else ", ".join(allowed)


@dataclass(frozen=True)
class Settings:
    model: str = setting(
        "", "`fast`, `accurate` or `paper`; empty is that of `weights`, else `fast`"
    )
    weights: str = setting("", "A weights file; empty is the shipped one")
    working_size: int = setting(
        DEFAULT_WORKING_SIDE,
        "Larger frames are shrunk to this shorter side, in pixels",
        between(MIN_WORKING_SIDE, MAX_WORKING_SIDE),
    )
    history_frames: int = setting(90, "Recent frames kept for late masks", between(1, 3000))
    history_mib: int = setting(
        256, "Most memory for those frames, and as much again for depth", between(1, 16384)
    )
    image_geometry: str = setting(
        "auto",
        "Whether `camera_info`'s distortion is still in the picture; `auto` takes a topic with "
        "`rect` in its name as rectified",
        ("auto", "raw", "rectified"),
    )
    depth_tolerance_ms: int = setting(
        20, "Largest difference between the stamps of a picture and its depth", between(0, 1000)
    )
    wait_ms: int = setting(
        100, "Longest that a frame's result waits for its depth and transform", between(0, 1000)
    )
    target_frame: str = setting("", "TF frame of the 3D results; empty is the camera's")
    frame_prefix: str = setting(
        "", "Objects' TF frames are `<this>/<name>`; empty is the node's name"
    )

    def __post_init__(self) -> None:
        for item in fields(self):
            value, allowed = getattr(self, item.name), item.metadata["allowed"]
            if type(value) is not item.type or (allowed and value not in allowed):
                expected = describe(allowed) or f"a {type(item.default).__name__}"
                raise InputError(f"{item.name} must be {expected}, not {value!r}")
        if not re.fullmatch(r"[\w/-]*", self.frame_prefix, re.ASCII):
            raise InputError(f"frame_prefix {self.frame_prefix!r} cannot be part of a TF frame")


@dataclass(frozen=True)
class Recording:
    """How to track a bag."""

    topics: CameraTopics
    settings: Settings
    prompts: str = ""  # The topic of the prompts that a tracker obeyed, if they were recorded.


def to_json(topics: CameraTopics, settings: Settings) -> str:
    """The text of `~/settings`, from which a replay starts the same tracker."""
    values = {item.name: getattr(settings, item.name) for item in fields(Settings)}
    return json.dumps({"version": FORMAT_VERSION, "topics": asdict(topics), "parameters": values})


def from_json(text: str) -> tuple[CameraTopics, Settings]:
    try:
        record = json.loads(text)
        if record["version"] <= FORMAT_VERSION:
            return CameraTopics(**record["topics"]), Settings(**record["parameters"])
    except (ValueError, KeyError, TypeError) as error:
        raise InputError(f"the recorded settings are damaged: {error}") from error
    raise InputError("the recorded settings need a newer release of bmvos_ros")

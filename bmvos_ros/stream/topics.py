"""Topic names and types. The launch files import this, so it needs no third-party library."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from bmvos_ros.errors import InputError

NODE_NAME = "bmvos"
IMAGE, COMPRESSED_IMAGE = "sensor_msgs/msg/Image", "sensor_msgs/msg/CompressedImage"
CAMERA_INFO, TF_MESSAGE = "sensor_msgs/msg/CameraInfo", "tf2_msgs/msg/TFMessage"
OBJECTS, PROMPT = "bmvos_ros/msg/TrackedObjectArray", "bmvos_ros/msg/Prompt"
KEYPOINTS, KEYPOINT_PROMPT = "bmvos_ros/msg/KeypointArray", "bmvos_ros/msg/KeypointPrompt"
POINT, STRING = "geometry_msgs/msg/PointStamped", "std_msgs/msg/String"

# Names are below the node's, but for /tf.
OUTPUTS = {
    "objects": OBJECTS,
    "labels": IMAGE,
    "overlay": IMAGE,
    "overlay/compressed": COMPRESSED_IMAGE,
    "markers": "visualization_msgs/msg/MarkerArray",
    "detections": "vision_msgs/msg/Detection2DArray",
    "/tf": TF_MESSAGE,
}
OBJECT_OUTPUTS = {"mask": IMAGE, "centroid": POINT, "position": POINT, "keypoints": KEYPOINTS}

_TOKEN = re.compile(r"(?!.*__)[A-Za-z][A-Za-z0-9_]{0,63}")
_TRANSPORT = re.compile(r"/compressed(Depth)?$")
_RESERVED = (
    *OUTPUTS,
    *("add_objects", "remove_objects", "reset", "add_mask", "apply_prompt", "prompts", "settings"),
    *("find_object", "set_keypoints", "apply_keypoints", "keypoint_prompts", "overlay_mouse_left"),
)


@dataclass(frozen=True)
class CameraTopics:
    """Where one camera's messages come from; empty for what it lacks."""

    image: str = ""
    camera_info: str = ""
    depth: str = ""

    @property
    def depth_info(self) -> str:
        return self.depth and info_beside(self.depth)

    @property
    def looks_rectified(self) -> bool:
        return bool({"rect", "rectified"} & set(re.split("[/_]", self.image)))


def info_beside(image_topic: str) -> str:
    """The `camera_info` topic that goes with an image topic."""
    base = without_transport(image_topic)
    if base.endswith("/image/data"):  # As the RealSense SDK records.
        return base.removesuffix("image/data") + "info/camera_info"
    return re.sub(r"[^/]*$", "camera_info", base, count=1)


def keypoint_prompts_beside(prompts: str) -> str:
    return prompts and prompts.removesuffix("prompts") + "keypoint_prompts"


def without_transport(topic: str) -> str:
    return _TRANSPORT.sub("", topic)


def with_transport(topic: str, transport: str) -> str:
    return f"{without_transport(topic)}/compressed" if transport == "compressed" else topic


def image_type(topic: str) -> str:
    return COMPRESSED_IMAGE if _TRANSPORT.search(topic) else IMAGE


def below(node: str, output: str) -> str:
    return output if output.startswith("/") else f"{node}/{output}"


def camera_node_name(camera: str) -> str:
    """The node of one of a process's several cameras."""
    _check_token(camera)
    return f"{NODE_NAME}_{camera}"


def object_outputs(name: str) -> dict[str, str]:
    """The topics of the object with this name, and their types."""
    check_object_names([name])
    return {f"{name}/{output}": kind for output, kind in OBJECT_OUTPUTS.items()}


def check_object_names(names: Iterable[str]) -> None:
    """An empty name stands for the default one."""
    for name in filter(None, names):
        _check_token(name)
        if name in _RESERVED:
            raise InputError(f"the name {name!r} clashes with one of the node's own")


def _check_token(name: str) -> None:
    if not _TOKEN.fullmatch(name):
        raise InputError(
            f"the name {name[:80]!r} cannot be a topic; use a letter, then up to 63 letters, "
            "digits and single underscores"
        )

"""Start the tracker on one camera or several, and optionally RViz and a recorder."""

import re
from dataclasses import fields
from pathlib import Path

import yaml
from ament_index_python import get_package_share_path
from launch import Action, LaunchContext, LaunchDescription
from launch.actions import DeclareLaunchArgument, ExecuteProcess, OpaqueFunction
from launch.conditions import IfCondition
from launch.substitutions import LaunchConfiguration
from launch_ros.actions import Node
from launch_ros.parameter_descriptions import ParameterValue
from launch_ros.utilities import prefix_namespace

from bmvos_ros.ros.parameters import Parameters
from bmvos_ros.stream import topics

CONFIG = get_package_share_path("bmvos_ros") / "config"
INPUTS = "image", "camera_info", "depth"
ARGUMENTS = {
    "image": ("image", "The camera's Image or CompressedImage topic"),
    "camera_info": ("", "Its CameraInfo topic; empty is the sibling of `image`"),
    "depth": ("", "Depth that is registered to `image`"),
    "cameras": ("", "Names of several cameras, separated by commas, as their topics then are"),
    "namespace": ("", "The node's namespace"),
    "params_file": (str(CONFIG / "tracker.yaml"), "A YAML file of parameters"),
    "record": ("", "A new folder to record a replayable bag in"),
    "rviz": ("false", "Whether to start RViz"),
    "fixed_frame": ("", "RViz's fixed frame; empty is `target_frame`, else camera_link"),
}
# Arguments that override the parameter of the same name, unless left empty.
OVERRIDES = {item.name: (item.type, item.metadata["description"]) for item in fields(Parameters)}
OVERRIDES["use_sim_time"] = bool, "Whether to follow /clock"


def start(context: LaunchContext) -> list[Action]:
    given = context.launch_configurations
    overrides = {
        name: ParameterValue(LaunchConfiguration(name), value_type=value_type)
        for name, (value_type, _) in OVERRIDES.items()
        if given[name]
    }
    names = [name.strip() for name in given["cameras"].split(",") if given["cameras"]]
    cameras = topics_by_node(given, [*map(topics.camera_node_name, names)] or [topics.NODE_NAME])
    tracker = Node(
        package="bmvos_ros",
        executable="tracker",
        namespace=given["namespace"],
        arguments=names,
        parameters=[LaunchConfiguration("params_file"), overrides],
        remappings=[
            (f"{node}:{name}", topic)
            for node, inputs in cameras.items()
            for name, topic in inputs.items()
            if topic
        ],
        output="screen",
    )
    first = next(iter(cameras))
    fixed_frame = given["fixed_frame"] or given["target_frame"] or "camera_link"
    rviz = Node(
        package="rviz2",
        executable="rviz2",
        namespace=given["namespace"],
        arguments=["-d", str(CONFIG / "tracker.rviz"), "-f", fixed_frame],
        parameters=[{"use_sim_time": overrides.get("use_sim_time", False)}],
        remappings=[(f"bmvos/{shown}", f"{first}/{shown}") for shown in ("overlay", "markers")],
        condition=IfCondition(LaunchConfiguration("rviz")),
    )
    return [rviz, *([recorder(given, cameras)] if given["record"] else []), tracker]


def topics_by_node(given: dict[str, str], nodes: list[str]) -> dict[str, dict[str, str]]:
    cameras: dict[str, dict[str, str]] = {node: {} for node in nodes}
    for name in INPUTS:
        listed = given[name].split(",") if given[name] else [""] * len(nodes)
        if len(listed) != len(nodes):
            raise ValueError(
                f"{name} has {len(listed)} topic(s) for {len(nodes)} name(s) in cameras"
            )
        for node, topic in zip(nodes, listed, strict=True):
            cameras[node][name] = topic.strip()
    return cameras


def recorder(given: dict[str, str], cameras: dict[str, dict[str, str]]) -> Action:
    folder = Path(given["record"]).expanduser().absolute()
    if folder.exists():
        raise FileExistsError(f"record: {folder} already exists, and a bag is never overwritten")
    nested = prefix_namespace(given.get("ros_namespace"), given["namespace"]) or ""
    namespace = f"/{nested.strip('/')}".rstrip("/")
    recorded = {"/tf", "/tf_static"}
    for node, inputs in cameras.items():
        transport = given["image_transport"] or transport_in_file(given["params_file"], node)
        image = topics.with_transport(inputs["image"] or "image", transport)
        depth = inputs["depth"] or "depth"
        info = inputs["camera_info"] or topics.info_beside(image)
        own = [
            f"{node}/{output}" for output in ("settings", "prompts", "keypoint_prompts", "objects")
        ]
        recorded |= {
            topics.below(namespace, t)
            for t in (image, info, depth, topics.info_beside(depth), *own)
        }
    # A pattern is the one way to name topics that Humble and later releases share.
    pattern = f"^({'|'.join(map(re.escape, sorted(recorded)))})$"
    command = ["ros2", "bag", "record", "--output", str(folder), "--regex", pattern]
    # Closing a large bag takes longer than launch's usual five seconds.
    return ExecuteProcess(cmd=command, name="recorder", output="screen", sigterm_timeout="60")


def transport_in_file(path: str, node: str) -> str:
    transport = ""
    for name, section in (yaml.safe_load(Path(path).read_bytes()) or {}).items():
        if name.rpartition("/")[2] in ("**", "*", node):
            transport = section.get("ros__parameters", {}).get("image_transport", transport)
    return transport


def generate_launch_description() -> LaunchDescription:
    arguments = ARGUMENTS | {name: ("", text) for name, (_, text) in OVERRIDES.items()}
    declarations = [
        DeclareLaunchArgument(name, default_value=default, description=description)
        for name, (default, description) in arguments.items()
    ]
    return LaunchDescription([*declarations, OpaqueFunction(function=start)])

"""Play a bag to the tracker, with the topics, settings and prompts that were recorded."""

import json
import subprocess
from pathlib import Path

from ament_index_python import get_package_prefix
from launch import Action, LaunchContext, LaunchDescription
from launch.actions import (
    DeclareLaunchArgument,
    ExecuteProcess,
    IncludeLaunchDescription,
    OpaqueFunction,
    RegisterEventHandler,
    Shutdown,
)
from launch.conditions import IfCondition
from launch.event_handlers import OnProcessExit
from launch.events.process import ProcessExited
from launch.substitutions import LaunchConfiguration

from bmvos_ros.stream import topics

PROGRAMS = Path(get_package_prefix("bmvos_ros"), "lib", "bmvos_ros")
FLAGS = {"image": "--topic", "camera_info": "--camera-info", "depth": "--depth"}


def inspect(bag: str, given: dict[str, str]) -> dict:
    """Launch's interpreter may lack the libraries that read bags, so our own program does."""
    options = [f"{flag}={given[name]}" for name, flag in FLAGS.items() if given.get(name)]
    reply = subprocess.run(
        [PROGRAMS / "bmvos", "inspect", bag, *options], capture_output=True, text=True
    )
    if reply.returncode:
        raise ValueError(reply.stderr.strip())
    return json.loads(reply.stdout)


def start(context: LaunchContext) -> list[Action]:
    given = context.launch_configurations
    bag = str(Path(given["bag"]).expanduser().absolute())
    recording = inspect(bag, given)
    inputs, prompts = topics.CameraTopics(**recording["topics"]), recording["prompts"]
    # The bag's /tf holds the first run's object frames, which these must not clash with.
    defaults = recording["settings"] | {"use_sim_time": True, "frame_prefix": "replay"}
    arguments = {name: given.get(name) or str(value) for name, value in defaults.items()}

    node = "/".join(filter(None, [given.get("namespace", "").strip("/"), topics.NODE_NAME]))
    marks = topics.keypoint_prompts_beside(prompts)
    played = [*recording["topics"].values(), inputs.depth_info, prompts, marks, "/tf", "/tf_static"]
    # Discovery can take a whole announcement period, 3 s, and would lose the first frames.
    command = ["ros2", "bag", "play", bag, "--clock", "--delay", "4", "--rate", given["rate"]]
    command += ["--disable-keyboard-controls", "--topics", *sorted(set(filter(None, played)))]
    remaps = f"{prompts}:=/{node}/apply_prompt", f"{marks}:=/{node}/apply_keypoints"
    command += ["--remap", *remaps] * bool(prompts)
    command += ["--loop"] * IfCondition(LaunchConfiguration("loop")).evaluate(context)
    player = ExecuteProcess(cmd=command, name="player", output="screen")
    waiter = ExecuteProcess(
        cmd=[str(PROGRAMS / "target"), "wait", f"--node={node}", "--timeout=300"], output="screen"
    )

    def on_exit(event: ProcessExited, context: LaunchContext) -> Action | None:
        if context.is_shutdown:
            return None
        if event.action is waiter and not event.returncode:
            return player
        watching = IfCondition(LaunchConfiguration("rviz")).evaluate(context)
        return None if event.action is player and watching else Shutdown()

    tracker = IncludeLaunchDescription(
        str(Path(__file__).with_name("tracker.launch.py")),
        launch_arguments=(arguments | recording["topics"]).items(),
    )
    return [RegisterEventHandler(OnProcessExit(on_exit=on_exit)), tracker, waiter]


def generate_launch_description() -> LaunchDescription:
    return LaunchDescription(
        [
            DeclareLaunchArgument("bag", description="A ROS 2 bag, such as one from `record:=`"),
            DeclareLaunchArgument("rate", default_value="1", description="Speed of playback"),
            DeclareLaunchArgument("loop", default_value="false", description="Whether to repeat"),
            OpaqueFunction(function=start),
        ]
    )

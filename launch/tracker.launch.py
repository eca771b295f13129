"""Start the tracker node on a camera topic."""

from launch import LaunchContext, LaunchDescription
from launch.actions import DeclareLaunchArgument, OpaqueFunction
from launch.substitutions import LaunchConfiguration, PathJoinSubstitution
from launch_ros.actions import Node
from launch_ros.parameter_descriptions import ParameterValue
from launch_ros.substitutions import FindPackageShare

# Arguments that override the parameter of the same name, unless left empty.
OVERRIDES = {
    "model": (str, "fast or paper"),
    "weights": (str, "A weights file"),
    "device": (str, "auto, cpu, cuda or cuda:N"),
    "working_size": (int, "Larger frames are shrunk to this shorter side, in pixels"),
    "image_transport": (str, "raw or compressed"),
    "use_sim_time": (bool, "Whether to follow /clock"),
}


def start_tracker(context: LaunchContext) -> list[Node]:
    overrides = {
        name: ParameterValue(LaunchConfiguration(name), value_type=value_type)
        for name, (value_type, _) in OVERRIDES.items()
        if LaunchConfiguration(name).perform(context)
    }
    return [
        Node(
            package="bmvos_ros",
            executable="tracker",
            name="bmvos",
            namespace=LaunchConfiguration("namespace"),
            parameters=[LaunchConfiguration("params_file"), overrides],
            remappings=[("image", LaunchConfiguration("image"))],
            output="screen",
        )
    ]


def generate_launch_description() -> LaunchDescription:
    defaults = PathJoinSubstitution([FindPackageShare("bmvos_ros"), "config", "tracker.yaml"])
    arguments = [
        ("image", "image", "The camera's Image or CompressedImage topic"),
        ("namespace", "", "The node's namespace"),
        ("params_file", defaults, "A YAML file of parameters"),
        *((name, "", description) for name, (_, description) in OVERRIDES.items()),
    ]
    declarations = [
        DeclareLaunchArgument(name, default_value=default, description=description)
        for name, default, description in arguments
    ]
    return LaunchDescription([*declarations, OpaqueFunction(function=start_tracker)])

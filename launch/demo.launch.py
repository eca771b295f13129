"""The tracker on a built-in RGB-D scene, with no camera."""

from pathlib import Path

from ament_index_python import get_packages_with_prefixes
from launch import LaunchDescription
from launch.actions import DeclareLaunchArgument, IncludeLaunchDescription
from launch.substitutions import LaunchConfiguration
from launch_ros.actions import Node


def generate_launch_description() -> LaunchDescription:
    has_rviz = str("rviz2" in get_packages_with_prefixes()).lower()
    wiring = {
        "image": "demo_camera/image",
        "depth": "demo_camera/depth/compressed",
        "fixed_frame": "demo_world",
    }
    return LaunchDescription(
        [
            DeclareLaunchArgument(
                "rviz", default_value=has_rviz, description="Whether to start RViz"
            ),
            IncludeLaunchDescription(
                str(Path(__file__).with_name("tracker.launch.py")), launch_arguments=wiring.items()
            ),
            Node(
                package="bmvos_ros",
                executable="demo_camera",
                namespace=LaunchConfiguration("namespace"),
                output="screen",
            ),
        ]
    )

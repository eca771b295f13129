"""The tracker on a RealSense whose driver runs with `align_depth.enable:=true`."""

from pathlib import Path

from launch import LaunchDescription
from launch.actions import DeclareLaunchArgument, IncludeLaunchDescription
from launch.substitutions import LaunchConfiguration


def generate_launch_description() -> LaunchDescription:
    driver = LaunchConfiguration("driver")
    return LaunchDescription(
        [
            DeclareLaunchArgument(
                "driver", default_value="/camera/camera", description="The driver's node"
            ),
            DeclareLaunchArgument(
                "image", default_value=[driver, "/color/image_raw"], description="The colour topic"
            ),
            DeclareLaunchArgument(
                "depth",
                default_value=[driver, "/aligned_depth_to_color/image_raw"],
                description="The aligned depth topic",
            ),
            IncludeLaunchDescription(str(Path(__file__).with_name("tracker.launch.py"))),
        ]
    )

import contextlib
import uuid

import pytest


@pytest.fixture
def start(tmp_path):
    """Start a tracker in a namespace of its own; return a robot with its process and log."""
    from ros_harness import Robot, executable, running

    def start_tracker(*arguments, launch=False):
        namespace, log = f"/test_{uuid.uuid4().hex}", tmp_path / "node.log"
        command = [executable("tracker"), "--ros-args", "-r", f"__ns:={namespace}"]
        if launch:
            command = [
                "ros2",
                "launch",
                "bmvos_ros",
                "tracker.launch.py",
                f"namespace:={namespace}",
            ]
        robot = stack.enter_context(contextlib.closing(Robot(namespace)))
        robot.process, robot.log = stack.enter_context(running([*command, *arguments], log)), log
        return robot

    with contextlib.ExitStack() as stack:
        yield start_tracker


@pytest.fixture
def robot(start, scene):
    """A robot whose camera has shown the tracker the scene's first frame."""
    robot = start("-p", "device:=cpu")
    robot.plug_in()
    robot.show(scene[0][0])
    return robot

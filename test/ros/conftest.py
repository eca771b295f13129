import contextlib
import uuid

import pytest


@pytest.fixture
def start(tmp_path):
    """Start a tracker in a namespace of its own; return a robot with its process and log."""
    from ros_harness import Robot, executable, patched_tracker, running

    def start_tracker(*arguments, launch="", patch="", cameras=()):
        namespace = f"/test_{uuid.uuid4().hex}"
        log = tmp_path / f"{namespace[1:]}.log"
        command = patched_tracker(patch) if patch else [executable("tracker")]
        command += [*cameras, "--ros-args", "-r", f"__ns:={namespace}"]
        if launch:
            command = ["ros2", "launch", "bmvos_ros", launch, f"namespace:={namespace}"]
            command += [f"cameras:={','.join(cameras)}"] * bool(cameras)
        robot = Robot(namespace, "_".join(["bmvos", *cameras[:1]]))
        stack.callback(robot.close)
        stack.callback(lambda: print(log.read_text()))  # Shown if the test fails.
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

import signal

import numpy as np
import pytest

pytest.importorskip("bmvos_ros.msg", reason="needs ROS 2 and the built messages: run `make test`")
pytest.importorskip("ros2launch")

from bmvos_ros.msg import KeypointArray
from bmvos_ros.srv import SetKeypoints
from geometry_msgs.msg import Point
from ros_harness import (
    assert_on,
    calibration,
    to_image,
    to_jpeg,
)
from sensor_msgs.msg import CameraInfo, CompressedImage, Image
from std_msgs.msg import Header
from std_srvs.srv import Trigger

TRACKER = "tracker.launch.py"


def interrupt(process):
    process.send_signal(signal.SIGINT)
    assert process.wait(90) == 0


def test_one_camera(start, scene):
    robot = start("image:=front/image_raw", "device:=cpu", "working_size:=200", launch=TRACKER)
    robot.plug_in(topic="front/image_raw")
    robot.show(scene[0][0])
    robot.add(scene[0][1])
    assert_on(robot.show(scene[1][0]).objects[0], scene[1][1] == 1)


def test_several_cameras(start, scene):
    robot = start("image:=a/compressed, b", launch=TRACKER, cameras=["front", "rear"])
    robot.plug_in(kind=CompressedImage, topic="a/compressed")
    assert robot.show(scene[0][0], encode=to_jpeg).image_width == 426
    assert robot.spin_until(lambda: "/b with" in robot.log.read_text())


def test_the_realsense_preset(start, scene):
    robot = start(launch="realsense.launch.py")
    robot.plug_in(topic="/camera/camera/color/image_raw")
    info = robot.node.create_publisher(CameraInfo, "/camera/camera/color/camera_info", 10)
    depth = robot.node.create_publisher(
        Image, "/camera/camera/aligned_depth_to_color/image_raw", 10
    )

    def driver(picture, header):
        info.publish(calibration(header, 426, 240))
        depth.publish(to_image(np.full((240, 426), 700, np.uint16), header))
        return to_image(picture, header)

    robot.show(scene[0][0])
    robot.add(scene[0][1])
    answer = robot.show(scene[0][0], lambda: robot.answers[-1].objects[0].position_valid, driver)
    assert answer.objects[0].position.z == 0.7


def test_the_demo(start):
    robot = start("rviz:=false", launch="demo.launch.py")
    assert robot.spin_until(
        lambda: robot.answers and sum(i.velocity_valid for i in robot.answers[-1].objects) == 2
    )
    assert {item.name: item.position.z for item in robot.answers[-1].objects} == {
        "mug": 0.8,
        "ball": 0.65,
    }
    interrupt(robot.process)
    assert "Traceback" not in robot.log.read_text()


def test_an_existing_folder_is_not_recorded_over(start, tmp_path):
    robot = start(f"record:={tmp_path}", launch=TRACKER)
    assert robot.process.wait(60)
    assert "never overwritten" in robot.log.read_text()


def test_a_replay_reproduces_the_recorded_run(start, scene, tmp_path):
    pytest.importorskip("ros2bag")
    bag = tmp_path / "my run: 1"
    live = start("image:=cam/image", "working_size:=160", f"record:={bag}", launch=TRACKER)
    live.plug_in(topic="cam/image")
    live.show(scene[0][0], until=lambda: live.camera.get_subscription_count() == 2)
    live.spin_until(lambda: False, 1)
    live.show(scene[0][0])
    live.add(scene[0][1], names=["mug", "ball"])
    marks = {
        "keypoints": [Point(x=82.0, y=135.0)],
        "mask": to_image(np.uint8(scene[0][1] == 1), Header()),
    }
    assert live.call(SetKeypoints, "set_keypoints", name="mug", **marks).success
    for frame, _ in scene[1:13]:
        live.spin_until(lambda: False, 0.4)  # Slow enough that the replay drops nothing.
        live.show(frame)
    live.call(Trigger, "reset")
    live.spin_until(lambda: False, 0.4)
    live.show(scene[13][0])
    interrupt(live.process)

    replay = start(f"bag:={bag}", launch="replay.launch.py")
    points = replay.listen(KeypointArray, "mug/keypoints")
    assert replay.spin_until(lambda: replay.process.poll() is not None)
    replay.spin_until(lambda: False, 0.5)
    assert replay.answers[-13:] == live.answers[-13:]
    assert len(replay.answers[-2].objects) == 2
    assert points[-1].keypoints[0].visible

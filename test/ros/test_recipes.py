"""The recipes for a webcam and for a grasp point, and the example that steers."""

import signal
import subprocess
import sys
import uuid

import pytest

pytest.importorskip("bmvos_ros.msg", reason="needs ROS 2 and the built messages: run `make test`")

import numpy as np
from bmvos_ros.msg import KeypointArray, TrackedObject, TrackedObjectArray
from geometry_msgs.msg import Point, Twist, TwistStamped
from manual import commands
from rclpy.qos import qos_profile_sensor_data
from ros_harness import Robot, calibration, executable, running, to_image
from sensor_msgs.msg import CameraInfo, Image, RegionOfInterest
from std_msgs.msg import Header

from bmvos_ros.media.pictures import read_picture, write_labels, write_picture

RECIPES = "docs/recipes.md"


def target(robot, folder, *words):
    command = [executable("target"), *words, f"--node={robot.node.get_namespace()}/bmvos"]
    with subprocess.Popen(command, cwd=folder) as client:
        assert robot.spin_until(lambda: client.poll() is not None)
    return client.returncode


def following(robot, log, *arguments):
    namespace = ["--ros-args", "-r", f"__ns:={robot.node.get_namespace()}"]
    return running([sys.executable, executable("follow.py"), "mug", *arguments, *namespace], log)


def test_a_webcam_is_followed_until_it_goes_dark_or_silent(start, scene, tmp_path):
    robot, (frame, labels), orders = start("-p", "device:=cpu"), scene[0], []
    robot.plug_in(qos_profile_sensor_data)
    robot.node.create_subscription(Twist, "cmd_vel", orders.append, 10)
    info, showing = robot.node.create_publisher(CameraInfo, "camera_info", 10), [frame[::2, ::2]]

    def webcam():
        header = Header(stamp=robot.node.get_clock().now().to_msg(), frame_id="default_cam")
        info.publish(CameraInfo(header=header, width=213, height=120))  # Never calibrated.
        for picture in showing:
            robot.camera.publish(to_image(picture, header))

    def is_moving(wanted):
        return robot.spin_until(lambda: orders and (orders[-1] != Twist()) == wanted)

    robot.node.create_timer(0.1, webcam)
    with following(robot, tmp_path / "log") as follower:
        assert is_moving(False)
        snapshot, add = commands(RECIPES, "target", "Follow an object with a webcam")
        assert target(robot, tmp_path, *snapshot) == 0
        np.testing.assert_array_equal(read_picture(tmp_path / "frame.png"), showing[0])
        assert target(robot, tmp_path, *snapshot) == 2
        write_labels(tmp_path / "mask.png", np.uint8(labels[::2, ::2] == 1))
        assert target(robot, tmp_path, *add) == 0
        assert is_moving(True)
        assert orders[-1].angular.z > 0.4  # The mug is on the left.
        assert orders[-1].linear.x > 0
        assert "calibrated" not in robot.log.read_text()
        for pictures in [0 * showing[0]], []:
            showing[:] = pictures
            assert is_moving(False)
            showing[:] = [frame[::2, ::2]]
            assert is_moving(True)
        follower.send_signal(signal.SIGTERM)
        assert is_moving(False)
        assert follower.wait(30) == 0
    log = (tmp_path / "log").read_text()
    assert "mug is not in view" in log
    assert "Traceback" not in log


def test_old_frames_do_not_steer(tmp_path):
    robot, orders, age_s, log = Robot(f"/test_{uuid.uuid4().hex}"), [], [0], tmp_path / "log"
    robot.node.create_subscription(TwistStamped, "cmd_vel", orders.append, 10)
    tracker = robot.node.create_publisher(TrackedObjectArray, "bmvos/objects", 10)
    box = RegionOfInterest(width=90, height=90)
    mug = TrackedObject(name="mug", state=TrackedObject.TRACKING, centroid=Point(x=75.0), box=box)

    def publish():
        news = TrackedObjectArray(image_width=100, image_height=100, objects=[mug])
        news.header.stamp = robot.node.get_clock().now().to_msg()
        news.header.stamp.sec -= age_s[0]
        tracker.publish(news)

    robot.node.create_timer(0.05, publish)
    with following(robot, log, "--stamped"):
        assert robot.spin_until(lambda: orders and orders[-1].twist.angular.z == -0.5)
        assert orders[-1].twist.linear.x == 0  # It is close enough.
        age_s[0] = 2
        assert robot.spin_until(lambda: orders[-1].twist == Twist())
        assert robot.spin_until(lambda: "frames are old" in log.read_text())
    robot.close()


def test_a_marked_part_gets_its_position_in_metres(start, scene, tmp_path):
    robot, (frame, labels) = start("-p", "device:=cpu"), scene[0]
    robot.plug_in()
    info = robot.node.create_publisher(CameraInfo, "camera_info", 10)
    depth = robot.node.create_publisher(Image, "depth", 10)

    def camera(picture, header):
        info.publish(calibration(header, 426, 240))
        depth.publish(to_image(np.array([1500, 800, 650], np.uint16)[labels], header))
        return to_image(picture, header)

    write_picture(tmp_path / "frame.png", frame)
    write_labels(tmp_path / "mask.png", np.uint8(labels == 1))
    (tmp_path / "grasp.json").write_text('{"handle": [82, 135]}')
    robot.show(frame, encode=camera)
    heard = robot.listen(KeypointArray, "cup/keypoints")
    for words in commands(RECIPES, "target", "A grasp point in metres")[1:]:
        assert target(robot, tmp_path, *words) == 0
    robot.show(frame, lambda: heard and heard[-1].keypoints[0].position_valid, camera)
    at = heard[-1].keypoints[0].position
    assert (at.x, at.y, at.z) == pytest.approx((-0.261, 0.031, 0.8), abs=0.01)

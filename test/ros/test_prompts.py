import json
import math
import signal
import subprocess

import numpy as np
import psutil
import pytest

pytest.importorskip("bmvos_ros.msg", reason="needs ROS 2 and the built messages: run `make test`")

from bmvos_ros.msg import KeypointArray, KeypointPrompt
from bmvos_ros.srv import FindObject, RemoveObjects, SetKeypoints
from geometry_msgs.msg import Point, PointStamped
from lifecycle_msgs.msg import Transition
from lifecycle_msgs.srv import ChangeState
from PIL import Image as Picture
from ros_harness import LATCHED, assert_on, executable
from sensor_msgs.msg import Image
from std_msgs.msg import Header

BOX = [55.0, 95.0, 140.0, 180.0]


def ask(robot, **fields):
    client = robot.node.create_client(FindObject, "bmvos/find_object")
    assert client.wait_for_service(30)
    return client.call_async(FindObject.Request(**fields))


def helpers(robot):
    children = psutil.Process(robot.process.pid).children()
    return [child for child in children if "spawn_main" in " ".join(child.cmdline())]


def test_every_way_of_pointing(robot, scene, tmp_path):
    """One node for all, since loading the models takes most of the time."""

    def tracking():
        return [item.name for item in robot.answers[-1].objects if item.state == item.TRACKING]

    def target(*words):
        node = f"--node={robot.node.get_namespace()}/bmvos"
        done = subprocess.run(
            [executable("target"), *words, node], capture_output=True, text=True, cwd=tmp_path
        )
        return done.stdout + done.stderr

    def publisher(kind, topic):
        made = robot.node.create_publisher(kind, topic, 10)
        assert robot.spin_until(made.get_subscription_count)
        return made

    # A box with a keypoint. Frames are answered meanwhile, and the object catches up.
    points = robot.listen(KeypointArray, "mug/keypoints")
    recorded = robot.listen(KeypointPrompt, "keypoint_prompts", LATCHED)
    reply = ask(
        robot, box=BOX, name="mug", keypoint_names=["logo"], keypoints=[Point(x=82.0, y=135.0)]
    )
    assert robot.spin_until(lambda: helpers(robot))
    for frame, _ in scene[1:11]:
        assert not robot.show(frame).objects
    assert robot.spin_until(reply.done)
    assert (reply.result().message, reply.result().id) == ("tracking mug (id 1)", 1)
    frame, labels = scene[10]
    (mug,) = robot.show(frame, lambda: points and points[-1].keypoints[0].visible).objects
    assert_on(mug, labels == 1)
    (logo,) = points[-1].keypoints
    assert math.dist((logo.pixel.x, logo.pixel.y), (mug.centroid.x - 8, mug.centroid.y)) < 6
    assert (logo.name, logo.position_valid, recorded[0].keypoint_names) == ("logo", False, ["logo"])

    # A double click in rqt_image_view is one object.
    y, x = np.argwhere(labels == 2).mean(0)
    rqt = publisher(Point, "bmvos/overlay_mouse_left")
    for _ in range(2):
        rqt.publish(Point(x=x, y=y))
    assert_on(robot.show(frame, lambda: len(tracking()) == 2).objects[1], labels == 2)
    assert target("add", "--box", "9", "9", "5", "20").endswith("then its bottom right\n")
    assert target("add", "--click", str(x), str(y), "--id", "2") == "tracking object_2 (id 2)\n"
    assert len(robot.show(frame).objects) == 2

    # Foxglove's clicks count only on this camera's overlay.
    robot.call(RemoveObjects, "remove_objects", ids=[1, 2])
    foxglove, overlays = (
        publisher(PointStamped, "/foxglove/cursor/click"),
        robot.listen(Image, "overlay"),
    )
    robot.show(frame, lambda: overlays)
    foxglove.publish(PointStamped(header=Header(frame_id="other"), point=mug.centroid))
    foxglove.publish(PointStamped(header=overlays[-1].header, point=Point(x=x, y=y)))
    assert_on(*robot.show(frame, tracking).objects, labels == 2)

    # A photo waits for its object.
    Picture.fromarray(scene[0][0][85:190, 45:150]).save(tmp_path / "mug.png")
    (tmp_path / "points.json").write_text(json.dumps({"rim": [39, 20]}))
    robot.show(0 * frame)
    said = target("add", "--photo", "mug.png", "--keypoints", "points.json", "--name", "mug")
    assert said == "looking for mug (id 4)\n"
    assert robot.show(0 * frame, lambda: points[-1].id == 4).objects[1].state == mug.LOST
    assert math.isnan(points[-1].keypoints[0].pixel.x)
    assert_on(robot.show(frame, lambda: points[-1].keypoints[0].visible).objects[1], labels == 1)
    assert (
        target("keypoints", "mug", "points.json", "--photo", "mug.png")
        == "mug (id 4) has 1 keypoint(s)\n"
    )
    assert "no object 'jug'" in robot.call(SetKeypoints, "set_keypoints", name="jug").message


def test_nothing_that_befalls_a_request_stops_the_node(robot, scene):
    def change(transition):
        return robot.call(ChangeState, "change_state", transition=Transition(id=transition)).success

    reply = ask(robot, box=BOX)
    assert robot.spin_until(lambda: helpers(robot))
    helpers(robot)[0].kill()
    assert robot.spin_until(reply.done)
    assert "ended with status -9" in reply.result().message
    assert not robot.show(scene[0][0]).objects

    reply = ask(robot, box=BOX)
    assert robot.spin_until(lambda: helpers(robot))
    assert change(Transition.TRANSITION_ACTIVE_SHUTDOWN)
    assert robot.spin_until(reply.done)
    assert "deactivated meanwhile" in reply.result().message
    (helper,) = helpers(robot)
    robot.process.send_signal(signal.SIGTERM)
    assert robot.process.wait(30) == 0
    assert not helper.is_running()
    assert "Traceback" not in robot.log.read_text()


def test_without_the_extra_the_reply_says_what_to_install(start, scene, tmp_path, monkeypatch):
    (tmp_path / "transformers.py").write_text("raise ModuleNotFoundError(name='transformers')")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=":")
    robot = start()
    robot.plug_in()
    robot.show(scene[0][0])
    reply = robot.call(FindObject, "find_object", box=BOX)
    assert not reply.success
    assert reply.message.endswith("-m pip install 'path/to/bmvos_ros[prompts]'")

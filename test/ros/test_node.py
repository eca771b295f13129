import math
import shutil
import signal
import subprocess
import sys

import cv2
import numpy as np
import pytest

pytest.importorskip("bmvos_ros.msg", reason="needs ROS 2 and the built messages: run `make test`")

from bmvos_ros.msg import TrackedObject
from bmvos_ros.srv import AddObjects, RemoveObjects
from builtin_interfaces.msg import Time
from geometry_msgs.msg import PointStamped
from rclpy.qos import ReliabilityPolicy, qos_profile_sensor_data
from ros_harness import executable
from sensor_msgs.msg import CompressedImage, Image
from std_msgs.msg import Header
from std_srvs.srv import Trigger

from bmvos_ros.media.pictures import write_labels
from bmvos_ros.ros.conversion import to_bytes_field, to_image, to_picture


def pixels(image):
    return np.asarray(image.data).reshape(image.height, image.width)


def assert_on(item, mask):
    assert item.state == TrackedObject.TRACKING
    assert math.dist((item.centroid.y, item.centroid.x), np.argwhere(mask).mean(0)) < 4


def test_every_topic_agrees_with_python(robot, scene, tracker):
    reply = robot.add(scene[0][1], names=["mug", ""])
    assert (reply.success, list(reply.ids)) == (True, [1, 2])
    kinds = {"mug/mask": Image, "object_2/centroid": PointStamped, "labels": Image}
    kinds |= {"overlay": Image, "overlay/compressed": CompressedImage}
    topics = [robot.listen(kind, topic) for topic, kind in kinds.items()]
    robot.show(scene[0][0], until=lambda: all(topics))

    assert robot.add(scene[0][1], ids=[1, 2]).success  # Both start from the same state.
    tracker.add(*scene[0])
    for frame, truth in scene[1:6]:
        answer, expected = robot.show(frame), tracker.step(frame)
        assert robot.spin_until(
            lambda stamp=answer.header.stamp: all(t[-1].header.stamp == stamp for t in topics)
        )
        mask, centroid, labels, overlay, jpeg = (topic[-1] for topic in topics)
        np.testing.assert_array_equal(pixels(labels), expected.labels)
        np.testing.assert_array_equal(pixels(mask), 255 * (expected.labels == 1))
        assert_on(answer.objects[0], truth == 1)
        assert [item.area for item in answer.objects] == [item.area for item in expected.objects]
        assert (centroid.point.x, centroid.point.y) == expected.objects[1].centroid
        assert (centroid.header.frame_id, mask.header.frame_id) == ("", "camera_optical")
        change = np.abs(to_picture(overlay).astype(int) - frame).sum(2)
        assert np.median(change[truth > 0]) > 50
        assert np.median(change[truth == 0]) == 0
        assert np.abs(to_picture(jpeg).astype(int) - to_picture(overlay)).mean() < 5


def test_a_lost_object_has_no_position(robot, scene):
    robot.add(np.uint8(scene[0][1] == 1))
    centroids = robot.listen(PointStamped, "object_1/centroid")
    robot.show(scene[1][0], until=lambda: centroids)
    dark = robot.show(0 * scene[1][0])
    back = robot.show(scene[2][0])
    assert robot.spin_until(lambda: centroids[-1].header.stamp == back.header.stamp)
    assert dark.objects[0].state == TrackedObject.LOST
    assert math.isnan(dark.objects[0].centroid.x)
    assert dark.header.stamp not in [point.header.stamp for point in centroids]


def test_a_mask_belongs_to_its_stamp_or_its_image(robot, scene):
    early = robot.answers[-1].header.stamp
    robot.show(scene[22][0])
    assert robot.add(np.uint8(scene[0][1] == 1), early).success
    assert robot.add(np.uint8(scene[3][1] == 2), image=to_image(scene[3][0], Header())).success
    for frame, _ in scene[23:26]:
        answer = robot.show(frame)
    for item in answer.objects:
        assert_on(item, scene[25][1] == item.id)


def test_removing_an_object_removes_its_topics(robot, scene):
    robot.add(scene[0][1], names=["mug", "ball"])
    assert robot.spin_until(lambda: robot.node.count_publishers("bmvos/mug/mask"))
    assert robot.call(RemoveObjects, "remove_objects", names=["mug"]).success
    assert [(item.id, item.name) for item in robot.show(scene[1][0]).objects] == [(2, "ball")]
    assert robot.spin_until(lambda: not robot.node.count_publishers("bmvos/mug/mask"))
    assert robot.call(Trigger, "reset").success
    assert not robot.show(scene[2][0]).objects
    assert list(robot.add(np.uint8(scene[2][1] == 1)).ids) == [3]


def test_bad_requests_and_frames_leave_objects_alone(robot, scene):
    mug = np.uint8(scene[0][1] == 1)
    robot.add(mug)
    for message, reply in {
        "empty": robot.add(0 * mug),
        "426x100 but the frame is 426x240": robot.add(mug[:100]),
        "no recent frame": robot.add(mug, Time(sec=9999)),
        "cannot be a topic": robot.add(mug, names=["../cmd_vel"]),
        "clashes": robot.add(mug, names=["overlay"]),
        "0x0": robot.call(AddObjects, "add_objects"),
        "no object 5": robot.call(RemoveObjects, "remove_objects", ids=[1, 5]),
        "give ids or names": robot.call(RemoveObjects, "remove_objects"),
    }.items():
        assert not reply.success
        assert message in reply.message
    robot.camera.publish(Image(height=2, width=2, encoding="sepia"))
    assert robot.spin_until(lambda: "'sepia'" in robot.log.read_text())
    (item,) = robot.show(scene[1][0]).objects
    assert_on(item, scene[1][1] == 1)
    assert "Traceback" not in robot.log.read_text()


def test_the_cameras_reliability_is_adopted_across_restarts(start, scene):
    robot = start("-p", "use_sim_time:=true")
    assert robot.spin_until(lambda: "found no publisher" in robot.log.read_text())
    assert "no frame has arrived" in robot.add(scene[0][1]).message

    def offered():
        readers = robot.node.get_subscriptions_info_by_topic(robot.camera.topic_name)
        return [reader.qos_profile.reliability for reader in readers]

    robot.plug_in()
    robot.show(scene[0][0], until=lambda: offered() == [ReliabilityPolicy.RELIABLE])
    robot.plug_in(qos_profile_sensor_data)
    robot.show(scene[0][0][:64, :64])
    assert offered() == [ReliabilityPolicy.BEST_EFFORT]


def test_a_compressed_topic_needs_no_setting(start, scene):
    def jpeg(picture, header):
        data = cv2.imencode(".jpg", picture[..., ::-1])[1]
        return CompressedImage(header=header, data=to_bytes_field(data))

    robot = start("-r", "image:=camera/compressed")
    robot.plug_in(kind=CompressedImage, topic="camera/compressed")
    robot.show(scene[0][0], encode=jpeg)
    robot.add(scene[0][1])
    assert_on(robot.show(scene[1][0], encode=jpeg).objects[0], scene[1][1] == 1)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_during_inference_ends_the_node_cleanly(robot, scene, number):
    robot.add(scene[0][1])
    for frame, _ in scene[:10]:
        robot.camera.publish(to_image(frame, robot.header()))
    robot.process.send_signal(number)
    assert robot.process.wait(30) == 0
    assert "Traceback" not in robot.log.read_text()


@pytest.mark.parametrize("setting", ["weights:=nowhere.pth", "working_size:=big", "device:=tpu"])
def test_a_bad_parameter_gets_one_line(start, setting):
    robot = start("-p", setting)
    assert robot.process.wait(60) == 2
    (line,) = robot.log.read_text().splitlines()
    assert setting.partition(":")[0] in line


def test_the_target_client(robot, scene, tmp_path):
    def target(*arguments):
        command = [executable("target"), *arguments, f"--node={robot.node.get_namespace()}/bmvos"]
        client = subprocess.Popen(
            command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
        )
        robot.show(scene[0][0], until=lambda: client.poll() is not None)
        return client.returncode, client.communicate()[0].strip()

    write_labels(tmp_path / "mask.png", np.uint8(scene[0][1] == 1))
    assert target("add", f"--mask={tmp_path}/mask.png", "--name=mug") == (0, "tracking mug (id 1)")
    assert target("list")[1].startswith("1 mug at ")
    assert target("remove", "mug") == (0, "removed mug")
    assert target("remove", "1") == (2, "target: no object 1 is being tracked")


def test_messages_import_without_torch():
    code = "import sys, bmvos_ros.msg, bmvos_ros.srv; print({'torch', 'cv2'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


@pytest.mark.skipif(not shutil.which("ros2"), reason="needs ros2cli and launch_ros")
def test_the_launch_file(start, scene):
    robot = start("image:=front/image_raw", "device:=cpu", "working_size:=200", launch=True)
    robot.plug_in(topic="front/image_raw")
    robot.show(scene[0][0])
    robot.add(scene[0][1])
    assert_on(robot.show(scene[1][0]).objects[0], scene[1][1] == 1)

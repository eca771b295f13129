import math
import subprocess

import cv2
import numpy as np
import pytest

pytest.importorskip("bmvos_ros.msg", reason="needs ROS 2 and the built messages: run `make test`")

from bmvos_ros.msg import Prompt, TrackedObject
from bmvos_ros.srv import AddObjects, RemoveObjects
from builtin_interfaces.msg import Time
from geometry_msgs.msg import PointStamped
from recordings import transform
from ros_harness import LATCHED, assert_on, calibration, executable, parameters, to_image
from sensor_msgs.msg import CameraInfo, CompressedImage, Image
from std_msgs.msg import Header
from std_srvs.srv import Trigger
from visualization_msgs.msg import Marker, MarkerArray

from bmvos_ros.media.encodings import decode_frame, decode_mask
from bmvos_ros.media.pictures import write_labels
from bmvos_ros.ros.conversion import is_installed, make_message, message_class
from bmvos_ros.stream.topics import OUTPUTS, TF_MESSAGE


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
        header, expected = robot.header(), tracker.step(frame)
        robot.camera.publish(to_image(frame, header))  # Once: `show` would repeat a slow frame.
        assert robot.spin_until(
            lambda at=header.stamp: all(t[-1].header.stamp == at for t in [*topics, robot.answers])
        )
        answer = robot.answers[-1]
        mask, centroid, labels, overlay, jpeg = (topic[-1] for topic in topics)
        np.testing.assert_array_equal(decode_mask(labels), expected.labels)
        np.testing.assert_array_equal(decode_mask(mask), 255 * (expected.labels == 1))
        assert_on(answer.objects[0], truth == 1)
        assert [item.area for item in answer.objects] == [item.area for item in expected.objects]
        assert (centroid.point.x, centroid.point.y) == expected.objects[1].centroid
        assert (centroid.header.frame_id, mask.header.frame_id) == ("", "camera_optical")
        change = np.abs(decode_frame(overlay).astype(int) - frame).sum(2)
        assert np.median(change[truth > 0]) > 50
        assert np.median(change[truth == 0]) == 0
        assert np.abs(decode_frame(jpeg).astype(int) - decode_frame(overlay)).mean() < 5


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
    for fault, frame in {
        "'sepia'": Image(height=2, width=2, encoding="sepia"),
        "step 0": Image(height=2, width=2, encoding="mono8"),
        "empty": Image(),
        "the limit is": Image(height=10**5, width=10**5),
    }.items():
        for _ in range(3):
            frame.header = robot.header()
            robot.camera.publish(frame)
            robot.spin_until(lambda: False, 0.03)
        assert robot.spin_until(
            lambda fault=fault: fault in robot.log.read_text().partition("skipped")[2]
        )
    assert robot.log.read_text().count("skipped a frame") == 4
    (item,) = robot.show(scene[1][0]).objects
    assert_on(item, scene[1][1] == 1)
    assert "Traceback" not in robot.log.read_text()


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
    assert target("wait") == (0, "")
    assert "cannot be a topic" in target("add", "--mask=nowhere.png", "--name=my mug")[1]
    assert target("remove", "mug") == (0, "removed mug")
    assert target("remove", "1") == (2, "target: no object 1 is being tracked")


def test_a_late_mask_on_a_topic_catches_up(robot, scene):
    masks = robot.node.create_publisher(Image, "bmvos/add_mask", 1)
    assert robot.spin_until(masks.get_subscription_count)
    early = robot.show(scene[0][0]).header
    for frame, _ in scene[1:30]:
        robot.show(frame)
    masks.publish(to_image(np.uint8(scene[0][1] == 2), early))
    answer = robot.show(
        scene[30][0], until=lambda: any(item.state for item in robot.answers[-1].objects)
    )
    assert_on(answer.objects[0], scene[30][1] == 2)


def test_published_prompts_can_be_obeyed_again(robot, scene):
    robot.add(np.uint8(scene[0][1] == 1), names=["mug"], ids=[7])
    robot.call(Trigger, "reset")
    prompts = robot.listen(Prompt, "prompts", LATCHED)
    replay = robot.node.create_publisher(Prompt, "bmvos/apply_prompt", 5)
    assert robot.spin_until(lambda: len(prompts) == 2 and replay.get_subscription_count())
    addition, removal = prompts
    assert (addition.action, removal.action) == (Prompt.ADD, Prompt.REMOVE)
    np.testing.assert_array_equal(decode_frame(addition.image), scene[0][0])
    replay.publish(Prompt(action=9))
    replay.publish(addition)
    assert robot.spin_until(lambda: len(prompts) == 3)
    (item,) = robot.show(scene[1][0], until=lambda: robot.answers[-1].objects[0].state).objects
    assert (item.id, item.name) == (7, "mug")
    assert_on(item, scene[1][1] == 1)
    replay.publish(removal)
    robot.show(scene[1][0], until=lambda: not robot.answers[-1].objects)


@pytest.mark.parametrize("with_picture", [False, True])
def test_a_mask_file_starts_tracking(start, scene, tmp_path, with_picture):
    write_labels(tmp_path / "mask.png", scene[0][1])
    cv2.imwrite(str(tmp_path / "frame.png"), scene[0][0][..., ::-1])
    options = [f"mask:={tmp_path}/mask.png", "mask_names:=mug, ball"]
    options += [f"mask_image:={tmp_path}/frame.png"] * with_picture
    robot, index = start(*parameters(*options)), 9 * with_picture
    robot.plug_in()
    mug, ball = robot.show(scene[index][0]).objects
    assert (mug.name, ball.name) == ("mug", "ball")
    assert_on(ball, scene[index][1] == 2)


def test_a_mask_file_of_another_size_stays_in_the_diagnostics(start, scene, tmp_path):
    write_labels(tmp_path / "mask.png", scene[0][1][:200])
    robot = start(*parameters(f"mask:={tmp_path}/mask.png"))
    robot.plug_in()
    assert not robot.show(scene[0][0]).objects
    assert "`mask` parameter was not used: the mask is 426x200" in robot.diagnose().message


def test_a_change_of_resolution_changes_the_outputs(robot, scene):
    robot.add(scene[0][1])
    robot.show(scene[1][0])
    answer = robot.show(cv2.resize(scene[2][0], None, fx=2, fy=2))
    assert (answer.image_width, answer.image_height) == (852, 480)
    assert_on(answer.objects[0], (scene[2][1] == 1).repeat(2, 0).repeat(2, 1))
    assert not answer.objects[0].pixel_velocity_valid


@pytest.mark.parametrize("target", ["", "map"])
def test_depth_gives_positions_frames_and_markers(start, scene, target):
    if target:
        pytest.importorskip("tf2_msgs")
    robot = start("-r", "depth:=aligned/image", *parameters(f"target_frame:='{target}'"))
    robot.plug_in()
    info = robot.node.create_publisher(CameraInfo, "camera_info", LATCHED)
    info.publish(calibration(Header(), 426, 240))
    depth = robot.node.create_publisher(Image, "aligned/image", 10)
    if target:
        static = robot.node.create_publisher(message_class(TF_MESSAGE), "/tf_static", LATCHED)
        static.publish(transform(0, "map", "camera_optical", (0, 0, 2), make=make_message))

    def with_depth(picture, header):
        depth.publish(to_image(np.full((240, 426), 1500, np.uint16), header))
        return to_image(picture, header)

    robot.show(scene[0][0])
    robot.add(np.uint8(scene[0][1] == 1), names=["mug"])
    kinds = {"mug/position": PointStamped, "markers": MarkerArray}
    kinds |= {
        t: message_class(OUTPUTS[t]) for t in ("/tf", "detections") if is_installed(OUTPUTS[t])
    }
    heard = {topic: robot.listen(kind, topic) for topic, kind in kinds.items()}
    robot.show(
        scene[1][0],
        until=lambda: all(heard.values()) and robot.answers[-1].objects[0].velocity_valid,
        encode=with_depth,
    )
    point = heard["mug/position"][-1]
    assert (point.header.frame_id, point.point.z) == (
        (target, 3.5) if target else ("camera_optical", 1.5)
    )
    assert point.point.x == pytest.approx(
        (np.argwhere(scene[1][1] == 1)[:, 1].mean() - 212.5) / 400 * 1.5, abs=0.01
    )
    if "/tf" in heard:
        (frame,) = heard["/tf"][-1].transforms
        assert frame.child_frame_id == f"{robot.node.get_namespace()[1:]}/bmvos/mug"
        assert frame.transform.translation.z == point.point.z
    if "detections" in heard:
        assert heard["detections"][-1].detections[0].results[0].hypothesis.class_id == "mug"

    (item,) = robot.show(scene[2][0]).objects  # The depth stops.
    assert (item.state, item.bearing_valid, item.position_valid) == (item.TRACKING, True, False)
    assert "aligned/image" in robot.diagnose().message
    robot.call(Trigger, "reset")
    robot.show(
        scene[2][0],
        until=lambda: [m.action for m in heard["markers"][-1].markers] == [Marker.DELETEALL],
    )

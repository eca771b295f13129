import pytest

pytest.importorskip("bmvos_ros.msg", reason="needs ROS 2 and the built messages: run `make test`")

from builtin_interfaces.msg import Time
from diagnostic_msgs.msg import DiagnosticStatus
from rclpy.qos import ReliabilityPolicy, qos_profile_sensor_data
from ros_harness import (
    assert_on,
    to_image,
    to_jpeg,
)
from sensor_msgs.msg import CompressedImage
from std_msgs.msg import Header, String
from std_srvs.srv import Trigger

SLOW = """
import time
from bmvos_ros.tracking import Tracker
step = Tracker.step
Tracker.step = lambda *arguments: (time.sleep(0.2), step(*arguments))[1]
"""


def test_the_cameras_reliability_is_adopted_across_restarts(start, scene):
    robot = start("-p", "use_sim_time:=true")
    assert robot.spin_until(lambda: "found no publisher" in robot.log.read_text())
    assert (
        "stale camera"
        in robot.diagnose(lambda status: status.level == DiagnosticStatus.ERROR).message
    )
    assert "no frame has arrived" in robot.add(scene[0][1]).message

    def offered():
        readers = robot.node.get_subscriptions_info_by_topic(robot.camera.topic_name)
        return [reader.qos_profile.reliability for reader in readers]

    robot.plug_in(qos_profile_sensor_data)
    robot.show(scene[0][0][:64, :64])
    robot.plug_in()
    robot.show(scene[0][0], until=lambda: offered() == [ReliabilityPolicy.RELIABLE])
    robot.plug_in(qos_profile_sensor_data)
    robot.show(scene[0][0][:64, :64])
    assert offered() == [ReliabilityPolicy.BEST_EFFORT]


def test_a_compressed_topic_needs_no_setting(start, scene):
    robot = start("-r", "image:=camera/compressed")
    robot.plug_in(kind=CompressedImage, topic="camera/compressed")
    robot.show(scene[0][0], encode=to_jpeg)
    robot.add(scene[0][1])
    robot.camera.publish(CompressedImage(header=robot.header(), data=b"\xff\xd8\xff\xe0 corrupt"))
    assert robot.spin_until(lambda: "cannot read the compressed image" in robot.log.read_text())
    assert_on(robot.show(scene[1][0], encode=to_jpeg).objects[0], scene[1][1] == 1)


def test_a_publisher_of_another_type_is_named(start):
    robot = start()
    robot.plug_in(kind=String)
    warning = f"no sensor_msgs/msg/Image on {robot.camera.topic_name}; found std_msgs/msg/String"
    assert robot.spin_until(lambda: warning in robot.log.read_text())


def test_a_slow_tracker_takes_the_newest_frame_counts_drops_and_answers(start, scene):
    robot = start(patch=SLOW)
    robot.plug_in()
    robot.show(scene[0][0])
    assert robot.add(scene[0][1]).success
    robot.show(scene[0][0])
    before, first = robot.diagnose().values, len(robot.answers)
    newest_by_answer = []

    def publish():
        header = robot.header()
        robot.camera.publish(to_image(scene[0][0], header))
        newest_by_answer.extend(
            [header.stamp.sec] * (len(robot.answers) - first - len(newest_by_answer))
        )

    timer = robot.node.create_timer(1 / 30, publish)
    assert robot.spin_until(lambda: len(newest_by_answer) >= 6)
    assert robot.call(Trigger, "reset").success
    timer.cancel()
    # Each answer is for a frame that came while the one before was being tracked, or later.
    for earlier, answer in zip(newest_by_answer[:4], robot.answers[first + 2 :], strict=False):
        assert answer.header.stamp.sec >= earlier
    robot.show(scene[0][0])
    after = robot.diagnose().values
    received, dropped = (
        int(after[k]) - int(before[k]) for k in ("frames_received", "frames_dropped")
    )
    assert dropped == received - (len(robot.answers) - first) > 15
    assert float(after["latency_ms"]) >= float(after["step_ms"]) >= 200


def test_a_looping_bag_is_answered_on_every_lap_and_a_late_frame_resets_nothing(robot, scene):
    def send(index):
        stamp = Time(sec=100 + index // 10, nanosec=index % 10 * 10**8)
        robot.camera.publish(to_image(scene[index][0], Header(stamp=stamp)))
        return stamp

    def see(index):
        stamp = send(index)
        assert robot.spin_until(lambda: robot.answers[-1].header.stamp == stamp)
        return robot.answers[-1].objects[0]

    robot.add(scene[0][1])
    for _ in range(3):
        assert [see(index).pixel_velocity_valid for index in (0, 4, 8)] == [False, True, True]
        late = send(7)
        assert see(9).pixel_velocity_valid
    assert late not in [answer.header.stamp for answer in robot.answers]

import signal
import time

import numpy as np
import pytest

pytest.importorskip("bmvos_ros.msg", reason="needs ROS 2 and the built messages: run `make test`")

from diagnostic_msgs.msg import DiagnosticStatus
from lifecycle_msgs.msg import State, Transition
from lifecycle_msgs.srv import ChangeState, GetState
from ros_harness import (
    Robot,
    assert_on,
    parameters,
    to_image,
)

from bmvos_ros.media.pictures import write_labels

OUT_OF_MEMORY_IN_THE_DARK = """
from bmvos_ros.engines.base import Engine
step = Engine.step
def fail(engine, frame, *rest):
    if frame.max() == 1:
        raise MemoryError
    return step(engine, frame, *rest)
Engine.step = fail
"""
UNUSABLE_GPU = """
import ctypes.util, torch
ctypes.util.find_library, torch.cuda.device_count = lambda _: "libcuda.so.1", lambda: 0
"""
SLOW_TO_WAKE = """
import time
from bmvos_ros.ros.camera_loop import CameraLoop
turn = CameraLoop.turn
CameraLoop.turn = lambda loop: (time.sleep(0.3), turn(loop))[1]
"""
LOG_LOADS = """
from bmvos_ros.tracking import tracker
open_engine = tracker.open_engine
tracker.open_engine = lambda *arguments: (print("LOADED", flush=True), open_engine(*arguments))[1]
"""


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_during_inference_ends_the_node_cleanly(robot, scene, number):
    robot.add(scene[0][1])
    for frame, _ in scene[:10]:
        robot.camera.publish(to_image(frame, robot.header()))
    robot.process.send_signal(number)
    assert robot.process.wait(30) == 0
    assert "Traceback" not in robot.log.read_text()


@pytest.mark.parametrize(
    "setting",
    [
        "weights:=nowhere.pth",
        "working_size:=big",
        "working_size:=5",
        "device:=tpu",
        "device:=cuda:99",
        "engine:=steam",
        "frame_prefix:=a b",
        "mask:=no/mask.png",
    ],
)
def test_a_bad_parameter_gets_one_line(start, setting):
    robot = start("-p", setting)
    assert robot.process.wait(60) == 2
    (line,) = robot.log.read_text().splitlines()
    assert setting.partition(":")[0] in line


def test_the_lifecycle(start, scene):
    def change(transition):
        return robot.call(ChangeState, "change_state", transition=Transition(id=transition)).success

    def is_watching():
        return robot.camera.get_subscription_count()

    robot = start(*parameters("autostart:=false"))
    robot.plug_in()
    assert robot.call(GetState, "get_state").current_state.id == State.PRIMARY_STATE_UNCONFIGURED
    assert change(Transition.TRANSITION_CONFIGURE)
    assert robot.add(scene[0][1]).message == robot.diagnose().message.replace(
        "not", "the node is not"
    )
    assert change(Transition.TRANSITION_ACTIVATE)
    assert not change(Transition.TRANSITION_CONFIGURE)
    robot.show(scene[0][0])
    assert robot.add(scene[0][1]).success

    assert change(Transition.TRANSITION_DEACTIVATE)
    assert robot.spin_until(lambda: not is_watching())
    assert change(Transition.TRANSITION_ACTIVATE)
    assert_on(robot.show(scene[1][0]).objects[0], scene[1][1] == 1)

    for name in "DEACTIVATE", "CLEANUP", "CONFIGURE", "ACTIVATE":
        assert change(getattr(Transition, f"TRANSITION_{name}"))
    assert not robot.show(scene[2][0]).objects
    assert change(Transition.TRANSITION_ACTIVE_SHUTDOWN)
    assert robot.spin_until(
        lambda: not (is_watching() or robot.node.count_publishers("bmvos/objects"))
    )


def test_a_failed_configuration_says_why(start):
    robot = start(*parameters("autostart:=false", "weights:=nowhere.pth"))
    assert not robot.call(
        ChangeState, "change_state", transition=Transition(label="configure")
    ).success
    assert "nowhere.pth does not exist" in robot.diagnose().message


def test_diagnostics_follow_the_camera(robot, scene):
    assert robot.call(GetState, "get_state").current_state.id == State.PRIMARY_STATE_ACTIVE
    robot.add(scene[0][1])
    timer = robot.node.create_timer(
        0.1, lambda: robot.camera.publish(to_image(scene[0][0], robot.header()))
    )
    values = robot.diagnose(
        lambda status: (
            status.level == DiagnosticStatus.OK and 8 < float(status.values["output_hz"]) < 12
        )
    ).values
    assert (values["engine"], values["objects"], values["lost_objects"]) == ("openvino", "2", "0")
    assert float(values["input_hz"]) == pytest.approx(10, abs=4)
    assert float(values["age_ms"]) == pytest.approx(1000 * time.time(), rel=1e-3)  # Stamps of 1970.
    timer.cancel()
    stale = robot.diagnose(lambda status: status.level == DiagnosticStatus.ERROR)
    assert f"stale camera: no frame on {robot.camera.topic_name}" in stale.message


def test_running_out_of_memory_is_reported_and_survived(start, scene):
    robot = start(patch=OUT_OF_MEMORY_IN_THE_DARK)
    robot.plug_in()
    robot.show(scene[0][0])
    robot.add(scene[0][1])
    failed = robot.header()
    robot.camera.publish(to_image(np.ones_like(scene[0][0]), failed))
    status = robot.diagnose(lambda status: "MemoryError" in status.message)
    assert (status.level, status.values["errors"]) == (DiagnosticStatus.ERROR, "1")
    assert_on(robot.show(scene[1][0]).objects[0], scene[1][1] == 1)
    assert failed not in [answer.header for answer in robot.answers]


def test_falling_back_to_the_cpu_is_logged_and_diagnosed(start):
    robot = start(patch=UNUSABLE_GPU)
    assert "using the CPU" in robot.diagnose().message
    assert robot.log.read_text().count("using the CPU") == 1


def test_the_object_past_the_limit_is_refused(robot, scene):
    labels = np.zeros((240, 426), np.uint8)
    labels[:, :384] = np.arange(256).reshape(16, 16).repeat(15, 0).repeat(24, 1)
    assert len(robot.add(labels).ids) == 255
    assert robot.add(np.uint8(labels == 1)).message == "all 255 ids are in use"


def test_cameras_share_a_model_and_nothing_else(start, scene):
    remaps = "-r", "bmvos_front:image:=front", "-r", "bmvos_rear:image:=rear"
    front = start(*remaps, cameras=["front", "rear"], patch=LOG_LOADS)
    rear = Robot(front.node.get_namespace(), "bmvos_rear")
    views = [
        (front, "front", 1, lambda picture: picture),
        (rear, "rear", 2, lambda picture: picture[60:, 100:]),
    ]
    for robot, topic, label, crop in views:
        robot.plug_in(topic=topic)
        robot.show(crop(scene[0][0]))
        assert list(robot.add(np.uint8(crop(scene[0][1]) == label), names=["it"]).ids) == [1]
    for frame, truth in scene[1:5]:
        for robot, _, label, crop in views:
            (item,) = robot.show(crop(frame)).objects
            assert_on(item, crop(truth) == label)
    rear.close()
    assert front.log.read_text().count("LOADED") == 1


def test_a_mask_file_marks_the_first_frame_of_a_burst(start, scene, tmp_path):
    write_labels(tmp_path / "mask.png", scene[0][1])
    robot = start(*parameters(f"mask:={tmp_path}/mask.png"), patch=SLOW_TO_WAKE)
    robot.plug_in()
    assert robot.spin_until(robot.camera.get_subscription_count)
    robot.spin_until(lambda: False, 1)  # Until the node has seen our subscription too.
    first = robot.header()
    robot.camera.publish(to_image(scene[0][0], first))
    robot.camera.publish(to_image(scene[12][0], robot.header()))
    assert robot.spin_until(lambda: len(robot.answers) == 2)
    assert robot.answers[0].header == first
    assert_on(robot.answers[1].objects[0], scene[12][1] == 1)

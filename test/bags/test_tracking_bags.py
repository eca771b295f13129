import json
import signal
import subprocess
import sys
import time

import numpy as np
import pytest
from recordings import (
    MESSAGES,
    camera_info,
    header,
    image,
    read_bag,
    stamp_at,
    transform,
    write_bag,
)

from bmvos_ros.bags.types import make_message
from bmvos_ros.cli.main import main
from bmvos_ros.media.encodings import decode_mask
from bmvos_ros.media.pictures import read_mask, write_labels
from bmvos_ros.stream.history import stamp_of
from bmvos_ros.stream.prompts import Marks, Prompt
from bmvos_ros.stream.settings import Settings, to_json
from bmvos_ros.stream.topics import IMAGE, OBJECTS, STRING, CameraTopics

MASK = ["--mask", "mask.png"]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch, scene):
    monkeypatch.chdir(tmp_path)
    write_labels(tmp_path / "mask.png", scene[0][1])


def camera(scene, count=6, topic="/cam/image"):
    for index in range(count):
        yield topic, stamp_at(index) + 5, MESSAGES.image(scene[index % 60][0], header(index))


def rgbd(scene):
    for index, event in enumerate(camera(scene)):
        depth = image("16UC1", np.full((240, 426), 1000 + index, np.uint16), header=header(index))
        yield event
        yield "/cam/camera_info", stamp_at(index) + 6, camera_info(426, 240)
        yield "/cam/depth", stamp_at(index + 2), depth


@pytest.mark.parametrize("storage", ["mcap", "sqlite3", "ros1"])
def test_every_kind_of_bag_gives_pythons_masks_and_keeps_its_stamps(
    tmp_path, scene, tracker, storage
):
    source = write_bag(tmp_path / ("in.bag" if storage == "ros1" else "in"), rgbd(scene), storage)
    options = [
        "--bag",
        "new",
        "--out",
        "out",
        "--depth",
        "cam/depth",
        "--name",
        "mug",
        "--name",
        "",
    ]
    assert main(["track", str(source), *MASK, *options]) == 0
    topics = read_bag(tmp_path / "new")
    tracker.add(*scene[0])
    for index, labels in enumerate([scene[0][1], *(tracker.step(f).labels for f, _ in scene[1:6])]):
        np.testing.assert_array_equal(read_mask(tmp_path / f"out/masks/{index:05d}.png"), labels)
        np.testing.assert_array_equal(decode_mask(topics["/bmvos/labels"][index]), labels)
        np.testing.assert_array_equal(
            decode_mask(topics["/bmvos/mug/mask"][index]) > 0, labels == 1
        )
        assert topics["/bmvos/objects"][index].header == header(index)
        assert topics["/bmvos/object_2/position"][index].point.z == pytest.approx(1 + index / 1000)
    assert [item.child_frame_id for item in topics["/tf"][0].transforms] == [
        "bmvos/mug",
        "bmvos/object_2",
    ]
    detection, item = (
        topics["/bmvos/detections"][5].detections[0],
        topics["/bmvos/objects"][5].objects[0],
    )
    assert (detection.id, detection.results[0].hypothesis.class_id) == ("1", "mug")
    assert detection.bbox.center.position.x - detection.bbox.size_x / 2 == item.box.x_offset
    last = json.loads((tmp_path / "out/tracks.jsonl").read_text().splitlines()[-1])
    assert (last["stamp_ns"], last["objects"][0]["position"][2]) == (stamp_at(5), item.position.z)


def test_rclpy_reads_every_message(tmp_path, scene):
    pytest.importorskip("bmvos_ros.msg")
    from rclpy.serialization import deserialize_message

    from bmvos_ros.bags.reading import Bag
    from bmvos_ros.ros.conversion import is_installed, message_class

    write_bag(tmp_path / "in", rgbd(scene))
    assert main(["track", "in/in.mcap", *MASK, "--bag", "new", "--depth", "/cam/depth"]) == 0
    bag, last = Bag(tmp_path / "new"), {}
    for connection, _, data in bag.raw([c for c in bag.connections if is_installed(c.msgtype)]):
        last[connection.topic] = deserialize_message(bytes(data), message_class(connection.msgtype))
    item = last["/bmvos/objects"].objects[1]
    assert (item.state, item.position) == (item.TRACKING, last["/bmvos/object_2/position"].point)
    assert last["/bmvos/markers"].markers[-1].text == "object_2"
    assert stamp_of(last["/bmvos/labels"]) == stamp_at(5)


def test_a_recorded_run_needs_no_options(tmp_path, scene):
    topics = CameraTopics("/cam/image", "/cam/camera_info", "/cam/depth")
    settings = to_json(topics, Settings(working_size=200, target_frame="map"))
    late = Prompt(np.uint8(scene[0][1] == 2), ["ball"], [9], stamp_at(0), scene[0][0], stamp_at(1))
    events = [
        ("/r/bmvos/settings", 1, make_message(STRING, data=settings)),
        ("/tf_static", 1, transform(0, "map", "optical", (0, 0, 10))),
        *rgbd(scene),
        *camera(scene, 1, "/other/image"),
        ("/r/bmvos/prompts", stamp_at(1) + 9, MESSAGES.of_prompt(late)),
        (
            "/r/bmvos/prompts",
            stamp_at(3),
            MESSAGES.of_prompt(Prompt(None, ids=[9], after=stamp_at(4))),
        ),
    ]
    write_bag(tmp_path / "in", events)
    assert main(["track", "in", "--bag", "new"]) == 0
    arrays = read_bag(tmp_path / "new")["/bmvos/objects"]
    assert [[item.id for item in array.objects] for array in arrays] == [[], [], [9], [9], [9], []]
    assert arrays[4].objects[0].position.z == pytest.approx(11.004)


def test_bad_frames_are_skipped_by_name(tmp_path, scene, caplog):
    events = [*camera(scene)]
    events[2][2].encoding = "sepia"
    events[3] = *events[3][:2], (IMAGE, b"\0\1\0\0broken")
    write_bag(tmp_path / "in", events)
    assert main(["track", "in", *MASK, "--out", "out"]) == 0
    assert [int(path.stem) for path in sorted(tmp_path.glob("out/masks/*"))] == [0, 1, 4, 5]
    assert "skipped frame 2: the image has the unknown encoding 'sepia'" in caplog.text


def test_footage_can_become_a_bag(tmp_path, scene):
    write_bag(tmp_path / "in", camera(scene))
    assert main(["track", "in", *MASK, "--out", "out"]) == 0
    assert main(["track", "out/overlay.mp4", *MASK, "--bag", "new"]) == 0
    stamps = [stamp_of(array) for array in read_bag(tmp_path / "new")["/bmvos/objects"]]
    assert stamps == [stamp_at(index) - stamp_at(0) for index in range(6)]


@pytest.mark.parametrize(
    ("arguments", "fault"),
    [
        (["two", *MASK], "several cameras; choose a topic from /a/image, /b/image"),
        (["two", *MASK, "--topic", "/c"], "no topic /c; it has /a/image"),
        (["in"], "give --mask"),
        (["in", *MASK, "--name", "a/b", "--name", "c"], "cannot be a topic"),
        (["in", *MASK, "--bag", "two"], "never overwritten"),
        (["in", *MASK, "--out", "new/masks"], "cannot be the folder of --bag"),
        (["in", *MASK, "--depth-tolerance-ms", "-1"], "0 to 1000"),
        (["cut.mcap", *MASK], "mcap recover"),
        (["cut.bag", *MASK], "rosbag reindex"),
        (["unfinished", *MASK], "ros2 bag reindex"),
        (["mask.png", *MASK, "--topic", "/a"], "not a bag"),
    ],
)
def test_bad_input_gets_one_line_and_leaves_no_bag(tmp_path, scene, capfd, arguments, fault):
    for name in "in", "unfinished":
        write_bag(tmp_path / name, camera(scene, 2))
    (tmp_path / "unfinished/metadata.yaml").unlink()
    write_bag(tmp_path / "two", [*camera(scene, 1, "/a/image"), *camera(scene, 1, "/b/image")])
    for name in "cut.mcap", "cut.bag":
        (tmp_path / name).write_bytes((tmp_path / "in/in.mcap").read_bytes()[:9999])
    assert main(["track", "--bag", "new", *arguments]) == 2
    (line,) = capfd.readouterr().err.splitlines()
    assert fault in line
    assert not (tmp_path / "new").exists()
    assert len(read_bag(tmp_path / "two")) == 2


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_leaves_a_readable_bag_and_no_ros_was_needed(tmp_path, scene, tracker, number):
    jpeg = MESSAGES.jpeg(scene[0][0], header())
    write_bag(tmp_path / "in", (("/image/compressed", stamp_at(i), jpeg) for i in range(2000)))
    code = (
        "import signal, sys; signal.signal(signal.SIGINT, signal.default_int_handler); "
        "sys.modules.update(dict.fromkeys(['rclpy', 'sensor_msgs', 'bmvos_ros.msg'])); "
        "import bmvos_ros.__main__"
    )
    command = [sys.executable, "-c", code, "track", "in", *MASK, "--bag", "new"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        while (
            process.poll() is None
            and sum(p.stat().st_size for p in tmp_path.glob("new/*")) < 50_000
        ):
            time.sleep(0.02)
        process.send_signal(number)
        assert "Traceback" not in process.communicate(timeout=30)[1]
        assert process.returncode == 130
    arrays = read_bag(tmp_path / "new")["/bmvos/objects"]
    assert 0 < len(arrays) < 2000
    assert arrays[-1].__msgtype__ == OBJECTS


def test_recorded_keypoints_wait_for_their_reserved_object(tmp_path, scene):
    picture, mug = scene[1][0], scene[1][1] == 1
    marks = Marks({"logo": np.argwhere(mug).mean(0)[::-1]}, picture, mug)
    reserved = Prompt(None, ["mug"], [4], after=stamp_at(0), reserves=True)
    found = Prompt(np.uint8(mug), ["mug"], [4], stamp_at(1), picture, stamp_at(1))
    settings = to_json(CameraTopics("/cam/image", "/cam/camera_info", "/cam/depth"), Settings())
    events = [
        ("/bmvos/settings", 1, make_message(STRING, data=settings)),
        *rgbd(scene),
        ("/bmvos/keypoint_prompts", stamp_at(0) + 8, MESSAGES.of_marks(reserved, marks)),
        ("/bmvos/prompts", stamp_at(0) + 9, MESSAGES.of_prompt(reserved)),
        ("/bmvos/prompts", stamp_at(1) + 9, MESSAGES.of_prompt(found)),
    ]
    write_bag(tmp_path / "in", events)
    assert main(["track", "in", "--bag", "new"]) == 0
    written = read_bag(tmp_path / "new")
    assert [[i.state for i in array.objects] for array in written["/bmvos/objects"][:3]] == [
        [],
        [0],
        [1],
    ]
    (logo,), (mug,) = (
        written["/bmvos/mug/keypoints"][-1].keypoints,
        written["/bmvos/objects"][-1].objects,
    )
    assert (logo.name, logo.visible, logo.position_valid) == ("logo", True, True)
    assert abs(logo.pixel.x - mug.centroid.x) < 4
    assert logo.position.z == pytest.approx(mug.position.z)
    assert written["/bmvos/markers"][-1].markers[-1].text == "logo"

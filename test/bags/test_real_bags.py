"""ROS 1 recordings of a DAVIS346, a RealSense and a Spot."""

import contextlib

import numpy as np
import pytest
from recordings import read_bag

from bmvos_ros.bags.reading import Bag
from bmvos_ros.cli.main import main
from bmvos_ros.media.depth import decode_depth
from bmvos_ros.media.encodings import decode_frame
from bmvos_ros.media.pictures import write_labels
from bmvos_ros.stream.topics import COMPRESSED_IMAGE, IMAGE


@pytest.fixture
def bags(data):
    return data("bags")


def images(path):
    with contextlib.closing(Bag(path)) as bag:
        wanted = dict.fromkeys(bag.topics(IMAGE, COMPRESSED_IMAGE), (IMAGE, COMPRESSED_IMAGE))
        return {topic: message for topic, _, message in bag.messages(wanted)}


def track(tmp_path, bag, shape, *options):
    mask = np.zeros(shape, np.uint8)
    mask[shape[0] // 3 : -shape[0] // 3, shape[1] // 3 : -shape[1] // 3] = 1
    write_labels(tmp_path / "mask.png", mask)
    assert (
        main(["track", str(bag), f"--mask={tmp_path}/mask.png", f"--bag={tmp_path}/out", *options])
        == 0
    )
    return read_bag(tmp_path / "out")["/bmvos/objects"]


def test_every_image_topic_is_tracked(bags, tmp_path_factory):
    tracked = 0
    for path in bags.glob("*.bag"):
        for topic, last in images(path).items():
            picture = decode_frame(last)
            arrays = track(
                tmp_path_factory.mktemp("run"), path, picture.shape[:2], f"--topic={topic}"
            )
            assert picture.std() > 10
            assert arrays[-1].header == last.header
            assert arrays[-1].objects[0].area
            tracked += 1
    assert tracked == 13


def test_compressed_topics_agree_with_their_raw_ones(bags):
    raw = images(bags / "spot-raw.bag")
    twins = images(bags / "spot-compressed.bag") | images(bags / "spot-compressed-depth.bag")
    assert len(twins) == 5
    for topic, message in twins.items():
        original = raw[topic.rpartition("/")[0]]
        if "depth" in topic:
            np.testing.assert_array_equal(decode_depth(message), decode_depth(original))
        assert np.abs(decode_frame(message).astype(int) - decode_frame(original)).mean() < 7


def test_a_realsenses_unaligned_depth_is_refused_though_size_and_frame_match(
    bags, tmp_path, caplog
):
    options = "--depth=/device_0/sensor_0/Depth_0/image/data", "--depth-tolerance-ms=200"
    (array,) = track(tmp_path, bags / "realsense-colour-depth.bag", (480, 640), *options)
    assert (array.objects[0].bearing_valid, array.objects[0].position_valid) == (True, False)
    assert "its calibration is not the image's" in caplog.text


def test_a_realsenses_depth_places_what_its_own_picture_shows(bags, tmp_path):
    path, topic = bags / "realsense-colour-depth.bag", "/device_0/sensor_0/Depth_0/image/data"
    first = track(tmp_path, path, (480, 640), f"--topic={topic}", f"--depth={topic}")[0]
    centre = decode_depth(images(path)[topic])[180:300, 233:406]
    assert first.objects[0].position.z == pytest.approx(
        np.median(centre[centre > 0]) / 1000, rel=0.05
    )

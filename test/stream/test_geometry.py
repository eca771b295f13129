import math

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from recordings import camera_info, stamp_at, transform

from bmvos_ros.bags.types import make_message
from bmvos_ros.errors import InputError
from bmvos_ros.stream.history import SECOND
from bmvos_ros.stream.lens import Lens
from bmvos_ros.stream.shape import measure_shape
from bmvos_ros.stream.topics import CameraTopics, info_beside
from bmvos_ros.stream.transforms import Transforms
from bmvos_ros.tracking.results import measure

RAYS = np.array([[0, 0, 1], [0.7, -0.5, 1], [-0.3, 0.2, 1]])


def shape_of(labels):
    return measure_shape(labels, measure(1, "", labels == 1, (0, 0), 1))


@given(st.integers(0, 10**6), st.integers(1, 40))
def test_the_inside_point_is_inside(seed, thickness):
    rng, labels = np.random.default_rng(seed), np.zeros((300, 400), np.uint8)
    cv2.polylines(labels, [rng.integers(0, 300, (4, 2))], True, 1, thickness)
    labels[:: rng.integers(2, 50), 1::2] = 2
    x, y = shape_of(labels).inside_point
    assert labels[int(y), int(x)] == 1


def test_a_rings_inside_point_is_midway_across_it():
    ring = cv2.circle(np.zeros((400, 400), np.uint8), (200, 200), 150, 1, 40)
    assert math.dist(shape_of(ring).inside_point, (200, 200)) == pytest.approx(150, abs=9)


@pytest.mark.parametrize("degrees", [-70, 0, 30])
def test_orientation_is_clockwise_from_x(degrees):
    bar = cv2.ellipse(np.zeros((400, 400), np.uint8), (200, 200), (150, 50), degrees, 0, 360, 1, -1)
    assert math.degrees(shape_of(bar).orientation) == pytest.approx(degrees, abs=1)
    assert shape_of(bar).elongation == pytest.approx(3, rel=0.05)


@pytest.mark.parametrize(
    ("model", "distortion"),
    [
        ("plumb_bob", [-0.3, 0.1, 0.002, -0.001, 0]),
        ("rational_polynomial", [0.5, -2.7, 0, 0, 1.6, 0.4, -2.5, 1.5]),
        ("equidistant", [0.02, -0.01, 0, 0]),
        ("equidistant", [0, 0, 0, 0]),
    ],
)
def test_distortion_is_undone(model, distortion):
    info = camera_info(640, 480, distortion_model=model, d=np.array(distortion, float))
    project = cv2.fisheye.projectPoints if model == "equidistant" else cv2.projectPoints
    pixels = project(RAYS[:, None], np.zeros(3), np.zeros(3), info.k.reshape(3, 3), info.d)[0]
    np.testing.assert_allclose(Lens(info, 640, 480, False).rays(pixels[:, 0]), RAYS, atol=1e-3)


def test_a_pixel_that_no_ray_reaches_gets_none():
    info = camera_info(640, 480, distortion_model="plumb_bob", d=np.array([-0.6, 0, 0, 0, 0]))
    assert np.isnan(Lens(info, 640, 480, False).rays([[0, 0]])).all()


def test_a_rectified_picture_uses_the_projection():
    p = np.array([300, 0, 310, 0, 0, 300, 250, 0, 0, 0, 1, 0.0])
    info = camera_info(640, 480, distortion_model="plumb_bob", d=np.full(5, 0.1), p=p)
    np.testing.assert_allclose(
        Lens(info, 640, 480, True).rays(300 * RAYS[:, :2] + (310, 250)), RAYS
    )
    assert CameraTopics("/left/image_rect_color").looks_rectified
    assert not CameraTopics("/direct/image_raw").looks_rectified


def test_binning_and_a_window_move_the_pixels():
    roi = make_message(
        "sensor_msgs/msg/RegionOfInterest", x_offset=100, y_offset=40, width=400, height=300
    )
    lens = Lens(camera_info(641, 481, binning_x=2, binning_y=2, roi=roi), 200, 150, False)
    np.testing.assert_allclose(lens.rays((400 * RAYS[:, :2] + (320 - 100, 240 - 40)) / 2), RAYS)


@pytest.mark.parametrize(
    ("info", "fault"),
    [
        (camera_info(640, 480, focal=0), "not calibrated"),
        (camera_info(640, 480, focal=np.nan), "not calibrated"),
        (camera_info(1280, 720), "1280x720, but the image is 640x480"),
        (camera_info(640, 480, distortion_model="omni", d=np.ones(5)), "'omni'"),
    ],
)
def test_a_calibration_that_does_not_fit_is_refused(info, fault):
    with pytest.raises(InputError, match=fault):
        Lens(info, 640, 480, False)


@pytest.mark.parametrize("image", ["/a/image_raw", "/a/image/compressed", "/a/d/compressedDepth"])
def test_camera_info_is_the_images_sibling(image):
    assert info_beside(image) == "/a/camera_info"


def about_z(degrees):
    return 0, 0, math.sin(math.radians(degrees) / 2), math.cos(math.radians(degrees) / 2)


@pytest.fixture
def tree():
    tree = Transforms()
    tree.add(transform(0, "base", "/camera", (1, 0, 0)), 0, static=True)
    tree.add(transform(0, "odom", "dock", (0, 0, 5)), 0, static=True)
    tree.add(transform(stamp_at(4), "odom", "base", (4, 0, 0), -np.array(about_z(120))), 0, False)
    tree.add(transform(stamp_at(0), "odom", "base"), 0, False)
    return tree


def test_a_moving_frame_is_interpolated(tree):
    origin = tree.lookup("dock", "camera", stamp_at(1))[:3, 3]
    np.testing.assert_allclose(origin, (1 + math.sqrt(3) / 2, 0.5, -5))
    np.testing.assert_allclose(tree.lookup("camera", "base", stamp_at(99))[:3, 3], (-1, 0, 0))


@pytest.mark.parametrize(
    ("target", "index", "fault"),
    [("odom", 5, "not at"), ("odom", -1, "not at"), ("mars", 1, "does not connect")],
)
def test_no_transform_is_made_up(tree, target, index, fault):
    with pytest.raises(InputError, match=fault):
        tree.lookup(target, "camera", stamp_at(index))


def test_an_earlier_lap_and_abandoned_frames_are_forgotten(tree):
    tree.add(transform(stamp_at(-100), "odom", "base"), 0, False)
    with pytest.raises(InputError, match="not at"):
        tree.lookup("odom", "base", stamp_at(1))
    tree.add(transform(0, "odom", "other"), 60 * SECOND, False)
    with pytest.raises(InputError, match="does not connect"):
        tree.lookup("odom", "base", stamp_at(-100))


def test_a_broken_tree_is_named(tree):
    tree.add(transform(0, "base", "wheel", rotation=(0, 0, 0, 0)), 0, True)
    with pytest.raises(InputError, match="'wheel' is not a rigid motion"):
        tree.lookup("base", "wheel", 0)
    tree.add(transform(0, "camera", "odom"), 0, True)
    with pytest.raises(InputError, match="loop"):
        tree.lookup("dock", "camera", stamp_at(1))


@given(st.integers(0, 10**6))
def test_lookups_agree_with_tf2(seed):
    tf2 = pytest.importorskip("tf2_py")
    from rclpy.time import Time

    from bmvos_ros.ros import conversion

    rng, ours, theirs = np.random.default_rng(seed), Transforms(), tf2.BufferCore()
    for index in 0, 3, 7:
        for parent, child in "ab", "bc", "ad", "de":
            turn = rng.normal(size=4)
            pose = rng.normal(size=3), turn / np.linalg.norm(turn)
            message = transform(stamp_at(index), parent, child, *pose, conversion.make_message)
            ours.add(message, 0, False)
            theirs.set_transform(message.transforms[0], "test")
    stamp = int(rng.integers(stamp_at(0), stamp_at(7)))
    at = theirs.lookup_transform_core("e", "c", Time(nanoseconds=stamp)).transform.translation
    np.testing.assert_allclose(ours.lookup("e", "c", stamp)[:3, 3], (at.x, at.y, at.z), atol=1e-6)

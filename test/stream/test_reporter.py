import math

import numpy as np
import pytest
from recordings import FOCAL, MESSAGES, PERIOD, camera_info, header, image, stamp_at, transform

from bmvos_ros.bags.types import typestore
from bmvos_ros.correspondence import Keypoint
from bmvos_ros.stream.follower import Tracked
from bmvos_ros.stream.history import MILLISECOND, SECOND, History
from bmvos_ros.stream.reporter import Reporter
from bmvos_ros.stream.settings import Settings
from bmvos_ros.stream.surroundings import Surroundings
from bmvos_ros.stream.topics import OBJECTS, CameraTopics
from bmvos_ros.tracking import Result
from bmvos_ros.tracking.results import measure

SHAPE = 240, 320
TOPICS = CameraTopics("/colour/image", "/colour/camera_info", "/depth/image")


class Rig:
    """A true 80x40 mask, which starts 60 pixels right of the centre, in place of the tracker's."""

    def __init__(self, expect_depth=True, **settings):
        self.warnings, self.now, self._frames = [], SECOND, History(1, 1)
        settings = Settings(**settings)
        surroundings = Surroundings(TOPICS, settings, self.warnings.append, expect_depth)
        self._inputs = {item.topic: item.receive for item in surroundings.inputs()}
        self.reporter = Reporter(surroundings, settings.wait_ms)
        self.send(TOPICS.camera_info, camera_info(*SHAPE[::-1]))

    def send(self, topic, message):
        self._inputs[topic](message, self.now)
        return [*self.reporter.due(self.now)]

    def depth(self, index, millimetres=1500, frame_id="optical"):
        values = np.broadcast_to(np.uint16(millimetres), np.shape(millimetres) or SHAPE)
        return self.send(TOPICS.depth, image("16UC1", values, header=header(index, frame_id)))

    def show(self, index, shift=0, visible=True, restarted=(), keypoints=()):
        self.now += PERIOD
        labels = np.zeros(SHAPE, np.uint8)
        labels[100:140, 180 + shift : 260 + shift] = visible
        frame = self._frames.append(MESSAGES.image(labels, header(index)), self.now)
        result = Result(labels, (measure(1, "box", labels == 1, (0, 0), 0.9),))
        picture = np.zeros((*SHAPE, 3), np.uint8)
        self.reporter.add(
            Tracked(frame, picture, result, frozenset(restarted), 0, None, {1: keypoints})
        )
        return [*self.reporter.due(self.now)]

    def see(self, index, millimetres=1500, **options):
        self.depth(index, millimetres)
        (report,) = self.show(index, **options)
        return report.objects[0]

    def wait(self):
        self.now += SECOND
        return [*self.reporter.due(self.now)]


@pytest.fixture
def rig():
    return Rig()


def test_a_plane_gives_metres(rig):
    item = rig.see(0)
    assert item.position == pytest.approx((60 / FOCAL * 1.5, 0, 1.5))
    assert item.bearing == pytest.approx(np.array(item.position) / np.linalg.norm(item.position))
    assert item.extent == pytest.approx((0.3, 0.15, 0), abs=0.01)
    assert not rig.warnings


def test_without_depth_there_is_a_bearing_and_no_wait():
    rig = Rig(expect_depth=False)
    ((item,),) = (report.objects for report in rig.show(0))
    assert math.atan2(item.bearing[0], item.bearing[2]) == pytest.approx(math.atan(60 / FOCAL))
    assert (item.position, rig.warnings) == (None, [])


def test_holes_and_the_background_do_not_move_the_position(rig):
    expected, depth = rig.see(0), np.full(SHAPE, 4000)
    depth[102:138, 182:258] = 0
    depth[110:130, 190:200] = 1500
    depth[112:114, 240:250] = 300
    item = rig.see(1, depth)
    assert item.position == pytest.approx(expected.position)
    assert item.extent == pytest.approx(expected.extent)


@pytest.mark.parametrize("background", [0, 4000])
def test_an_object_without_readings_has_no_position_and_no_nan(rig, background):
    depth = np.full(SHAPE, background)
    depth[102:138, 182:258] = 0
    rig.depth(0, depth)
    (report,) = rig.show(0)
    message = MESSAGES.objects(report)
    assert (message.objects[0].bearing_valid, message.objects[0].position_valid) == (True, False)
    assert "nan" not in repr(
        typestore().deserialize_cdr(typestore().serialize_cdr(message, OBJECTS), OBJECTS)
    ).replace("nanosec", "")
    assert not {"box/position", "/tf"} & dict(MESSAGES.others(report, bool)).keys()


def test_depth_is_matched_by_stamp_and_waited_for(rig):
    rig.depth(0, 1000)
    assert rig.show(1) == rig.show(2) == []
    assert [report.objects[0].position[2] for report in rig.depth(1, 1100)] == [1.1]
    assert [report.objects[0].position[2] for report in rig.depth(2, 1200)] == [1.2]
    for index in 3, 4, 5:
        rig.depth(index, 1000 + 100 * index)
    assert rig.show(3)[0].objects[0].position[2] == 1.3


@pytest.mark.parametrize("lag", [50, None])
def test_depth_that_lags_or_stops_delays_nothing_and_may_come_back(rig, lag):
    rig.see(0)
    reports = []
    for index in range(1, 100):
        if lag and index > lag:
            rig.depth(index - lag)
        reports += rig.show(index)
        assert index < 5 or len(reports) == index
    assert all(r.objects[0].centroid and not r.objects[0].position for r in reports)
    assert "no positions from /depth/image" in rig.warnings[-1]
    for index in range(100, 106):
        reports += rig.show(index) + rig.depth(index)
    assert reports[-1].objects[0].position


def test_an_earlier_laps_depth_is_not_used(rig):
    for index in range(30):
        rig.see(index)
    rig.wait()
    (report,) = rig.show(0) + rig.wait()
    assert report.objects[0].position is None


def test_unregistered_depth_is_refused_by_name(rig):
    rig.depth(0, np.full((120, 160), 1500))
    rig.depth(1, frame_id="depth_optical")
    reports = rig.show(0) + rig.show(1)
    rig.send("/depth/camera_info", camera_info(*SHAPE[::-1], focal=250))
    assert [*(report.objects[0].position for report in reports), rig.see(2).position] == [None] * 3
    for warning, fault in zip(
        rig.warnings, ("160x120", "'depth_optical'", "calibration"), strict=True
    ):
        assert fault in warning


def test_velocities_follow_the_stamps(rig):
    for index in 0, 1, 3, 4:
        item = rig.see(index, shift=2 * index)
        assert (item.velocity is None) == (index == 0)
    assert item.pixel_velocity == pytest.approx((50, 0))
    assert item.velocity == pytest.approx((50 / FOCAL * 1.5, 0, 0))


@pytest.mark.parametrize(
    ("index", "options"),
    [(0, {}), (500, {}), (32, {"restarted": [1]})],
    ids=["loop", "gap", "correction"],
)
def test_no_velocity_spans_a_break(rig, index, options):
    rig.see(30), rig.see(31)
    item = rig.see(index, shift=-99, **options)
    assert (item.pixel_velocity, item.velocity) == (None, None)
    assert rig.see(index + 1, shift=-99).pixel_velocity == pytest.approx((0, 0), abs=1e-6)


def test_a_loss_clears_motion_and_a_late_message_does_not(rig):
    rig.see(0), rig.see(2, shift=2), rig.see(1, shift=1)
    assert rig.see(3, shift=3).pixel_velocity == pytest.approx((25, 0))
    assert rig.see(4, visible=False).inside_point is None
    assert rig.see(5).pixel_velocity is None


def test_in_the_target_frame_a_still_object_is_still():
    rig, forward = Rig(target_frame="odom"), (-0.5, 0.5, -0.5, 0.5)
    rig.send("/tf_static", transform(0, "base", "optical", (0, 0, 1), forward))
    for index in range(4):
        rig.depth(index)
        assert not rig.show(index, shift=4 * index)
        left = 4 * index / FOCAL * 1.5
        (report,) = rig.send("/tf", transform(stamp_at(index), "odom", "base", (0, left, 0)))
    (item,) = report.objects
    assert report.spatial_frame_id == "odom"
    assert item.position == pytest.approx((1.5, -60 / FOCAL * 1.5, 1))
    assert item.extent == pytest.approx((0, 0.3, 0.15), abs=0.01)
    assert item.velocity == pytest.approx((0, 0, 0), abs=1e-9)
    assert item.bearing[0] > 0.9

    rig.depth(4), rig.show(4)
    assert rig.reporter.deadline == rig.now + 100 * MILLISECOND
    ((item,),) = (report.objects for report in rig.wait())
    assert (item.position, item.bearing) == (None, None)
    assert "TF knows 'base'" in rig.warnings[-1]


def test_markers_show_only_what_is_there(rig):
    def markers(reports):
        array = dict(MESSAGES.others(reports[0], "markers".__eq__))["markers"]
        assert array.markers[0].action == array.markers[0].DELETEALL
        assert all(marker.lifetime.sec for marker in array.markers[1:])
        return [(marker.type, marker.text) for marker in array.markers[1:]]

    kind = typestore().types["visualization_msgs/msg/Marker"]
    rig.depth(0), rig.depth(1, 0)
    assert markers(rig.show(0)) == [(kind.SPHERE, ""), (kind.TEXT_VIEW_FACING, "box")]
    assert markers(rig.show(1)) == [(kind.ARROW, ""), (kind.TEXT_VIEW_FACING, "box")]
    assert markers(rig.show(2, visible=False)) == []


def test_a_topic_nobody_reads_costs_nothing(rig):
    rig.depth(0)
    (report,) = rig.show(0)
    assert not [*MESSAGES.others(report, lambda _: False)]
    assert "overlay" not in vars(report)


def test_keypoints_are_placed_by_the_objects_own_depth(rig):
    depth = np.full(SHAPE, 4000)
    depth[100:140, 182:260] = 1500  # The wall shows through along the mask's left edge.
    depth[100:140, 240:260] = 0
    points = [
        Keypoint("edge", 181, 119.5, 1, True),
        Keypoint("hole", 250, 120, 1, True),
        Keypoint("hidden"),
    ]
    edge, hole, hidden = rig.see(0, depth, keypoints=points).keypoints
    assert edge.position == pytest.approx((21.5 / FOCAL * 1.5, 0, 1.5))
    assert (hole.visible, hole.position, hidden.position) == (True, None, None)

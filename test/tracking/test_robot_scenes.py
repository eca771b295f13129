"""Objects that hide, shrink, grow and have doubles, pasted from the demo scene."""

import cv2
import numpy as np
import pytest
from benchmarks import episodes, robustness, scenes

from bmvos_ros.engines import openvino_cpu
from bmvos_ros.media.demo_scene import DemoScene
from bmvos_ros.tracking import State, TrackedObject, Tracker
from bmvos_ros.training.scoring import region_similarity

MUG, BALL = 1, 2


@pytest.fixture(scope="module", autouse=True)
def kept_compiled(loaded):
    trackers = {width: loaded.share() for width in (640, 854)}
    for width, tracker in trackers.items():
        tracker.step(np.zeros((480, width, 3), np.uint8))
    return trackers


@pytest.fixture(scope="module")
def shot():
    """Draws (thing, x, y, size) items on the empty table; labels follow their order from 1."""
    frame, labels = DemoScene().render(0)
    table = cv2.inpaint(frame, cv2.dilate(labels, np.ones((25, 25))), 3, cv2.INPAINT_TELEA)

    def draw(*items, zoom=1.0):
        picture = cv2.resize(table, None, fx=zoom, fy=zoom)
        truth = np.zeros(picture.shape[:2], np.uint8)
        for label, (thing, x, y, size) in enumerate(items, 1):
            mask = np.float32(labels == thing)
            left, top, width, height = cv2.boundingRect(np.uint8(mask))
            scale = zoom * size / max(width, height)
            offset = zoom * np.array([[x], [y]]) - scale * np.array(
                [[left + width / 2], [top + height / 2]]
            )
            move = np.hstack([scale * np.eye(2), offset])
            paint, alpha = (cv2.warpAffine(p, move, truth.shape[::-1]) for p in (frame, mask))
            picture = cv2.blendLinear(paint, picture, alpha, 1 - alpha)
            truth[alpha > 0.5] = label
        return picture, truth

    return draw


def overlaps(tracker, shots, label=1):
    return [region_similarity(tracker.step(f).labels == label, t == label) for f, t in shots]


@pytest.mark.parametrize("size", [30, 140])
def test_an_object_hidden_for_60_frames_is_lost_and_returns_elsewhere(tracker, shot, size):
    ball = BALL, 430, 380, 100
    frame, labels = shot((MUG, 150, 350, size), ball)
    tracker.add(frame, labels == 1, ["mug"])
    assert min(overlaps(tracker, [(frame, labels)] * 3)) > 0.75
    without = shot(ball)[0]
    for _ in range(60):
        result = tracker.step(without)
        assert result.objects == (TrackedObject(1, "mug", State.LOST, 0, None, None, 0),)
        assert not result.labels.any()
    assert overlaps(tracker, [shot((MUG, 700, 260, size), ball)] * 10)[-1] > 0.7


@pytest.mark.parametrize("size", [30, 140])
def test_how_long_an_object_was_lost_leaves_no_trace(tracker, shot, size):
    other, results = tracker.share(), []
    for each, lost in (tracker, 5), (other, 25):
        each.add(*shot((MUG, 150, 350, size)))
        for _ in range(lost):
            each.step(shot((BALL, 430, 380, 100))[0])
        results.append([each.step(shot((MUG, 600, 300, size))[0]).objects for _ in range(6)])
    assert results[0][-1][0].state is State.TRACKING
    assert results[0] == results[1]


@pytest.mark.parametrize("thing", [MUG, BALL])
@pytest.mark.parametrize("size", [50, 120])
def test_identical_objects_that_pass_close_by_are_not_confused(tracker, shot, thing, size):
    path = [
        ((thing, 427 + x, 330 + 0.52 * size, size), (thing, 427 - x, 330 - 0.52 * size, size))
        for x in range(-240, 241, 10)
    ]
    frame, labels = shot(*path[0])
    tracker.add(frame, labels == 1)
    for items in path[1:]:
        frame, labels = shot(*items)
        (found,) = tracker.step(frame).objects
        assert found.centroid == pytest.approx(np.argwhere(labels == 1).mean(0)[::-1], abs=size / 8)


@pytest.mark.parametrize("size", [40, 60, 120])
@pytest.mark.parametrize("both_tracked", [False, True])
def test_a_double_is_not_taken_for_an_object_that_has_gone(tracker, shot, size, both_tracked):
    double = BALL, 650, 350, size
    frame, labels = shot((BALL, 200, 350, size), double)
    tracker.add(frame, labels if both_tracked else labels == 1)
    tracker.step(frame)
    for _ in range(12):
        states = [item.state for item in tracker.step(shot(double)[0]).objects]
        assert states == [State.LOST, State.TRACKING][: 1 + both_tracked]


def test_a_double_outside_the_surroundings_is_not_leapt_to(tracker, shot):
    ball, double = (BALL, 200, 350, 120), (BALL, 650, 350, 120)
    tracker.add(*shot(ball))
    both = shot(ball, double)[0]
    for _ in range(3):
        assert tracker.step(both).objects[0].centroid[0] == pytest.approx(200, abs=5)
    assert tracker.step(shot(double)[0]).objects[0].state is State.LOST


def test_a_tiny_object_in_a_large_frame_is_followed(tracker, shot):
    shots = [shot((MUG, 200 + 6 * t, 300 + 2 * t, 14), zoom=2.25) for t in range(20)]
    tracker.add(*shots[0])
    assert min(overlaps(tracker, shots[1:])) > 0.6


def test_an_object_is_followed_from_far_to_near_and_back(tracker, shot):
    sizes = np.geomspace(24, 260, 45)
    shots = [shot((MUG, 300 + 3 * t, 300, size)) for t, size in enumerate([*sizes, *sizes[::-1]])]
    tracker.add(*shots[0])
    assert min(overlaps(tracker, shots[1:])) > 0.7


def test_a_small_object_survives_a_change_of_resolution(tracker, shot):
    tracker.add(*shot((MUG, 300, 300, 40)))
    shots = [shot((MUG, 300 + t, 300, 40), zoom=zoom) for t, zoom in enumerate([1, 2, 2, 0.75])]
    assert min(overlaps(tracker, shots)) > 0.7


def test_kept_views_bring_back_a_look_that_the_first_frame_lacked(shot):
    """The mug slowly turns through the hues, is hidden, and returns as it was halfway."""
    frame, labels = shot((MUG, 300, 330, 150), (BALL, 650, 350, 100))

    def turned(hue):
        hsv = cv2.cvtColor(frame, cv2.COLOR_RGB2HSV_FULL)
        hsv[labels == 1, 0] += np.uint8(hue)
        return cv2.cvtColor(hsv, cv2.COLOR_HSV2RGB_FULL)

    tracker = Tracker(device="cpu")
    tracker.add(frame, labels == 1)
    assert min(overlaps(tracker, ((turned(hue), labels) for hue in range(0, 256, 2)))) > 0.8
    for _ in range(5):
        tracker.step(np.zeros_like(frame))
    assert overlaps(tracker, [(turned(128)[:, ::-1], labels[:, ::-1])] * 5)[-1] > 0.8


@pytest.mark.parametrize("case", scenes.VISIBLE)
def test_each_case_of_the_suite_is_tracked(tracker, data, case):
    things = scenes.held_out_things(data("stills"), "tuning")
    runs = [robustness.play(tracker, shots) for shots in scenes.scenes(things, "tuning", case, 2)]
    assert robustness.mean_score(runs) >= 82


@pytest.mark.parametrize("cut", [episodes.turned_away, episodes.covered])
def test_real_objects_that_leave_are_lost_and_found(tracker, data, cut):
    videos = list(episodes.read_videos(data("visal")).values())
    rows = [robustness.play(tracker, cut(videos[i], videos[i - 7])) for i in range(0, 17, 2)]
    assert np.mean([row.reported for run in rows for row in run if not row.shown]) <= 0.05
    assert np.mean([run[-1].j > 0.6 for run in rows]) >= 0.8


def test_surroundings_give_the_masks_of_the_whole_frame_even_after_a_leap(tracker, shot):
    plain = Tracker(device="cpu", engine="torch")
    shots = [shot((MUG, x, 330, 130)) for x in (150, 160, 170, 290, 300, 700, 710, 720)]
    for each in tracker, plain:
        each.add(*shots[0])
    for frame, _ in shots[1:]:
        ours, reference = (each.step(frame).labels > 0 for each in (tracker, plain))
        assert region_similarity(ours, reference) > 0.96
    assert region_similarity(ours, shots[-1][1] > 0) > 0.9


def test_nothing_is_compiled_once_the_stream_runs(tracker, shot, monkeypatch):
    def play(*items):
        frame, labels = shot(*items)
        ids = tracker.add(frame, labels, ids=range(1, len(items) + 1))
        return [tracker.step(frame).objects[i - 1].state for i in ids * 2]

    tracker.step(shot()[0])
    monkeypatch.setattr(openvino_cpu, "CompiledStage", None)
    tracker.add(*(part[250:450, :300] for part in shot((MUG, 150, 350, 100))))
    tracker.reset()
    for size in 30, 100, 200, 300, 440:
        assert set(play((MUG, 427, 240, size))) == {State.TRACKING}
    assert set(play((MUG, 200, 300, 120), (BALL, 500, 300, 120))) == {State.TRACKING}
    tracker.remove(2)
    assert tracker.step(shot()[0]).objects[0].state is State.LOST

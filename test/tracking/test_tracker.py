import gc
import tracemalloc

import cv2
import numpy as np
import pytest

from bmvos_ros.media.pictures import read_picture
from bmvos_ros.tracking import InputError, State, TrackedObject, Tracker
from bmvos_ros.training.scoring import region_similarity


def resized(frame, labels, size):
    return cv2.resize(frame, size), cv2.resize(labels, size, interpolation=cv2.INTER_NEAREST_EXACT)


def test_two_objects_are_followed_and_measured(tracker, scene):
    assert tracker.add(*scene[0], names=["mug", "ball"]) == [1, 2]
    for frame, truth in scene[1:25]:
        result = tracker.step(frame)
        assert [item.name for item in result.objects] == ["mug", "ball"]
        for item in result.objects:
            ys, xs = np.nonzero(result.labels == item.id)
            assert region_similarity(result.labels == item.id, truth == item.id) > 0.8
            assert item.state is State.TRACKING
            assert 0.8 < item.confidence <= 1
            assert item.centroid == pytest.approx((xs.mean(), ys.mean()))
            assert item.box == (xs.min(), ys.min(), xs.max() + 1, ys.max() + 1)
            assert item.area == len(xs)


@pytest.mark.parametrize("size", [(1920, 1080), (481, 643), (2000, 250), (213, 121)])
def test_results_are_in_the_frames_pixels(tracker, scene, size):
    tracker.add(*resized(*scene[0], size))
    frame, truth = resized(*scene[2], size)
    assert region_similarity(tracker.step(frame).labels == 1, truth == 1) > 0.8


@pytest.mark.parametrize("shape", [(1, 1), (3, 900), (17, 2)])
def test_degenerate_sizes_work(tracker, shape):
    frame = np.zeros((*shape, 3), np.uint8)
    tracker.add(frame, np.ones(shape, bool))
    assert tracker.step(frame).labels.shape == shape


def test_objects_survive_a_change_of_resolution(tracker, scene):
    tracker.add(*scene[0])
    frame, truth = resized(*scene[1], (640, 480))
    assert region_similarity(tracker.step(frame).labels == 1, truth == 1) > 0.8


def test_the_stream_sets_the_working_size_and_not_the_first_picture(tracker, scene):
    thumbnail, shape = resized(*scene[0], (107, 60)), scene[0][1].shape
    direct = Tracker(device="cpu")
    direct.add(*scene[0], ids=[1, 2])
    tracker.add(thumbnail[0], thumbnail[1] == 1, ids=[1])
    tracker.add(scene[0][0], scene[0][1], ids=[1, 2])
    tracker.add(thumbnail[0], thumbnail[1] == 2, ids=[3])
    tracker.remove(3)
    result = tracker.step(scene[1][0])
    assert result.labels.shape == shape
    assert result.objects == direct.step(scene[1][0]).objects


def test_strided_read_only_frames_give_the_same_result(tracker, scene):
    results = []
    for convert in np.copy, lambda f: np.broadcast_to(f[..., ::-1].copy()[..., ::-1], f.shape):
        tracker.reset()
        tracker.add(convert(scene[0][0]), np.asfortranarray(scene[0][1]), ids=[1, 2])
        results.append(tracker.step(convert(scene[1][0])).objects)
    assert results[0] == results[1]


def test_adding_and_removing_leaves_other_objects_alone(tracker, scene):
    (mug,) = tracker.add(scene[0][0], scene[0][1] == 1)
    for index, (frame, truth) in enumerate(scene[1:14], 1):
        labels = tracker.step(frame).labels
        assert region_similarity(labels == mug, truth == 1) > 0.8 or index > 10
        if index == 5:
            assert tracker.add(frame, (truth == 2) * np.uint8(255), ["ball"]) == [2]
        if index == 10:
            tracker.remove(mug)
    assert tracker.names == {2: "ball"}
    assert set(np.unique(labels)) == {0, 2}
    assert region_similarity(labels == 2, truth == 2) > 0.8


def test_an_explicit_id_corrects_an_object_and_keeps_its_name(tracker, scene):
    tracker.add(scene[0][0], scene[0][1] == 1, ["thing"])
    assert tracker.add(scene[0][0], scene[0][1] == 2, ids=[1]) == [1]
    result = tracker.step(scene[1][0])
    assert [item.name for item in result.objects] == ["thing"]
    assert region_similarity(result.labels == 1, scene[1][1] == 2) > 0.8


def test_a_covered_object_has_no_position_and_returns_elsewhere(tracker, scene):
    tracker.add(scene[0][0], scene[0][1] == 1)
    for _ in range(60):
        result = tracker.step(np.full_like(scene[0][0], 20))
        assert result.objects == (TrackedObject(1, "object_1", State.LOST, 0, None, None, 0),)
        assert not result.labels.any()
    for frame, _ in scene[55:]:
        labels = tracker.step(frame).labels
    assert region_similarity(labels == 1, scene[-1][1] == 1) > 0.7


def test_a_cut_to_another_scene_rarely_yields_a_position(tracker, davis):
    videos = sorted((davis / "JPEGImages/480p").iterdir())
    frames = [read_picture(video / "00000.jpg") for video in videos]
    invented = 0
    for video, frame, elsewhere in zip(videos, frames, frames[7:] + frames[:7], strict=True):
        tracker.reset()
        tracker.add(
            frame, cv2.imread(str(davis / "Annotations/480p" / video.name / "00000.png"), 0)
        )
        invented += tracker.step(elsewhere).objects[0].state is State.TRACKING
        assert tracker.step(frame).objects[0].state is State.TRACKING
    assert invented <= 1


def test_bad_input_is_refused_and_changes_nothing(tracker, scene):
    frame, labels = scene[0]
    untouched = Tracker(device="cpu")
    for each in tracker, untouched:
        each.add(frame, labels)
    huge = np.broadcast_to(np.uint8(0), (20_000, 20_000, 3))
    for message, attempt in {
        "426x240 mask is empty": lambda: tracker.add(frame, 0 * labels),
        "mask is 426x100 but the frame is 426x240": lambda: tracker.add(frame, labels[:100]),
        "id 1 is in use": lambda: tracker.add(frame, labels),
        "1 name": lambda: tracker.add(frame, 3 * labels, ["one"]),
        "already in use": lambda: tracker.add(frame, 3 * labels, ["twin", "twin"]),
        "kept for the object": lambda: tracker.add(frame, labels == 1, ["object_9"]),
        "distinct whole numbers": lambda: tracker.add(frame, labels == 1, ids=[256]),
        "RGB uint8": lambda: tracker.step(frame / 255),
        "NumPy array, not NoneType": lambda: tracker.step(None),
        "the limit is": lambda: tracker.step(huge),
        "no object 9": lambda: tracker.remove(1, 9),
    }.items():
        with pytest.raises(InputError, match=message):
            attempt()
    assert tracker.step(scene[1][0]).objects == untouched.step(scene[1][0]).objects


def test_memory_does_not_grow_with_frames_or_objects(tracker, scene):
    def lap():
        for frame, labels in scene[:50:5]:
            ids = tracker.add(frame, labels == 2)
            for _ in range(3):
                tracker.step(frame)
            tracker.remove(*ids)
        gc.collect()
        return tracemalloc.get_traced_memory()[0]

    tracker.add(scene[0][0], scene[0][1] == 1)
    tracemalloc.start()
    try:
        used = [lap() for _ in range(4)]
    finally:
        tracemalloc.stop()
    assert used[-1] - used[0] < 50_000  # One object's memory is four times that.


def test_real_footage_is_followed(tracker, davis):
    frames = sorted((davis / "JPEGImages/480p/cows").iterdir())
    masks = [cv2.imread(str(p), 0) for p in sorted((davis / "Annotations/480p/cows").iterdir())]
    tracker.add(read_picture(frames[0]), masks[0])
    for path, truth in zip(frames[1:], masks[1:], strict=True):
        assert region_similarity(tracker.step(read_picture(path)).labels > 0, truth > 0) > 0.7


def test_a_reversed_view_of_bgr_is_tracked_like_rgb(tracker, scene):
    other = tracker.share()
    views = [np.ascontiguousarray(frame[..., ::-1])[..., ::-1] for frame, _ in scene[:2]]
    tracker.add(*scene[0])
    other.add(views[0], scene[0][1])
    assert other.step(views[1]).objects == tracker.step(scene[1][0]).objects

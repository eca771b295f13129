import math

import numpy as np
import pytest
from recordings import MESSAGES, header, stamp_at

from bmvos_ros.stream.follower import Follower
from bmvos_ros.stream.history import History
from bmvos_ros.stream.keypoints import ObjectKeypoints
from bmvos_ros.stream.prompts import Prompt
from bmvos_ros.tracking import InputError, State


class Camera:
    """Drives a follower as a node does that has time for one step of catching up a frame."""

    def __init__(self, tracker, scene):
        self.frames, self._scene = History(45, 64), scene
        self.follower = Follower(tracker, self.frames, "/image", ObjectKeypoints(pytest.fail))

    def show(self, index):
        frame = self.frames.append(MESSAGES.image(self._scene[index][0], header(index)), index)
        tracked = self.follower.track(frame, self.follower.decode(frame))
        for prompt in self.follower.due_prompts():
            self.follower.apply(prompt)
        if self.follower.is_behind:
            self.follower.catch_up()
        return tracked.result

    def mask(self, index, label, **fields):
        return Prompt(np.uint8(self._scene[index][1] == label), stamp=stamp_at(index), **fields)

    def is_on(self, item, index, label):
        truth = np.argwhere(self._scene[index][1] == label).mean(0)[::-1]
        return item.state is State.TRACKING and math.dist(item.centroid, truth) < 4


@pytest.fixture
def camera(tracker, scene):
    return Camera(tracker, scene)


def test_catching_up_at_leisure_gives_the_masks_of_a_prompt_mask(camera, tracker, scene):
    for index in range(12):
        camera.show(index)
    camera.follower.apply(camera.mask(1, 1))
    camera.follower.catch_up_fully()
    direct = tracker.share()
    direct.add(scene[1][0], scene[1][1] == 1)
    expected = [direct.step(frame) for frame, _ in scene[2:13]][-1]
    assert camera.show(12).objects == expected.objects


def test_a_late_object_is_lost_until_it_has_caught_up_and_others_go_on(camera):
    camera.show(0)
    camera.follower.apply(camera.mask(0, 1))
    for index in range(1, 41):
        camera.show(index)
    camera.follower.apply(camera.mask(0, 2))
    found = []
    for index in range(41, 60):
        mug, ball = camera.show(index).objects
        assert camera.is_on(mug, index, 1)
        assert ball.centroid is None or camera.is_on(ball, index, 2)
        found.append(ball.centroid is not None)
    assert (found[0], found[-2:]) == (False, [True, True])


def test_a_stream_of_late_corrections_takes_effect_without_a_gap(camera):
    camera.show(0)
    camera.follower.apply(camera.mask(0, 1))
    for index in range(1, 40):
        (item,) = camera.show(index).objects
        assert item.state is State.TRACKING
        if index > 10:
            camera.follower.apply(camera.mask(index - 10, 2, ids=[1]))
    assert camera.is_on(item, 39, 2)


def test_corrupt_frames_and_removal_end_no_catch_up(camera):
    for index in range(8):
        camera.show(index)
    camera.frames.recent()[3].message.step = 0
    for label in 1, 2:
        camera.follower.apply(camera.mask(label, label))
    camera.follower.catch_up()
    camera.follower.apply(Prompt(None, ids=[1]))
    camera.follower.catch_up_fully()
    (ball,) = camera.show(8).objects
    assert camera.is_on(ball, 8, 2)


@pytest.mark.parametrize(
    ("index", "reason"), [(0, "too old"), (48, "never arrived"), (55, "never arrived")]
)
def test_a_mask_without_its_frame_is_refused_with_the_reason(camera, index, reason):
    for shown in [*range(48), 49]:
        camera.show(shown)
    with pytest.raises(InputError, match=reason):
        camera.follower.apply(camera.mask(index, 1))
    assert not camera.follower.tracker.names


def test_a_mask_that_overtook_its_frame_waits_for_it(camera):
    camera.follower.waiting.add(camera.mask(2, 1, after=stamp_at(2)))
    assert [len(camera.show(index).objects) for index in range(4)] == [0, 0, 0, 1]


def test_a_frame_that_never_comes_blocks_nothing(camera):
    camera.follower.waiting.add(camera.mask(59, 1, after=stamp_at(59)))
    for index in range(29):
        camera.show(index)
    with pytest.raises(InputError, match="never arrived"):
        camera.show(29)
    assert not [*camera.follower.due_prompts()]

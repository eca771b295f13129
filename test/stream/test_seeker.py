"""The large models are stood in for here, so that a test decides when each answer comes."""

import math
from concurrent.futures import Future

import numpy as np
import pytest
from recordings import MESSAGES, header

from bmvos_ros.prompts.reference import Reference
from bmvos_ros.stream.follower import Follower
from bmvos_ros.stream.history import History
from bmvos_ros.stream.keypoints import ObjectKeypoints
from bmvos_ros.stream.prompts import Marks, Prompt
from bmvos_ros.stream.requests import Request
from bmvos_ros.stream.seeker import Seeker
from bmvos_ros.tracking import InputError, State

BOX = 50, 90, 140, 180


class Rig:
    def __init__(self, tracker, scene):
        self.frames, self._scene, self.work, self.warnings = History(5, 64), scene, [], []
        self.follower = Follower(tracker, self.frames, "/image", ObjectKeypoints(pytest.fail))
        self.seeker = Seeker(self._submit, "cpu", self.warnings.append)
        self.show(0)

    def _submit(self, *_):
        self.work.append(Future())
        return self.work[-1]

    def apply(self, prompt):
        accepted = self.follower.apply(prompt)
        self.seeker.note(accepted)
        return accepted

    def ask(self, **fields):
        reply = self.seeker.begin(Request(**fields), self.follower)
        self.frames.keep_from = self.seeker.oldest_frame
        return reply

    def show(self, index):
        frame = self.frames.append(MESSAGES.image(self._scene[index][0], header(index)), index)
        objects = self.follower.track(frame, self.follower.decode(frame)).result.objects
        self.seeker.poll(self.follower, self.apply)
        self.follower.catch_up_fully()
        return objects

    def is_on(self, item, index):
        return math.dist(item.centroid, np.argwhere(self._scene[index][1] == 1).mean(0)[::-1]) < 4


@pytest.fixture
def rig(tracker, scene):
    return Rig(tracker, scene)


def test_a_slow_outline_catches_up_from_before_the_history(rig, scene, monkeypatch):
    reply, passed = rig.ask(box=BOX, name="mug"), []
    for index in range(1, 30):
        assert rig.show(index) == ()
    catch_up = rig.follower.tracker.catch_up
    monkeypatch.setattr(rig.follower.tracker, "catch_up", lambda *a: passed.append(catch_up(*a)))
    rig.work.pop().set_result(scene[0][1] == 1)
    rig.show(30)
    assert (reply.result().ids, reply.result().names) == ([1], ["mug"])
    assert len(passed) > 8
    assert rig.is_on(*rig.show(31), 31)


def test_a_failure_changes_nothing(rig):
    reply = rig.ask(clicks=[(90, 130)])
    rig.work.pop().set_exception(InputError("install it"))
    assert rig.show(1) == rig.show(2) == ()
    assert str(reply.exception()) == "install it"


def test_a_correction_does_not_bring_a_removed_object_back(rig, scene):
    rig.apply(Prompt(np.uint8(scene[0][1] == 1)))
    reply = rig.ask(box=BOX, id=1)
    rig.work[-1].set_running_or_notify_cancel()
    rig.apply(Prompt(None, ids=[1]))
    rig.work.pop().set_result(scene[0][1] == 1)
    assert rig.show(1) == rig.show(2) == ()
    assert "removed" in str(reply.exception())


def test_a_photos_object_is_lost_until_it_is_seen(rig, scene):
    reply = rig.ask(photo=scene[9][0], name="mug")
    rig.work.pop().set_result(Reference(None, None, None, None))
    rig.show(1)
    assert reply.result().reserves
    rig.work.pop().set_exception(MemoryError())
    for index in 2, 3:
        assert [(item.name, item.state) for item in rig.show(index)] == [("mug", State.LOST)]
    assert rig.warnings == ["could not look for object 1: MemoryError"]
    rig.work.pop().set_result(None)
    rig.show(4)
    rig.work.pop().set_result(scene[4][1] == 1)
    rig.show(5)
    assert rig.is_on(*rig.show(6), 6)
    assert not rig.work


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({}, "give a box, a click or a photo"),
        ({"box": BOX, "photo": np.zeros((9, 9, 3), np.uint8)}, "not both"),
        ({"box": BOX, "name": "my mug"}, "cannot be a topic"),
        ({"box": BOX, "stamp": 5}, "no recent frame"),
        ({"box": BOX, "marks": Marks({"a": (900, 9)})}, "outside"),
    ],
)
def test_bad_requests_are_refused_before_any_work(rig, fields, cause):
    with pytest.raises(InputError, match=cause):
        rig.ask(**fields)
    assert not rig.work


def test_requests_cannot_pile_up(rig):
    for _ in range(16):
        rig.ask(box=BOX)
    with pytest.raises(InputError, match="16 requests"):
        rig.ask(box=BOX)

"""Any order of add, correct, reserve, remove, step and reset, against a plain dict of names."""

import numpy as np
import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from bmvos_ros.tracking import InputError, State, TrackedObject

LABELS, NAMES = st.sampled_from([1, 2]), st.sampled_from(["", "a", "b", "c"])


class Session(RuleBasedStateMachine):
    """`twin` gets only the calls that succeed, so a refusal that changes anything shows."""

    def __init__(self, loaded, scene):
        super().__init__()
        self.tracker, self.twin, self.scene, self.index = loaded.share(), loaded.share(), scene, 0
        self.names, self.marked, self.used = {}, {}, set()

    def both(self, method, *arguments, **options):
        ours, twins = (getattr(t, method)(*arguments, **options) for t in (self.tracker, self.twin))
        assert getattr(ours, "objects", ours) == getattr(twins, "objects", twins)
        return ours

    def enrol(self, object_id, name):
        assert object_id not in self.used
        self.used.add(object_id)
        self.names[object_id] = name or f"object_{object_id}"

    @rule(label=LABELS, name=NAMES)
    def add(self, label, name):
        frame, truth = self.scene[self.index]
        if name in self.names.values():
            with pytest.raises(InputError, match="in use"):
                self.tracker.add(frame, truth == label, [name])
            return
        (object_id,) = self.both("add", frame, truth == label, [name])
        self.enrol(object_id, name)
        self.marked[object_id] = label

    @rule()
    def reserve(self):
        self.enrol(self.both("reserve"), "")

    @precondition(lambda self: self.names)
    @rule(
        choice=st.runner().flatmap(lambda self: st.sampled_from(sorted(self.names))), label=LABELS
    )
    def correct(self, choice, label):
        frame, truth = self.scene[self.index]
        assert self.both("add", frame, truth == label, ids=[choice]) == [choice]
        self.marked[choice] = label

    @rule(item=st.integers(1, 4) | NAMES)
    def remove(self, item):
        ids = [i for i, name in self.names.items() if item in (i, name)]
        if not ids:
            with pytest.raises(InputError, match="no object"):
                self.tracker.remove(*self.names, item)
            return
        assert self.both("remove", item) == ids
        del self.names[ids[0]]
        self.marked.pop(ids[0], None)

    @rule()
    def reset(self):
        self.both("reset")
        self.names, self.marked = {}, {}

    @rule()
    def give_bad_input(self):
        frame, truth = self.scene[self.index]
        for attempt in (
            lambda: self.tracker.step(frame[..., 0]),
            lambda: self.tracker.add(frame, 0 * truth),
            lambda: self.tracker.add(frame, truth, ids=[1, 1]),
        ):
            with pytest.raises(InputError):
                attempt()

    @rule(dark=st.booleans())
    def step(self, dark):
        self.index += 1
        frame, truth = self.scene[self.index]
        result = self.both("step", 0 * frame if dark else frame)
        assert [(item.id, item.name) for item in result.objects] == sorted(self.names.items())
        assert set(np.unique(result.labels)) <= {0, *self.marked}
        for item in result.objects:
            mask = result.labels == item.id
            if dark or not mask.any():
                assert item == TrackedObject(item.id, item.name, State.LOST)
                continue
            assert (item.state, item.area) == (State.TRACKING, mask.sum())
            assert item.centroid == pytest.approx(np.argwhere(mask).mean(0)[::-1])
            assert (truth[mask] == self.marked[item.id]).mean() > 0.5

    @invariant()
    def names_agree(self):
        assert self.tracker.names == self.names

    def teardown(self):
        self.step(dark=False)


def test_any_sequence_keeps_ids_names_and_results_consistent(loaded, scene):
    quick = settings(max_examples=20, stateful_step_count=20)
    run_state_machine_as_test(lambda: Session(loaded, scene), settings=quick)

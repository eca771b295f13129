import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from recordings import MESSAGES, header, image

from bmvos_ros.stream.history import History
from bmvos_ros.stream.troubles import Troubles


def arrive(history, indices, size=1):
    frames = (image("mono8", np.zeros((1, size), np.uint8), header=header(i)) for i in indices)
    return [history.append(frame, 1 + history.count) for frame in frames]


def test_one_late_message_starts_no_lap():
    history = History(9, 1)
    arrivals = arrive(history, [0, 1, 3, 2])
    assert history.newest is arrivals[2]
    arrivals += arrive(history, [4])
    assert [item.late for item in arrivals] == [False, False, False, True, False]
    assert {item.lap_start for item in arrivals} == {0}


@pytest.mark.parametrize(("length", "late"), [(50, 0), (4, 2)])
def test_every_lap_of_a_looping_bag_is_new(length, late):
    arrivals = arrive(History(9, 1), [*range(length)] * 3)
    assert len({item.lap_start for item in arrivals}) == 3
    assert sum(item.late for item in arrivals) == late


@given(st.lists(st.integers(1, 1_500_000), min_size=1, max_size=12))
def test_memory_is_bounded_and_the_last_message_is_kept(sizes):
    history = History(5, 1)
    for index, size in enumerate(sizes):
        (last,), kept = arrive(history, [index], size), history.recent()
        assert kept[-1] is last
        assert len(kept) <= 5
        assert len(kept) == 1 or sum(len(item.message.data) for item in kept) <= 2**20


def test_a_repeated_fault_is_logged_once_and_hides_no_other():
    log = []
    troubles = Troubles(log.append, 1000)
    for number in range(100):
        troubles.report(f"frame {number} is short")
    troubles.report("the encoding is unknown")
    assert log == ["frame 0 is short", "the encoding is unknown"]
    for length in range(1000):
        troubles.report("x" * length)
    assert len(log) == len(troubles.current()) < 40


def test_a_thin_trail_outlasts_the_bounds_only_while_it_is_asked_for():
    history = History(5, 1)
    history.keep_from = 10
    for index in range(300):
        history.append(MESSAGES.image(np.zeros((1, 1), np.uint8), header(index)), index)
    numbers = [frame.number for frame in history.recent()]
    assert (numbers[0], numbers[-5:], len(numbers)) == (11, [*range(295, 300)], 17)
    assert np.diff(numbers).max() < 60
    history.keep_from = None
    history.append(MESSAGES.image(np.zeros((1, 1), np.uint8), header(300)), 300)
    assert len(history.recent()) == 5

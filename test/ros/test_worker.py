import contextlib
import threading

import pytest

from bmvos_ros.ros.worker import Worker


@pytest.fixture
def worker():
    with contextlib.closing(Worker()) as worker:
        yield worker


def test_busy_cameras_take_turns_and_requests_are_still_served(worker):
    turns = []
    worker.call(
        lambda: worker.turns.extend([lambda name=name: turns.append(name) or 0 for name in "ab"])
    )
    seen = worker.call(turns.copy)
    assert seen == ["a", "b"] * max(1, len(seen) // 2)
    with pytest.raises(ZeroDivisionError):
        worker.call(lambda: 1 / 0)
    assert worker.call(lambda: len(turns)) > len(seen)


def test_a_turn_comes_again_at_its_deadline(worker):
    delays, done = [None, 0.01, 0.01], threading.Event()
    worker.call(
        lambda: worker.turns.append(lambda: delays.pop() if len(delays) > 1 else done.set())
    )
    assert done.wait(30)

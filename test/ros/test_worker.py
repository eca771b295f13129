import queue
import threading

from bmvos_ros.ros.worker import Worker


def test_a_slow_step_skips_to_the_newest_frame_and_serves_requests():
    started, release = queue.Queue(), threading.Event()
    worker = Worker(lambda frame: (started.put(frame), release.wait()))
    worker.offer(0)
    assert started.get(timeout=30) == 0
    for frame in range(1, 100):
        worker.offer(frame)
    release.set()
    assert worker.call(lambda: list(started.queue)) == [99]
    worker.close()

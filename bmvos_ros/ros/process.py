"""Starting and stopping rclpy."""

import contextlib
import signal
import threading
from collections.abc import Iterable, Iterator

import rclpy
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from rclpy.signals import SignalHandlerOptions


@contextlib.contextmanager
def ros_context() -> Iterator[None]:
    # rclpy's own handlers would close the context under a frame that is still being published.
    rclpy.init(signal_handler_options=SignalHandlerOptions.NO)
    try:
        yield
    finally:
        rclpy.shutdown()


def spin_until_signalled(nodes: Iterable[Node]) -> None:
    """A node must have a timer on a steady clock, to end each wait."""
    stop, executor = threading.Event(), SingleThreadedExecutor()
    for number in signal.SIGINT, signal.SIGTERM:
        signal.signal(number, lambda *_: stop.set())
    for node in nodes:
        executor.add_node(node)
    while not stop.is_set():
        executor.spin_once()

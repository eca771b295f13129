"""Starting and stopping rclpy."""

import contextlib
import signal
import threading
from collections.abc import Iterable, Iterator

import rclpy
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from rclpy.signals import SignalHandlerOptions
from rclpy.utilities import remove_ros_args

from bmvos_ros.errors import InputError


@contextlib.contextmanager
def ros_context() -> Iterator[list[str]]:
    """Yields the command line's arguments, without those of ROS."""
    try:
        # rclpy's own handlers would close the context under a frame that is being published.
        rclpy.init(signal_handler_options=SignalHandlerOptions.NO)
    except RuntimeError as error:
        raise InputError(f"ROS could not start: {error}") from error
    try:
        yield remove_ros_args()[1:]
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
    # Left to the collector, it can print a traceback at exit. An open request is not waited for.
    executor.shutdown(timeout_sec=0)

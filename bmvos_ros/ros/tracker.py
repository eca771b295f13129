"""The `tracker` executable."""

import signal
import threading

import rclpy
from rclpy.executors import SingleThreadedExecutor
from rclpy.signals import SignalHandlerOptions

from bmvos_ros.errors import exit_status
from bmvos_ros.ros.node import TrackerNode

_STOP_SIGNALS = signal.SIGINT, signal.SIGTERM


def main() -> int:
    return exit_status("tracker", _run)


def _run() -> None:
    # rclpy's own handlers would close the context under a frame that is still being published.
    rclpy.init(signal_handler_options=SignalHandlerOptions.NO)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    node = TrackerNode()
    stop = threading.Event()
    for number in _STOP_SIGNALS:
        signal.signal(number, lambda *_: stop.set())
    executor = SingleThreadedExecutor()
    executor.add_node(node)
    while not stop.is_set():
        executor.spin_once()  # The camera's timer ends each wait.
    node.destroy_node()
    rclpy.shutdown()

#!/usr/bin/env python3
"""Steer a robot after one tracked object, and stop when it is lost or the news of it is old.

It knows nothing of obstacles. Copy it into your own package, and change the constants.
"""

import argparse
import contextlib
import math
import signal
import time

import rclpy
from bmvos_ros.msg import TrackedObject, TrackedObjectArray
from geometry_msgs.msg import Twist, TwistStamped
from rclpy.clock import Clock, ClockType
from rclpy.node import Node
from rclpy.signals import SignalHandlerOptions
from rclpy.time import Time
from rclpy.utilities import remove_ros_args

FASTEST_M_S, FASTEST_RAD_S = 0.2, 1.0
CLOSE_ENOUGH = 0.5  # The object's longer side, over the picture's height.
OLDEST_S = 0.5
PERIOD_S = 0.05


class Follow(Node):
    def __init__(self, name: str, stamped: bool) -> None:
        super().__init__("follow")
        self._name, self._stamped, self._doing = name, stamped, ""
        self._news, self._heard_s = TrackedObjectArray(), -math.inf
        self._wheels = self.create_publisher(TwistStamped if stamped else Twist, "cmd_vel", 1)
        self.create_subscription(TrackedObjectArray, "bmvos/objects", self._hear, 1)
        # A steady clock, so that the robot also stops when simulated time does.
        self.create_timer(PERIOD_S, self._steer, clock=Clock(clock_type=ClockType.STEADY_TIME))

    def drive(self, twist: Twist) -> None:
        message = TwistStamped(twist=twist)
        message.header.stamp = self.get_clock().now().to_msg()
        self._wheels.publish(message if self._stamped else twist)

    def _hear(self, news: TrackedObjectArray) -> None:
        self._news, self._heard_s = news, time.monotonic()

    def _steer(self) -> None:
        doing, twist = self._decide(self._news)
        self.drive(twist)
        if doing != self._doing:
            self._doing = doing
            self.get_logger().info(doing)

    def _decide(self, news: TrackedObjectArray) -> tuple[str, Twist]:
        twist, now = Twist(), self.get_clock().now()
        if time.monotonic() - self._heard_s > OLDEST_S:
            return "stopped: the tracker is silent", twist
        if abs(now.nanoseconds - Time.from_msg(news.header.stamp).nanoseconds) > OLDEST_S * 1e9:
            return "stopped: the frames are old, or the camera's clock is not ours", twist
        item = next((item for item in news.objects if item.name == self._name), None)
        if item is None or item.state != TrackedObject.TRACKING:
            return f"stopped: {self._name} is not in view", twist
        left = 1 - 2 * item.centroid.x / news.image_width  # 1 at the left edge, -1 at the right.
        size = max(item.box.width, item.box.height) / news.image_height
        twist.angular.z = FASTEST_RAD_S * left
        twist.linear.x = FASTEST_M_S * max(0.0, 1 - size / CLOSE_ENOUGH) * (1 - abs(left))
        return f"following {self._name}", twist


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("name", help="the object's name")
    parser.add_argument("--stamped", action="store_true", help="send TwistStamped, not Twist")
    arguments = parser.parse_args(remove_ros_args()[1:])
    # rclpy's own handlers would close the publisher before the last command is sent.
    rclpy.init(signal_handler_options=SignalHandlerOptions.NO)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    node = Follow(arguments.name, arguments.stamped)
    try:
        with contextlib.suppress(KeyboardInterrupt):
            rclpy.spin(node)
    finally:
        node.drive(Twist())
        time.sleep(4 * PERIOD_S)  # For DDS to deliver it.
        rclpy.shutdown()


if __name__ == "__main__":
    main()

"""Loaded into a node's process by `overhead.py`, to time each frame there."""

import atexit
import json
import time
from pathlib import Path

from rclpy.node import Node

from bmvos_ros.ros.outputs import Outputs


def instrument(path):
    arrivals, rows = {}, []
    subscribe, publish = Node.create_subscription, Outputs.publish_objects

    def create_subscription(node, kind, topic, callback, *rest, **options):
        def timed(message, info):
            arrivals[message.header.stamp.sec] = info["received_timestamp"], time.time_ns()
            callback(message)

        return subscribe(
            node, kind, topic, timed if "/image" in topic else callback, *rest, **options
        )

    def publish_objects(outputs, report):
        publish(outputs, report)
        now, tracked = time.time_ns(), report.tracked
        received, called = arrivals[tracked.frame.message.header.stamp.sec]
        placed = bool(report.objects and report.objects[0].position)
        rows.append([(now - received) / 1e6, (now - called) / 1e6, 1000 * tracked.step_s, placed])

    Node.create_subscription, Outputs.publish_objects = create_subscription, publish_objects
    atexit.register(lambda: Path(path).write_text(json.dumps(rows)))

"""Track objects in camera topics, with one node per camera and one loaded model."""

import argparse
import contextlib

import cv2

from bmvos_ros.errors import InputError
from bmvos_ros.ros.helper import Helper
from bmvos_ros.ros.node import TrackerNode
from bmvos_ros.ros.process import ros_context, spin_until_signalled
from bmvos_ros.ros.worker import Worker
from bmvos_ros.stream.topics import NODE_NAME, camera_node_name


def main() -> None:
    parser = argparse.ArgumentParser(prog="tracker", description=__doc__)
    parser.add_argument("cameras", nargs="*", help="for each, a node bmvos_NAME in place of bmvos")
    # OpenCV's threads would take the cores that DDS needs to receive large frames.
    cv2.setNumThreads(1)
    with ros_context() as words, contextlib.ExitStack() as stack:
        helper = stack.enter_context(contextlib.closing(Helper(lambda: worker.wake())))
        worker = stack.enter_context(contextlib.closing(Worker()))
        names = [camera_node_name(name) for name in parser.parse_args(words).cameras]
        nodes = [TrackerNode(name, worker, helper.submit) for name in names or [NODE_NAME]]
        if len({node.get_fully_qualified_name() for node in nodes}) < len(nodes):
            raise InputError("each camera's node needs a name of its own")
        for node in nodes:
            if node.settings.autostart:
                node.start()
        spin_until_signalled(nodes)

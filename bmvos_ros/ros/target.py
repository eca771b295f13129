"""Add, remove and list the objects of a running tracker node."""

import argparse
from pathlib import Path
from typing import Any

import rclpy
from rclpy.exceptions import InvalidServiceNameException, InvalidTopicNameException
from rclpy.node import Node
from rclpy.task import Future

from bmvos_ros.errors import InputError
from bmvos_ros.limits import MAX_ID
from bmvos_ros.media.pictures import read_mask, read_picture
from bmvos_ros.msg import TrackedObject, TrackedObjectArray
from bmvos_ros.ros.conversion import make_message
from bmvos_ros.ros.process import ros_context
from bmvos_ros.srv import AddObjects, RemoveObjects
from bmvos_ros.stream.messages import Messages
from bmvos_ros.stream.topics import NODE_NAME, check_object_names


def main() -> None:
    with ros_context() as words:
        arguments = _parser().parse_args(words)
        try:
            arguments.run(Node("bmvos_target", start_parameter_services=False), arguments)
        except (InvalidServiceNameException, InvalidTopicNameException) as error:
            raise InputError(f"{arguments.node!r} is not a node name") from error


def _parser() -> argparse.ArgumentParser:
    common = argparse.ArgumentParser(add_help=False)
    common.add_argument("--node", default=NODE_NAME, help="the tracker (default: %(default)s)")
    common.add_argument("--timeout", type=float, default=30, help="seconds (default: %(default)s)")
    parser = argparse.ArgumentParser(prog="target", description=__doc__)
    commands = parser.add_subparsers(dest="command", required=True)
    add = commands.add_parser("add", parents=[common], help="start tracking what a mask marks")
    add.add_argument("--mask", type=Path, required=True)
    add.add_argument("--image", type=Path, help="what the mask marks (default: the newest frame)")
    add.add_argument("--name", action="append", default=[], help="once per object")
    add.add_argument("--id", action="append", default=[], type=int, help="to correct an object")
    add.set_defaults(run=_add)
    remove = commands.add_parser("remove", parents=[common], help="stop tracking objects")
    remove.add_argument("objects", nargs="+", metavar="ID_OR_NAME")
    remove.set_defaults(run=_remove)
    commands.add_parser("list", parents=[common], help="show the objects").set_defaults(run=_list)
    wait = commands.add_parser("wait", parents=[common], help="return once the tracker is ready")
    wait.set_defaults(run=_wait_until_ready)
    return parser


def _add(node: Node, arguments: argparse.Namespace) -> None:
    check_object_names(arguments.name)
    messages = Messages(make_message)
    mask = messages.image(read_mask(arguments.mask), messages.header(0))
    request = AddObjects.Request(mask=mask, names=arguments.name, ids=_ids(arguments.id))
    if arguments.image:
        request.image = messages.image(read_picture(arguments.image), mask.header)
    _call(node, AddObjects, f"{arguments.node}/add_objects", request, arguments.timeout)


def _remove(node: Node, arguments: argparse.Namespace) -> None:
    request = RemoveObjects.Request(
        ids=_ids([int(item) for item in arguments.objects if item.isdecimal()]),
        names=[item for item in arguments.objects if not item.isdecimal()],
    )
    _call(node, RemoveObjects, f"{arguments.node}/remove_objects", request, arguments.timeout)


def _list(node: Node, arguments: argparse.Namespace) -> None:
    topic, arrival = f"{arguments.node}/objects", Future()
    node.create_subscription(TrackedObjectArray, topic, arrival.set_result, 1)
    answer = _wait(node, arrival, topic, arguments.timeout)
    for item in answer.objects:
        place = f"at {item.centroid.x:.1f}, {item.centroid.y:.1f}"
        if item.position_valid:
            at = item.position
            place += f" px; {at.x:.3f}, {at.y:.3f}, {at.z:.3f} m in {answer.spatial_frame_id}"
        print(item.id, item.name, place if item.state == TrackedObject.TRACKING else "lost")


def _wait_until_ready(node: Node, arguments: argparse.Namespace) -> None:
    _connect(node, AddObjects, f"{arguments.node}/add_objects", arguments.timeout)


def _ids(ids: list[int]) -> list[int]:
    if not all(1 <= object_id <= MAX_ID for object_id in ids):
        raise InputError(f"ids are 1 to {MAX_ID}, not {ids}")
    return ids


def _connect(node: Node, service: Any, name: str, timeout_s: float) -> Any:
    client = node.create_client(service, name)
    if not client.wait_for_service(timeout_s):
        raise InputError(f"no service {name}; is the tracker running?")
    return client


def _call(node: Node, service: Any, name: str, request: Any, timeout_s: float) -> None:
    client = _connect(node, service, name, timeout_s)
    reply = _wait(node, client.call_async(request), name, timeout_s)
    if not reply.success:
        raise InputError(reply.message)
    print(reply.message)


def _wait(node: Node, future: Future, source: str, timeout_s: float) -> Any:
    rclpy.spin_until_future_complete(node, future, timeout_sec=timeout_s)
    if not future.done():
        raise InputError(f"nothing came from {source} in {timeout_s:g} s")
    return future.result()

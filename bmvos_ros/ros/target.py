"""Add, remove and list the objects of a running tracker node."""

import argparse
from pathlib import Path
from typing import Any

import rclpy
from rclpy.exceptions import InvalidServiceNameException, InvalidTopicNameException
from rclpy.node import Node
from rclpy.task import Future
from std_msgs.msg import String

from bmvos_ros.errors import InputError
from bmvos_ros.files import check_replaceable, replacing
from bmvos_ros.limits import MAX_ID
from bmvos_ros.media.encodings import decode_frame
from bmvos_ros.media.pictures import check_picture_name, read_picture, write_picture
from bmvos_ros.msg import TrackedObject, TrackedObjectArray
from bmvos_ros.ros.conversion import make_message
from bmvos_ros.ros.outputs import latched
from bmvos_ros.ros.process import ros_context
from bmvos_ros.ros.subscriptions import Subscription
from bmvos_ros.srv import AddObjects, FindObject, RemoveObjects, SetKeypoints
from bmvos_ros.stream.messages import Messages
from bmvos_ros.stream.prompt_flags import (
    add_photo_flags,
    add_prompt_flags,
    read_marks,
    read_prompt_flags,
)
from bmvos_ros.stream.prompts import Marks, Prompt
from bmvos_ros.stream.requests import Request
from bmvos_ros.stream.settings import from_json
from bmvos_ros.stream.topics import NODE_NAME, check_object_names, image_type

_MESSAGES = Messages(make_message)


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
    common.add_argument("--timeout", type=float, default=60, help="seconds (default: %(default)s)")
    parser = argparse.ArgumentParser(prog="target", description=__doc__)
    commands = parser.add_subparsers(dest="command", required=True)
    add = commands.add_parser("add", parents=[common], help="start tracking objects")
    add_prompt_flags(add)
    add.add_argument("--image", type=Path, help="what is marked (default: the newest frame)")
    add.add_argument("--id", action="append", default=[], type=int, help="to correct an object")
    add.set_defaults(run=_add)
    marks = commands.add_parser("keypoints", parents=[common], help="set an object's keypoints")
    marks.add_argument("object", metavar="ID_OR_NAME")
    marks.add_argument(
        "keypoints", type=Path, metavar="FILE", help="on --photo, or the newest frame"
    )
    add_photo_flags(marks)
    marks.set_defaults(run=_keypoints)
    remove = commands.add_parser("remove", parents=[common], help="stop tracking objects")
    remove.add_argument("objects", nargs="+", metavar="ID_OR_NAME")
    remove.set_defaults(run=_remove)
    commands.add_parser("list", parents=[common], help="show the objects").set_defaults(run=_list)
    snapshot = commands.add_parser(
        "snapshot", parents=[common], help="save the camera's next frame"
    )
    snapshot.add_argument("picture", type=Path, help="such as frame.png, to paint a mask on")
    snapshot.add_argument("--overwrite", action="store_true", help="replace an earlier one")
    snapshot.set_defaults(run=_snapshot)
    wait = commands.add_parser("wait", parents=[common], help="return once the tracker is ready")
    wait.set_defaults(run=_wait_until_ready)
    return parser


def _add(node: Node, arguments: argparse.Namespace) -> None:
    check_object_names(arguments.name)
    picture = read_picture(arguments.image) if arguments.image else None
    wanted = read_prompt_flags(arguments, _ids(arguments.id), picture)
    if wanted is None:
        raise InputError("give --mask, --box, --click or --photo")
    marks = wanted.marks
    if isinstance(wanted, Prompt):
        images = _MESSAGES.images(0, mask=wanted.labels, image=picture)
        request = AddObjects.Request(names=wanted.names, ids=wanted.ids, **images)
        object_id = _call(node, AddObjects, "add_objects", request, arguments).ids[0]
        if marks and marks.picture is None:
            marks = Marks(marks.points, picture, wanted.labels)
    else:
        is_on_another = marks is not None and marks.picture is not wanted.photo
        request = _find_request(wanted, None if is_on_another else marks)
        object_id = _call(node, FindObject, "find_object", request, arguments).id
        marks = marks if is_on_another else None
    if marks:
        _set_keypoints(node, marks, arguments, id=object_id)


def _find_request(wanted: Request, marks: Marks | None) -> FindObject.Request:
    return FindObject.Request(
        box=wanted.box or [],
        clicks=_MESSAGES.points(wanted.clicks),
        negative_clicks=_MESSAGES.points(wanted.negative_clicks),
        name=wanted.name,
        id=wanted.id,
        **_MESSAGES.images(
            0, image=wanted.picture, photo=wanted.photo, photo_mask=wanted.photo_mask
        ),
        **_MESSAGES.marking(Marks(marks.points if marks else {})),
    )


def _keypoints(node: Node, arguments: argparse.Namespace) -> None:
    item = arguments.object
    which = {"id": _ids([int(item)])[0]} if item.isdecimal() else {"name": item}
    _set_keypoints(node, read_marks(arguments), arguments, **which)


def _set_keypoints(node: Node, marks: Marks, arguments: argparse.Namespace, **which: Any) -> None:
    request = SetKeypoints.Request(**which, **_MESSAGES.marking(marks))
    _call(node, SetKeypoints, "set_keypoints", request, arguments)


def _remove(node: Node, arguments: argparse.Namespace) -> None:
    request = RemoveObjects.Request(
        ids=_ids([int(item) for item in arguments.objects if item.isdecimal()]),
        names=[item for item in arguments.objects if not item.isdecimal()],
    )
    _call(node, RemoveObjects, "remove_objects", request, arguments)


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


def _snapshot(node: Node, arguments: argparse.Namespace) -> None:
    check_picture_name(arguments.picture)
    check_replaceable([arguments.picture], arguments.overwrite)
    topic, settings, frame = f"{arguments.node}/settings", Future(), Future()
    node.create_subscription(String, topic, settings.set_result, latched(1))
    camera = from_json(_wait(node, settings, topic, arguments.timeout).data)[0].image
    node.create_timer(
        0.25, Subscription(node, camera, image_type(camera), 2, frame.set_result).follow
    )
    picture = decode_frame(_wait(node, frame, camera, arguments.timeout))
    with replacing(arguments.picture) as partial:
        write_picture(partial, picture)
    print(arguments.picture)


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


def _call(node: Node, service: Any, name: str, request: Any, arguments: argparse.Namespace) -> Any:
    name, timeout_s = f"{arguments.node}/{name}", arguments.timeout
    client = _connect(node, service, name, timeout_s)
    reply = _wait(node, client.call_async(request), name, timeout_s)
    if not reply.success:
        raise InputError(reply.message)
    print(reply.message)
    return reply


def _wait(node: Node, future: Future, source: str, timeout_s: float) -> Any:
    rclpy.spin_until_future_complete(node, future, timeout_sec=timeout_s)
    if not future.done():
        raise InputError(f"nothing came from {source} in {timeout_s:g} s")
    return future.result()

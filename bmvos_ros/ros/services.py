"""The services that add and remove objects, and the mask that parameters give."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from rclpy.node import Node
from std_srvs.srv import Trigger

from bmvos_ros.errors import InputError, one_line
from bmvos_ros.media.pictures import read_mask, read_picture
from bmvos_ros.ros.camera_loop import CameraLoop
from bmvos_ros.ros.parameters import Parameters
from bmvos_ros.ros.worker import Worker
from bmvos_ros.srv import AddObjects, RemoveObjects
from bmvos_ros.stream.prompts import Prompt, read_addition, read_removal
from bmvos_ros.stream.topics import check_object_names


def read_mask_parameters(parameters: Parameters) -> Prompt | None:
    if not parameters.mask:
        if parameters.mask_image or parameters.mask_names:
            raise InputError("mask_image and mask_names need mask")
        return None
    names = [name.strip() for name in parameters.mask_names.split(",") if parameters.mask_names]
    check_object_names(names)
    picture = (
        read_picture(Path(parameters.mask_image).expanduser()) if parameters.mask_image else None
    )
    return Prompt(read_mask(Path(parameters.mask).expanduser()), names, picture=picture)


class Services:
    """The executor waits while the worker serves a request."""

    def __init__(self, node: Node, worker: Worker) -> None:
        self._node, self._worker = node, worker
        self.loop: CameraLoop | None = None
        self._services = [
            self._serve(AddObjects, "~/add_objects", _add),
            self._serve(RemoveObjects, "~/remove_objects", _remove),
            self._serve(Trigger, "~/reset", _reset),
        ]

    def close(self) -> None:
        for service in self._services:
            self._node.destroy_service(service)

    def _serve(self, kind: Any, name: str, handle: Callable[[CameraLoop, Any, Any], str]) -> Any:
        """`handle` returns the reply's message, or raises to refuse."""

        def callback(request: Any, response: Any) -> Any:
            try:
                if (loop := self.loop) is None:
                    raise InputError("the node is not active")
                response.message = self._worker.call(lambda: handle(loop, request, response))
            except Exception as error:  # noqa: BLE001 - one bad request must not end tracking
                response.message = one_line(error)
                self._node.get_logger().warning(f"refused {name}: {response.message}")
            else:
                response.success = True
                self._node.get_logger().info(response.message)
            return response

        return self._node.create_service(kind, name, callback)


def _add(loop: CameraLoop, request: AddObjects.Request, response: AddObjects.Response) -> str:
    added = loop.apply(read_addition(request))
    response.ids = added.ids
    return "tracking " + ", ".join(map("{} (id {})".format, added.names, added.ids))


def _remove(loop: CameraLoop, request: RemoveObjects.Request, _: RemoveObjects.Response) -> str:
    return "removed " + ", ".join(loop.apply(read_removal(request)).names)


def _reset(loop: CameraLoop, _request: Trigger.Request, _response: Trigger.Response) -> str:
    loop.follower.forget_waiting()
    loop.first_prompt = None
    if ids := list(loop.follower.tracker.names):
        loop.apply(Prompt(None, ids=ids))
    return "removed every object"

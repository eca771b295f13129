"""The services that change what is tracked, and the mask that parameters give."""

from collections.abc import Callable
from concurrent.futures import Future
from pathlib import Path
from typing import Any

import rclpy.task
from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.clock import Clock, ClockType
from rclpy.node import Node
from std_srvs.srv import Trigger

from bmvos_ros.errors import InputError, one_line
from bmvos_ros.media.pictures import read_mask, read_picture
from bmvos_ros.ros.camera_loop import CameraLoop
from bmvos_ros.ros.parameters import Parameters
from bmvos_ros.ros.worker import Worker
from bmvos_ros.srv import AddObjects, FindObject, RemoveObjects, SetKeypoints
from bmvos_ros.stream.prompts import Prompt, read_addition, read_marking, read_removal
from bmvos_ros.stream.requests import read_request
from bmvos_ros.stream.topics import check_object_names

_CHECK_PERIOD_S = 0.05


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
    """The executor waits while the worker serves a request, but not for the large models."""

    def __init__(self, node: Node, worker: Worker) -> None:
        self._node, self._worker = node, worker
        self.loop: CameraLoop | None = None
        self._services = [
            self._serve(AddObjects, "~/add_objects", self._add),
            self._serve(FindObject, "~/find_object", self._find),
            self._serve(SetKeypoints, "~/set_keypoints", self._mark),
            self._serve(RemoveObjects, "~/remove_objects", self._remove),
            self._serve(Trigger, "~/reset", self._reset),
        ]
        self._unanswered = 0

    def close(self) -> None:
        """Replying through a destroyed service would end the process, so replies go first."""
        if self._unanswered:
            self._once(lambda: not self._unanswered, self.close)
        while self._services and not self._unanswered:
            self._node.destroy_service(self._services.pop())

    def _serve(self, kind: Any, name: str, handle: Callable[[Any, Any], Any]) -> Any:
        """`handle` is a coroutine that returns the reply's message, or raises to refuse."""

        async def callback(request: Any, response: Any) -> Any:
            self._unanswered += 1
            try:
                response.message = await handle(request, response)
            except Exception as error:  # noqa: BLE001 - one bad request must not end tracking
                response.message = one_line(error)
                self._node.get_logger().warning(f"refused {name}: {response.message}")
            else:
                response.success = True
                self._node.get_logger().info(response.message)
            self._unanswered -= 1
            return response

        # In the node's own group, a request that waits would keep the camera's frames waiting.
        return self._node.create_service(
            kind, name, callback, callback_group=ReentrantCallbackGroup()
        )

    async def _add(self, request: AddObjects.Request, response: AddObjects.Response) -> str:
        added = self._on_worker(lambda loop: loop.apply(read_addition(request)))
        response.ids = added.ids
        return f"tracking {_listed(added)}"

    async def _find(self, request: FindObject.Request, response: FindObject.Response) -> str:
        wanted = read_request(request)
        found = await self._finished(
            self._on_worker(lambda loop: loop.seeker.begin(wanted, loop.follower))
        )
        (response.id,) = found.ids
        return f"{'looking for' if found.reserves else 'tracking'} {_listed(found)}"

    async def _mark(self, request: SetKeypoints.Request, _: SetKeypoints.Response) -> str:
        prompt = read_marking(request)
        marked = await self._finished(
            self._on_worker(lambda loop: loop.seeker.mark(prompt, loop.follower))
        )
        return f"{_listed(marked)} has {len(request.keypoints)} keypoint(s)"

    async def _remove(self, request: RemoveObjects.Request, _: RemoveObjects.Response) -> str:
        removed = self._on_worker(lambda loop: loop.apply(read_removal(request)))
        return "removed " + ", ".join(removed.names)

    async def _reset(self, _request: Trigger.Request, _response: Trigger.Response) -> str:
        self._on_worker(CameraLoop.reset)
        return "removed every object"

    def _on_worker(self, job: Callable[[CameraLoop], Any]) -> Any:
        if (loop := self.loop) is None:
            raise InputError("the node is not active")
        return self._worker.call(lambda: job(loop))

    async def _finished(self, reply: "Future[Prompt]") -> Prompt:
        """rclpy's futures are not thread-safe, so the executor itself looks at this one."""
        finished = rclpy.task.Future()
        self._once(reply.done, lambda: finished.set_result(None))
        await finished
        return reply.result()

    def _once(self, is_ready: Callable[[], bool], act: Callable[[], None]) -> None:
        def check() -> None:
            if is_ready():
                self._node.destroy_timer(timer)
                act()

        steady = Clock(clock_type=ClockType.STEADY_TIME)
        timer = self._node.create_timer(_CHECK_PERIOD_S, check, clock=steady)


def _listed(prompt: Prompt) -> str:
    return ", ".join(map("{} (id {})".format, prompt.names, prompt.ids))

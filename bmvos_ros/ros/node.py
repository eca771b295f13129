"""The tracker node: frames in, objects out, and services to choose the objects."""

from collections.abc import Callable
from typing import Any

from rclpy.node import Node
from std_srvs.srv import Trigger

from bmvos_ros.errors import InputError, one_line
from bmvos_ros.media.encodings import decode_mask
from bmvos_ros.ros.camera import Camera
from bmvos_ros.ros.conversion import Frame, to_picture
from bmvos_ros.ros.outputs import Outputs, check_object_name
from bmvos_ros.ros.parameters import declare_parameters
from bmvos_ros.ros.recent_frames import RecentFrames
from bmvos_ros.ros.worker import Worker
from bmvos_ros.srv import AddObjects, RemoveObjects
from bmvos_ros.tracking import Tracker

_WARNING_PERIOD_S = 5.0


class TrackerNode(Node):
    """Spin it on a single-threaded executor.

    The executor waits while the worker serves a request, so the two never share the recent
    frames or the list of publishers.
    """

    def __init__(self) -> None:
        super().__init__("bmvos")
        parameters = declare_parameters(self)
        self._tracker = Tracker(
            parameters.model or None,
            parameters.device,
            weights=parameters.weights,
            working_size=parameters.working_size,
            engine=parameters.engine,
            precision=parameters.precision,
        )
        self._outputs = Outputs(self)
        self._worker = Worker(self._track)
        camera = Camera(self, parameters.image_transport, self._on_frame)
        self._recent = RecentFrames(camera.topic)
        self._serve(AddObjects, "~/add_objects", self._add_objects)
        self._serve(RemoveObjects, "~/remove_objects", self._remove_objects)
        self._serve(Trigger, "~/reset", self._reset)
        self.get_logger().info(f"watching {camera.topic} with the {self._tracker.engine} engine")

    def destroy_node(self) -> None:
        self._worker.close()
        super().destroy_node()

    def _on_frame(self, frame: Frame) -> None:
        self._recent.append(frame)
        self._worker.offer(frame)

    def _track(self, frame: Frame) -> None:
        try:
            picture = to_picture(frame)
            self._outputs.publish(frame.header, picture, self._tracker.step(picture))
        except Exception as error:  # noqa: BLE001 - one bad frame must not end tracking
            self.get_logger().warning(
                f"skipped a frame: {one_line(error)}", throttle_duration_sec=_WARNING_PERIOD_S
            )

    def _serve(self, service: Any, name: str, handle: Callable[[Any, Any], str]) -> None:
        """`handle` returns the reply's message, or raises to refuse."""

        def on_worker(request: Any, response: Any) -> str:
            message = handle(request, response)
            self._outputs.advertise(self._tracker.names.values())
            return message

        def callback(request: Any, response: Any) -> Any:
            try:
                response.message = self._worker.call(lambda: on_worker(request, response))
            except Exception as error:  # noqa: BLE001 - nor must one bad request
                response.message = one_line(error)
                self.get_logger().warning(f"refused {name}: {response.message}")
            else:
                response.success = True
                self.get_logger().info(response.message)
            return response

        self.create_service(service, name, callback)

    def _add_objects(self, request: AddObjects.Request, response: AddObjects.Response) -> str:
        for name in filter(None, request.names):
            check_object_name(name)
        mask, frame = decode_mask(request.mask), request.image
        if not (frame.data or frame.width or frame.height):
            frame = self._recent.find(request.mask.header.stamp)
        response.ids = self._tracker.add(
            to_picture(frame), mask, list(request.names) or None, list(request.ids) or None
        )
        names = self._tracker.names
        return "tracking " + ", ".join(f"{names[i]} (id {i})" for i in response.ids)

    def _remove_objects(self, request: RemoveObjects.Request, _: RemoveObjects.Response) -> str:
        objects = [*request.ids, *request.names]
        if not objects:
            raise InputError("give ids or names to remove; ~/reset removes every object")
        self._tracker.remove(*objects)
        return "removed " + ", ".join(map(str, objects))

    def _reset(self, _request: Trigger.Request, _response: Trigger.Response) -> str:
        self._tracker.reset()
        return "removed every object"

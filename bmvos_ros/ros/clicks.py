"""Clicks on the overlay, from rqt_image_view and Foxglove."""

from collections.abc import Callable
from concurrent.futures import Future
from typing import Any

import numpy as np

from bmvos_ros.errors import InputError, one_line
from bmvos_ros.media.places import checked_points, pixels_at
from bmvos_ros.ros.camera_loop import CameraLoop
from bmvos_ros.ros.outputs import Outputs
from bmvos_ros.ros.worker import Worker
from bmvos_ros.stream.history import stamp_of
from bmvos_ros.stream.prompts import Prompt
from bmvos_ros.stream.requests import Request
from bmvos_ros.stream.surroundings import Input
from bmvos_ros.stream.topics import POINT
from bmvos_ros.stream.troubles import Warn

_BARE_POINT = "geometry_msgs/msg/Point"


class Clicks:
    """A click starts a new object, or corrects the one under it."""

    def __init__(self, loop: CameraLoop, outputs: Outputs, worker: Worker, warn: Warn) -> None:
        self._loop, self._outputs, self._worker, self._warn = loop, outputs, worker, warn

    def inputs(self) -> list[Input]:
        on_rqt, on_foxglove = self._receiver(self._start), self._receiver(self._start_if_ours)
        return [
            Input("~/overlay_mouse_left", (_BARE_POINT,), on_rqt),
            Input("~/overlay/compressed_mouse_left", (_BARE_POINT,), on_rqt),
            Input("/foxglove/cursor/click", (POINT,), on_foxglove),
        ]

    def _receiver(self, handle: Callable[[Any], None]) -> Callable[[Any, int], None]:
        def receive(message: Any, _received: int) -> None:
            try:
                self._worker.call(lambda: handle(message))
            except Exception as error:  # noqa: BLE001 - one bad click must not end tracking
                self._warn(f"refused a click: {one_line(error)}")

        return receive

    def _start_if_ours(self, click: Any) -> None:
        """Every image panel shares Foxglove's topic, so a click may be meant for another node."""
        last = self._loop.follower.last
        is_watched = any(map(self._outputs.is_read, ("overlay", "overlay/compressed")))
        if (
            last
            and is_watched
            and click.header.frame_id in ("", last.frame.message.header.frame_id)
        ):
            stamp = stamp_of(click)
            self._start(click.point, stamp if self._loop.follower.frame_at(stamp) else 0)

    def _start(self, point: Any, stamp: int = 0) -> None:
        loop, click = self._loop, (point.x, point.y)
        if (last := loop.follower.last) is None:
            raise InputError("no frame has arrived")
        labels = last.result.labels
        under = labels[
            pixels_at(checked_points(np.array([click]), labels.shape, "click"), labels.shape)
        ]
        if not loop.seeker.is_outlining_near(click):
            request = Request(clicks=[click], id=int(under[0]), stamp=stamp)
            loop.seeker.begin(request, loop.follower).add_done_callback(self._report)

    def _report(self, reply: "Future[Prompt]") -> None:
        if isinstance(error := reply.exception(), Exception):
            self._warn(f"refused a click: {one_line(error)}")

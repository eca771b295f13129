"""The tracker node for one camera: its lifecycle, and what each state connects."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

from lifecycle_msgs.srv import ChangeState
from rclpy.clock import Clock, ClockType
from rclpy.lifecycle import LifecycleNode, LifecycleState, TransitionCallbackReturn

from bmvos_ros.errors import InputError, one_line
from bmvos_ros.ros.camera_loop import CameraLoop
from bmvos_ros.ros.clicks import Clicks
from bmvos_ros.ros.conversion import is_installed
from bmvos_ros.ros.health import Health
from bmvos_ros.ros.models import Model, load_model
from bmvos_ros.ros.outputs import Outputs
from bmvos_ros.ros.parameters import declare_parameters
from bmvos_ros.ros.services import Services, read_mask_parameters
from bmvos_ros.ros.subscriptions import Subscription
from bmvos_ros.ros.worker import Worker
from bmvos_ros.slow_work import Submit
from bmvos_ros.stream import topics as names
from bmvos_ros.stream.keypoints import ObjectKeypoints
from bmvos_ros.stream.prompts import Prompt, read_bare_mask, read_keypoint_prompt, read_prompt
from bmvos_ros.stream.seeker import Seeker
from bmvos_ros.stream.settings import to_json
from bmvos_ros.stream.surroundings import Surroundings
from bmvos_ros.tracking import Tracker

_FOLLOW_PERIOD_S, _DIAGNOSTICS_PERIOD_S = 0.25, 1.0
# With more frames queued, DDS resends old ones ahead of the newest; with one, it may finish none.
_CAMERA_QUEUE = 2
_BURST_QUEUE, _PROMPT_QUEUE, _LONG_QUEUE = 5, 32, 100


@dataclass
class _Configured:
    model: Model
    tracker: Tracker
    outputs: Outputs
    services: Services
    first_prompt: Prompt | None
    seeker: Seeker
    keypoints: ObjectKeypoints


class TrackerNode(LifecycleNode):
    """Configuring loads the model and activating subscribes. Objects last until cleanup.

    Spin it on a single-threaded executor.
    """

    def __init__(self, name: str, worker: Worker, submit: Submit) -> None:
        super().__init__(name)
        self._submit = submit
        self._worker, self.settings = worker, declare_parameters(self)
        image = names.with_transport(
            self.resolve_topic_name("image"), self.settings.image_transport
        )
        info = (
            self.resolve_topic_name("camera_info")
            if self._is_remapped("camera_info")
            else names.info_beside(image)
        )
        self._topics = names.CameraTopics(image, info, self.resolve_topic_name("depth"))
        self._health = Health(self, image, self.settings.camera_timeout_ms / 1000)
        self._configured: _Configured | None = None
        self._inputs: list[Subscription] = []
        self._required: list[Subscription] = []
        # A steady clock keeps ticking under simulated time with no /clock.
        steady = Clock(clock_type=ClockType.STEADY_TIME)
        self.create_timer(_FOLLOW_PERIOD_S, self._follow_publishers, clock=steady)
        self.create_timer(_DIAGNOSTICS_PERIOD_S, self._health.publish, clock=steady)
        for service in self.services:
            if service.srv_type is ChangeState:
                service.callback = partial(self._refuse_bad_transition, service.callback)

    def start(self) -> None:
        """Configure and activate; unlike a transition, this raises what goes wrong."""
        self._configure()
        self.trigger_configure()
        if self.trigger_activate() != TransitionCallbackReturn.SUCCESS:
            raise InputError(f"{self.get_name()} could not be activated")

    def on_configure(self, _state: LifecycleState) -> TransitionCallbackReturn:
        return self._transition(self._configure)

    def on_activate(self, _state: LifecycleState) -> TransitionCallbackReturn:
        return self._transition(self._activate)

    def on_deactivate(self, _state: LifecycleState) -> TransitionCallbackReturn:
        return self._transition(self._deactivate)

    def on_cleanup(self, _state: LifecycleState) -> TransitionCallbackReturn:
        return self._transition(self._clean_up)

    on_shutdown = on_error = on_cleanup

    def _configure(self) -> None:
        if self._configured:
            return
        if self.settings.target_frame and not is_installed(names.TF_MESSAGE):
            raise InputError("target_frame needs the tf2_msgs package")
        first_prompt, model = read_mask_parameters(self.settings), load_model(self.settings)
        for warning in model.warnings:
            self._health.warn_lastingly(warning)
        self._health.engine = model.tracker.engine
        outputs = Outputs(self, self.settings.frame_prefix, to_json(self._topics, self.settings))
        services = Services(self, self._worker)
        device, warn = self.settings.device, self._health.warnings.report
        seeker, keypoints = (
            Seeker(self._submit, device, warn),
            ObjectKeypoints(warn, device, self._submit),
        )
        self._configured = _Configured(
            model, model.tracker.share(), outputs, services, first_prompt, seeker, keypoints
        )

    def _activate(self) -> None:
        held, topics, health = self._configured, self._topics, self._health
        assert held
        expect_depth = self._is_remapped("depth")
        surroundings = Surroundings(topics, self.settings, health.warnings.report, expect_depth)
        loop = CameraLoop(
            held.tracker,
            topics,
            self.settings,
            surroundings,
            held.outputs,
            health,
            held.seeker,
            held.keypoints,
        )
        loop.first_prompt, held.services.loop = held.first_prompt, loop
        self._worker.call(lambda: self._worker.turns.append(loop.turn))
        health.last_frame_s = time.monotonic()

        # A mask of the first frame needs that frame, even when a bag starts with a burst.
        queue = _BURST_QUEUE if held.first_prompt else _CAMERA_QUEUE
        self._required = [
            self._listen(topics.image, names.image_type(topics.image), queue, loop.receive)
        ]
        for topic, kinds, receive in surroundings.inputs():
            if topic != topics.depth:
                self._listen(topic, kinds[0], _LONG_QUEUE, receive)
                continue
            depth = self._listen(topic, names.image_type(topic), _BURST_QUEUE, receive)
            if expect_depth:
                self._required.append(depth)
        for topic, kind, read in (
            ("~/add_mask", names.IMAGE, read_bare_mask),
            ("~/apply_prompt", names.PROMPT, read_prompt),
            ("~/apply_keypoints", names.KEYPOINT_PROMPT, read_keypoint_prompt),
        ):
            self._listen(topic, kind, _PROMPT_QUEUE, partial(self._defer, loop, read))
        clicks = Clicks(loop, held.outputs, self._worker, health.warnings.report)
        for topic, kinds, receive in clicks.inputs():
            self._listen(topic, kinds[0], _BURST_QUEUE, receive)
        self.get_logger().info(f"watching {topics.image} with the {health.engine} engine")

    def _deactivate(self) -> None:
        for subscription in self._inputs:
            subscription.close()
        self._inputs, self._required = [], []
        if (held := self._configured) and (loop := held.services.loop):
            self._worker.call(lambda: self._worker.turns.remove(loop.turn))
            held.first_prompt, held.services.loop = loop.first_prompt, None
            self._worker.call(loop.follower.catch_up_fully)
            self._worker.call(lambda: loop.seeker.interrupt("the node was deactivated meanwhile"))
        self._health.last_frame_s = None

    def _clean_up(self) -> None:
        self._deactivate()
        if self._configured:
            self._configured.outputs.close()
            self._configured.services.close()
        self._configured = None
        self._health.objects = 0

    def _transition(self, change: Callable[[], None]) -> TransitionCallbackReturn:
        try:
            change()
        except Exception as error:  # noqa: BLE001 - rclpy would swallow it without a word
            self._health.errors.report(one_line(error))
            return TransitionCallbackReturn.FAILURE
        return TransitionCallbackReturn.SUCCESS

    def _refuse_bad_transition(
        self, change: Callable[..., Any], request: Any, response: Any
    ) -> Any:
        """rclpy raises, and so ends the process, when asked to configure an active node."""
        try:
            return change(request, response)
        except RuntimeError as error:
            self._health.warnings.report(f"refused a transition: {one_line(error)}")
            return response

    def _listen(
        self, topic: str, kind: str, queue: int, receive: Callable[[Any, int], None]
    ) -> Subscription:
        def callback(message: Any) -> None:
            receive(message, time.monotonic_ns())
            self._worker.wake()

        self._inputs.append(
            Subscription(self, self.resolve_topic_name(topic), kind, queue, callback)
        )
        return self._inputs[-1]

    def _defer(self, loop: CameraLoop, read: Callable[[Any], Prompt], message: Any, _: int) -> None:
        try:
            loop.follower.waiting.add(read(message))
        except Exception as error:  # noqa: BLE001 - one bad message must not end tracking
            self._health.warnings.report(f"refused a prompt: {one_line(error)}")

    def _follow_publishers(self) -> None:
        for subscription in self._inputs:
            subscription.follow()
        for subscription in self._required:
            if trouble := subscription.trouble:
                self._health.warnings.report(trouble)

    def _is_remapped(self, topic: str) -> bool:
        return bool(
            self.resolve_topic_name(topic) != self.resolve_topic_name(topic, only_expand=True)
        )

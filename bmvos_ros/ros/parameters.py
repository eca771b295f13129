"""The node's parameters, read at start-up. Launch files import this, so it needs only ROS."""

from dataclasses import dataclass, fields

from rcl_interfaces.msg import IntegerRange, ParameterDescriptor
from rclpy.exceptions import ParameterException
from rclpy.node import Node

from bmvos_ros.errors import InputError
from bmvos_ros.limits import ENGINES, MAX_THREADS, PRECISIONS
from bmvos_ros.stream.settings import Settings, between, describe, setting


@dataclass(frozen=True)
class Parameters(Settings):
    device: str = setting("auto", "`auto`, `cpu`, `cuda` or `cuda:N`")
    engine: str = setting("auto", "`torch` is the plain reference", ENGINES)
    precision: str = setting("auto", "`auto` is 16 bits where the hardware has them", PRECISIONS)
    threads: int = setting(
        0, "Most CPU threads that the models use; 0 is one for each core", between(0, MAX_THREADS)
    )
    image_transport: str = setting(
        "raw",
        "`compressed` appends `/compressed` to `image`; a topic that ends so needs no setting",
        ("raw", "compressed"),
    )
    mask: str = setting("", "A mask file to start tracking with; it marks the first frame")
    mask_image: str = setting("", "The picture that `mask` marks, if not the first frame")
    mask_names: str = setting("", "Names for the objects of `mask`, separated by commas")
    camera_timeout_ms: int = setting(
        2000, "Silence after which the diagnostics call the camera stale", between(10, 3_600_000)
    )
    autostart: bool = setting(True, "Configure and activate without a lifecycle manager")


def declare_parameters(node: Node) -> Parameters:
    values = {}
    for item in fields(Parameters):
        allowed = item.metadata["allowed"]
        descriptor = ParameterDescriptor(
            description=item.metadata["description"],
            additional_constraints=describe(allowed),
            read_only=True,
        )
        if isinstance(allowed, range):
            descriptor.integer_range = [IntegerRange(from_value=allowed[0], to_value=allowed[-1])]
        try:
            values[item.name] = node.declare_parameter(item.name, item.default, descriptor).value
        except ParameterException as error:
            raise InputError(f"{item.name}: {error.args[0]}") from error
    return Parameters(**values)

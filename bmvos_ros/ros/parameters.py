"""The node's parameters, declared once. They are read at start-up."""

from dataclasses import dataclass, field, fields
from typing import Any

from rcl_interfaces.msg import ParameterDescriptor
from rclpy.exceptions import InvalidParameterTypeException
from rclpy.node import Node

from bmvos_ros.errors import InputError
from bmvos_ros.limits import DEFAULT_WORKING_SIDE


def _parameter(default: Any, description: str) -> Any:
    return field(default=default, metadata={"description": description})


@dataclass(frozen=True)
class Parameters:
    model: str = _parameter("", "fast or paper; empty is the model of `weights`, else fast")
    weights: str = _parameter("", "A weights file; empty is the shipped one")
    device: str = _parameter("auto", "auto, cpu, cuda or cuda:N")
    engine: str = _parameter("auto", "auto, or torch for the plain reference")
    precision: str = _parameter("auto", "auto (16 bits where the hardware has them) or fp32")
    working_size: int = _parameter(
        DEFAULT_WORKING_SIDE, "Larger frames are shrunk to this shorter side, in pixels"
    )
    image_transport: str = _parameter(
        "raw", "raw or compressed; a topic ending in /compressed needs no setting"
    )


def declare_parameters(node: Node) -> Parameters:
    values = {}
    for item in fields(Parameters):
        descriptor = ParameterDescriptor(description=item.metadata["description"], read_only=True)
        try:
            values[item.name] = node.declare_parameter(item.name, item.default, descriptor).value
        except InvalidParameterTypeException as error:
            raise InputError(str(error)) from error
    return Parameters(**values)

"""The settings as ROS parameters: declared, described, and checked whenever they change."""

from collections.abc import Callable
from typing import Any

from rcl_interfaces.msg import ParameterDescriptor, SetParametersResult
from rclpy.node import Node
from rclpy.parameter import Parameter

from eqamx_ros.core.errors import InputError
from eqamx_ros.core.vocabulary import read_vocabulary
from eqamx_ros.ros.settings import SETTINGS, ParameterValues


class Parameters:
    """Declares the node's parameters, and holds their values. `apply` is called with each accepted change."""

    def __init__(self, node: Node, apply: Callable[[ParameterValues], None]) -> None:
        self.configured = False  # while true, only live settings may change
        self.values: ParameterValues = {}
        self._apply = apply
        for name, setting in SETTINGS.items():
            descriptor = ParameterDescriptor(
                description=setting.description,
                additional_constraints=setting.constraint,
                dynamic_typing=True,  # or rclpy would refuse an integer for a float before we saw it
            )
            self.values[name] = setting.check(
                name, node.declare_parameter(name, setting.default, descriptor).value
            )
        node.add_on_set_parameters_callback(self._change)

    def __getitem__(self, name: str) -> Any:
        return self.values[name]

    def _change(self, parameters: list[Parameter]) -> SetParametersResult:
        try:
            changes = {p.name: self._check(p.name, p.value) for p in parameters if p.name in SETTINGS}
        except InputError as error:
            return SetParametersResult(successful=False, reason=str(error))
        self.values = self.values | changes  # a new dict, since the worker may be reading the old one
        self._apply(changes)
        return SetParametersResult(successful=True)

    def _check(self, name: str, value: Any) -> Any:
        value = SETTINGS[name].check(name, value)
        if self.configured and not SETTINGS[name].live and value != self.values[name]:
            raise InputError(f"parameter {name} is fixed while the node is configured; set it at launch")
        if name == "vocabulary" and value:
            read_vocabulary(value)  # so that whoever sets a bad file is told, and not just the log
        return value

"""The `eqa_node` executable. It imports late, so that a signal or a missing package ends it cleanly."""

import os
import signal
import sys
import time
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NoReturn

from eqamx_ros.core.errors import EqaError, InputError, SetupError
from eqamx_ros.ros.runtime import import_engine, prepare_process

if TYPE_CHECKING:
    from eqamx_ros.ros.worker import LoadEngine

_CANNOT_START = 2
_SIGNAL_POLL = 0.1  # seconds; Python handles a signal only once the executor's wait returns
_LAST_WORDS = 0.3  # seconds for the last answers to leave


def main(load_engine: "LoadEngine | None" = None) -> NoReturn:
    """Run the node until a signal ends it. `load_engine` replaces `Engine.load`."""
    signals: list[int] = []
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda number, _: signals.append(number))
    prepare_process()
    status = 0
    try:
        _run(load_engine or _load_engine, lambda: bool(signals))
    except Exception as error:
        print(f"eqa_node: {' '.join(str(explain(error)).split())}", file=sys.stderr)
        status = _CANNOT_START
    sys.stdout.flush()
    sys.stderr.flush()
    # Python would wait for the inference thread, and a download or a forward pass cannot be interrupted.
    os._exit(status)


def explain(error: BaseException) -> EqaError:
    """An exception from starting the node, as one of our errors that gives the cause and the cure."""
    if isinstance(error, EqaError):
        return error
    if not isinstance(error, ImportError):
        return SetupError(f"cannot start: {type(error).__name__}: {error}")
    missing = error.name or ""
    if missing.startswith(("rcl", "eqamx_ros", "builtin_interfaces")) or "_msgs" in missing:
        cure = "source ROS 2 and a colcon build of eqamx_ros, or install it with pip on Linux x86_64"
    else:
        cure = (
            "activate a virtual environment that has requirements.txt, or launch with python:=ITS/bin/python"
        )
    return SetupError(f"{sys.executable} cannot import what the node needs ({error}); {cure}")


def _load_engine(*arguments: Any, **options: Any) -> Any:
    import_engine()
    from eqamx_ros import Engine

    return Engine.load(*arguments, **options)


def _run(load_engine: "LoadEngine", stopped: Callable[[], bool]) -> None:
    import rclpy
    from rclpy.executors import SingleThreadedExecutor
    from rclpy.signals import SignalHandlerOptions

    from eqamx_ros.ros.node import EqaNode

    try:
        rclpy.init(signal_handler_options=SignalHandlerOptions.NO)
    except RuntimeError as error:
        raise InputError(f"ROS cannot start ({error}); check what follows --ros-args") from error
    try:
        node, executor = EqaNode(load_engine), SingleThreadedExecutor()
        executor.add_node(node)
        while not stopped() and node.fatal is None and rclpy.ok():
            _spin_once(executor, node)
        deadline = time.monotonic() + (_LAST_WORDS if node.abandon_questions() else 0)
        while time.monotonic() < deadline:
            _spin_once(executor, node)
        executor.shutdown(timeout_sec=0)  # between two callbacks, it may still hold all the node's handles
        node.destroy_node()
        if node.fatal is not None:
            raise node.fatal
    finally:
        rclpy.try_shutdown()


def _spin_once(executor: Any, node: Any) -> None:
    try:
        executor.spin_once(timeout_sec=_SIGNAL_POLL)
    except Exception as error:
        # rclpy raises here for other nodes' faults: text that is not UTF-8, an impossible lifecycle
        # transition, a client that left before its response.
        node.get_logger().error(f"Carrying on after {error!r}", throttle_duration_sec=5)

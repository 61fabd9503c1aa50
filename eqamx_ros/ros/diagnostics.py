"""The node's health on /diagnostics: a status for each camera, the model, and any target frame."""

import statistics
from collections import Counter, deque
from collections.abc import Mapping
from typing import Any, NamedTuple

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue
from rclpy.node import Node

from eqamx_ros.core.terms import VIEWS, Status
from eqamx_ros.ros.settings import SETTINGS, ParameterValues
from eqamx_ros.ros.subscriptions import AdaptiveSubscription
from eqamx_ros.streams.frame import FROZEN
from eqamx_ros.streams.frame_buffer import CameraState
from eqamx_ros.streams.transforms import TOPICS

OK, WARN, ERROR = DiagnosticStatus.OK, DiagnosticStatus.WARN, DiagnosticStatus.ERROR
_RECENT_ANSWERS = 20


class ModelState(NamedTuple):
    """The model's device and queues, for the diagnostics."""

    device: str  # empty while it loads
    why_cpu: str  # empty on a GPU
    waiting: int  # questions
    waiting_for_vlm: int


class Diagnostics:
    """Publishes the node's health, and logs cameras that fail and recover."""

    def __init__(self, node: Node) -> None:
        self._node = node
        self._publisher = node.create_publisher(DiagnosticArray, "/diagnostics", 10)
        self._latencies: deque[float] = deque(maxlen=_RECENT_ANSWERS)
        self._statuses: Counter[str] = Counter()
        self._failure = ""
        self._left_out: dict[str, str] = {}  # the views that are, and why

    def count(self, status: str, sentence: str, latency: float) -> None:
        """Add one answer to the statistics. `latency` is in seconds."""
        self._statuses[status] += 1
        if status not in (Status.REJECTED, Status.NO_IMAGES):  # those never reach the model
            self._latencies.append(latency)
            self._failure = sentence if status == Status.ERROR else ""

    def publish(
        self,
        cameras: Mapping[str, CameraState],
        subscriptions: Mapping[str, AdaptiveSubscription],
        settings: ParameterValues,
        model: ModelState,
        no_pose: str,
    ) -> None:
        """Send one report. `no_pose` is why the target frame cannot be reached, or ""."""
        blind = not any(camera.live and not camera.fault for camera in cameras.values())
        report = DiagnosticArray(
            status=[self._model(model, _speech_problem(subscriptions.get("speech"), settings))]
        )
        report.header.stamp = self._node.get_clock().now().to_msg()
        for view in (view for view in VIEWS if view in subscriptions):
            subscription, camera = subscriptions[view], cameras.get(view)
            self._log_change(view, subscription, camera)
            values: dict[str, Any] = {"topic": subscription.name, "dropped": subscription.dropped}
            if camera is not None:
                values |= {
                    "rate_hz": camera.rate,
                    "age_s": camera.age,
                    "skew_s": camera.skew,
                    "delay_s": camera.delay,
                }
            related = [
                subscriptions[key] for key in (view, f"{view}_depth", f"{view}_info") if key in subscriptions
            ]
            problem = next((f"{other.name}: {other.problem}" for other in related if other.problem), "")
            report.status.append(
                self._status(f"{view} camera", _verdict(camera, problem, settings["slop"], blind), values)
            )
        if target := settings["target_frame"]:
            related = [subscriptions[topic] for topic in TOPICS if topic in subscriptions]
            faults = [no_pose, *(f"{other.name}: {other.problem}" for other in related if other.problem)]
            verdict = (WARN, ". ".join(filter(None, faults[:2]))) if any(faults) else (OK, "no fault")
            report.status.append(self._status("transforms", verdict, {"target_frame": target}))
        self._publisher.publish(report)

    def _model(self, model: ModelState, speech_problem: str) -> DiagnosticStatus:
        verdict = (OK, "ready") if model.device else (WARN, "loading the model")
        if self._failure:
            verdict = (ERROR, self._failure)
        elif speech_problem:
            verdict = (WARN, speech_problem)
        latency = statistics.median(self._latencies) if self._latencies else None
        values = {"device": model.device, "latency_s": latency, "waiting": model.waiting, **self._statuses}
        values["waiting_for_vlm"] = model.waiting_for_vlm
        if model.device and model.why_cpu:
            values["why_cpu"] = model.why_cpu
        return self._status("model", verdict, values)

    def _status(self, part: str, verdict: tuple[bytes, str], values: Mapping[str, Any]) -> DiagnosticStatus:
        name = self._node.get_fully_qualified_name()
        return DiagnosticStatus(
            name=f"{name[1:]}: {part}",
            hardware_id=name,
            level=verdict[0],
            message=verdict[1],
            values=[KeyValue(key=key, value=_text(value)) for key, value in values.items()],
        )

    def _log_change(self, view: str, subscription: AdaptiveSubscription, camera: CameraState | None) -> None:
        fault = "" if camera is None else camera.fault if camera.live else "has gone silent"
        if camera is None or fault == self._left_out.get(view, ""):
            return
        self._left_out[view] = fault
        if fault:
            self._node.get_logger().warning(f"{subscription.name} {fault}, so the {view} view is left out")
        else:
            self._node.get_logger().info(f"{subscription.name} is back")


def _speech_problem(speech: AdaptiveSubscription | None, settings: ParameterValues) -> str:
    if speech is None:
        return ""
    # Nobody need publish on the default topic, since questions may all come by service.
    if not speech.has_publisher and settings["speech_topic"] != SETTINGS["speech_topic"].default:
        return f"{speech.name} has no publisher; start the recogniser, and whisper_ros with stream:=True"
    return speech.problem and f"{speech.name}: {speech.problem}"


def _verdict(camera: CameraState | None, problem: str, slop: float, blind: bool) -> tuple[bytes, str]:
    """A camera's diagnostic level and message. `blind` says that no camera at all is usable."""
    if camera is not None and camera.fault:
        return ERROR if blind and camera.fault != FROZEN else WARN, f"{camera.fault}, and is left out"
    if problem:
        return WARN, problem
    if camera is None:  # most robots have one camera, and lacking the others is no fault
        return WARN if blind else OK, "no frames yet"
    if not camera.live:
        return ERROR if blind else WARN, "silent, and left out"
    if camera.problem:
        return WARN, camera.problem
    if camera.skew is not None and abs(camera.skew) > slop:
        return WARN, f"stamps are {camera.skew:+.2f} s off; correct its clock, or set sync_by to arrival"
    return OK, "receiving"


def _text(value: Any) -> str:
    if value is None:
        return "unknown"
    return f"{value:.3f}" if isinstance(value, float) else str(value)

"""The lifecycle node. Everything here runs on one executor thread and returns quickly."""

import time
from collections.abc import Sequence
from concurrent.futures import Future
from dataclasses import replace
from typing import Any

from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.clock import Clock, ClockType
from rclpy.lifecycle import LifecycleNode, LifecycleState, TransitionCallbackReturn
from rclpy.qos import QoSProfile

from eqamx_ros.core.errors import InputError
from eqamx_ros.core.terms import Status
from eqamx_ros.ros.diagnostics import Diagnostics, ModelState
from eqamx_ros.ros.messages import answer_message
from eqamx_ros.ros.parameters import Parameters
from eqamx_ros.ros.publishers import Publishers
from eqamx_ros.ros.request_queue import PendingQuestion, RequestQueue, ResponsePacer
from eqamx_ros.ros.settings import ParameterValues, timing_of
from eqamx_ros.ros.subscriptions import AdaptiveSubscription, listen_to_transforms, open_subscriptions
from eqamx_ros.ros.worker import LoadEngine, Worker
from eqamx_ros.srv import Ask
from eqamx_ros.streams import prefetch
from eqamx_ros.streams.frame_buffer import FrameBuffer, Moment
from eqamx_ros.streams.placement import pose_problem
from eqamx_ros.streams.session import AskedQuestion, Reply, failure
from eqamx_ros.streams.speech import Listener
from eqamx_ros.streams.timing import nanoseconds
from eqamx_ros.streams.transforms import TOPICS, TransformBuffer

_DISCOVERY_PERIOD = 0.25  # seconds between looks at who publishes our inputs
_DIAGNOSTICS_PERIOD = 1.0
_CALL_QUEUE = 1000  # ROS keeps ten unread calls by default, and drops the rest of a burst in silence


class EqaNode(LifecycleNode):
    """The lifecycle node. Configuring loads the model in the background, and activating subscribes.

    It needs a single-threaded executor: Humble crashes when a subscription is destroyed under any other.
    """

    def __init__(self, load_engine: LoadEngine) -> None:
        super().__init__("eqa")
        self.fatal: BaseException | None = None  # why the process must end
        self._active = False
        try:
            self._settings = Parameters(self, self._apply)
        except InputError:
            self.destroy_node()
            raise
        self._frames = FrameBuffer(timing_of(self._settings.values))
        self._listener = Listener(time.monotonic_ns, self._settings["wake_phrase"])
        self._inputs: dict[str, AdaptiveSubscription] = {}
        self._transforms = TransformBuffer(live=True)
        self._worker = Worker(load_engine, self._transforms)
        self._requests = RequestQueue(self, self._worker, self._deliver)
        self._pacer = ResponsePacer(self)
        self._outputs = Publishers(self)
        self._diagnostics = Diagnostics(self)
        steady = Clock(clock_type=ClockType.STEADY_TIME)  # simulated time may stand still
        self.create_timer(_DISCOVERY_PERIOD, self._follow_publishers, clock=steady)
        self.create_timer(_DIAGNOSTICS_PERIOD, self._report, clock=steady)
        self.create_timer(prefetch.PERIOD, self._look_ahead, clock=steady)
        if self._settings["autostart"]:
            self.trigger_configure()
            self.trigger_activate()
        # Last, so that a client who has waited for it finds the node listening.
        self.create_service(
            Ask,
            "~/ask",
            self._serve,  # type: ignore[misc]
            qos_profile=QoSProfile(depth=_CALL_QUEUE),
            callback_group=ReentrantCallbackGroup(),
        )

    def on_configure(self, state: LifecycleState) -> TransitionCallbackReturn:
        self._settings.configured = True
        self._requests.when_done(self._worker.load(self._settings.values), self._loaded)
        return TransitionCallbackReturn.SUCCESS

    def on_activate(self, state: LifecycleState) -> TransitionCallbackReturn:
        try:
            self._inputs = open_subscriptions(
                self, self._settings.values, self._frames, self._now, self._hear
            )
        except InputError as error:
            self.fatal = error
            return TransitionCallbackReturn.FAILURE
        self._active = True
        self._follow_target_frame()
        return TransitionCallbackReturn.SUCCESS

    def on_deactivate(self, state: LifecycleState) -> TransitionCallbackReturn:
        self._active = False
        while self._inputs:
            self._inputs.popitem()[1].close()
        self._frames.clear()
        return TransitionCallbackReturn.SUCCESS

    def on_cleanup(self, state: LifecycleState) -> TransitionCallbackReturn:
        self._settings.configured = False
        self._worker.unload()
        return TransitionCallbackReturn.SUCCESS

    def on_shutdown(self, state: LifecycleState) -> TransitionCallbackReturn:
        self.on_deactivate(state)
        return self.on_cleanup(state)

    def abandon_questions(self) -> bool:
        """Tell whoever still waits that the process is ending. Returns whether anybody did."""
        anybody = bool(self._requests.waiting or self._requests.open) or self._pacer.busy
        self._requests.abandon("The node is shutting down.")
        self._pacer.stop()
        return anybody

    def destroy_node(self) -> None:
        # rclpy forgets the state machine, which keeps the DDS participant and its shared memory alive.
        self._state_machine.destroy_when_not_in_use()
        super().destroy_node()

    def _now(self) -> int:
        # Simulated time is zero until /clock is heard, and frames must age all the same.
        return int(self.get_clock().now().nanoseconds) or time.time_ns()

    def _loaded(self, job: Future[None]) -> None:
        self.fatal = self.fatal or job.exception()
        if self.fatal is None:
            why = f": {self._worker.why_cpu}" if self._worker.why_cpu else ""
            self.get_logger().info(f"The model is ready on {self._worker.device}{why}")
            self._report()

    def _follow_publishers(self) -> None:
        for subscription in self._inputs.values():
            subscription.follow_publishers()

    def _follow_target_frame(self) -> None:
        wanted, listening = (
            self._active and self._settings["target_frame"],
            TOPICS.keys() & self._inputs.keys(),
        )
        if wanted and not listening:
            self._inputs |= listen_to_transforms(self, self._transforms)
        for topic in () if wanted else listening:
            self._inputs.pop(topic).close()

    def _look_ahead(self) -> None:
        idle = self._settings["perceive_ahead"] and not self._requests.waiting
        if idle and (present := self._frames.present(self._now())):
            self._worker.watch(present)

    def _report(self) -> None:
        if self._settings.configured:
            waiting = len(self._requests.waiting), len(self._requests.open)
            model = ModelState(self._worker.device, self._worker.why_cpu, *waiting)
            cameras, target = self._frames.cameras(self._now()), self._settings["target_frame"]
            no_pose = pose_problem(self._frames.present(self._now()), target, self._transforms)
            self._diagnostics.publish(cameras, self._inputs, self._settings.values, model, no_pose)

    def _hear(self, message: Any) -> None:
        question = self._listener.hear(message, self._now())
        if question is not None:
            self._ask(question, look_back=True)  # recognisers stamp the end of the words, or later still

    async def _serve(self, request: Ask.Request, response: Ask.Response) -> Ask.Response:
        question = AskedQuestion(
            request.question, self._now(), nanoseconds(request.stamp), request.conversation_id
        )
        if self._active:
            pending = self._ask(
                question, request.request_id, request.views, request.images, look_back=not question.stamp
            )
            refused = pending.answered.done()
            response.answer = await pending.answered
        else:
            reply = failure(question, Status.REJECTED, "The node is not active; activate it first.")
            refused, response.answer = True, answer_message(question, reply, request.request_id, 0.0)
        if refused or self._pacer.busy or self._requests.waiting:
            await self._pacer.turn(first=not refused)
        return response

    def _ask(
        self,
        question: AskedQuestion,
        request_id: str = "",
        views: Sequence[str] = (),
        images: Sequence[Any] = (),
        *,
        look_back: bool,
    ) -> PendingQuestion:
        def moments() -> list[Moment]:
            if images or views:
                return [Moment.of_images(views or ["exo"], images, question.arrival)]
            return self._frames.moments(question.arrival, question.stamp, look_back)

        asked = replace(
            question, target_frame=self._settings["target_frame"], wants_mask=self._outputs.wants_mask
        )
        return self._requests.take(asked, request_id, moments, self._settings["max_waiting"])

    def _deliver(self, pending: PendingQuestion, reply: Reply) -> None:
        latency = time.monotonic() - pending.received
        try:
            answer = answer_message(pending.question, reply, pending.request_id, latency)
        except Exception as error:  # a result that no message can hold still owes an answer
            reply = failure(pending.question, Status.ERROR, f"The answer is malformed: {error!r}")
            answer = answer_message(pending.question, reply, pending.request_id, latency)
        pending.answered.set_result(answer)
        self._outputs.publish(answer, reply, self._listener.say(reply.answer))
        self._diagnostics.count(answer.status, answer.sentence, latency)
        self.get_logger().info(f"{answer.question!r}: {answer.sentence} ({answer.status}, {latency:.2f} s)")
        if reply.no_pose:
            self.get_logger().warning(reply.no_pose)

    def _apply(self, changes: ParameterValues) -> None:
        self._frames.timing = timing_of(self._settings.values)
        self._listener.wake_phrase = self._settings["wake_phrase"]
        self._follow_target_frame()
        if "min_confidence" in changes:
            self._worker.set_min_confidence(changes["min_confidence"])
        if "vocabulary" in changes:
            self._requests.when_done(self._worker.set_vocabulary(changes["vocabulary"]), self._vocabulary_set)

    def _vocabulary_set(self, job: Future[None]) -> None:
        if job.exception() is not None:
            self.get_logger().error(f"Keeping the earlier vocabulary: {job.exception()}")

"""Feed a bag through the node's own frame buffer, listener and session, on the bag's clock."""

import re
import time
from collections import Counter, deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from types import SimpleNamespace

from eqamx_ros.core.errors import InputError
from eqamx_ros.core.images import Rgb
from eqamx_ros.core.terms import VIEWS, Status
from eqamx_ros.evaluation.bags.reader import Bag, BagMessage
from eqamx_ros.evaluation.bags.storage import Warn
from eqamx_ros.evaluation.predictions import Prediction
from eqamx_ros.evaluation.replay.plan import ReplayPlan
from eqamx_ros.evaluation.replay.questions import TimedQuestion
from eqamx_ros.evaluation.replay.topics import CameraTopic
from eqamx_ros.streams.frame import CameraSetup
from eqamx_ros.streams.frame_buffer import FrameBuffer, Moment
from eqamx_ros.streams.session import AskedQuestion, Reply, Session, failure
from eqamx_ros.streams.speech import Listener
from eqamx_ros.streams.timing import SECOND, Timing
from eqamx_ros.streams.transforms import LATENESS, TOPICS, TYPE, TransformBuffer

# Gives the reply to the question heard in a item, and the seconds that it took.
Respond = Callable[[TimedQuestion, AskedQuestion, Sequence[Moment]], tuple[Reply, float | None]]

_STRETCH_SECONDS = 10  # questions this close are about much the same scene, and are resampled together


def transform_topics(bag: Bag) -> dict[str, bool]:
    """The bag's topics of transforms, each with whether it is static.

    A namespace's own, such as /robot/tf, count if there is only one such namespace and no global topic.
    """
    spaces: dict[str, dict[str, bool]] = {}
    for channel in bag.counts:
        space, _, name = channel.topic.strip("/").rpartition("/")
        if channel.type == TYPE and f"/{name}" in TOPICS:
            spaces.setdefault(space, {})[channel.topic] = TOPICS[f"/{name}"]
    return next(iter(spaces.values())) if len(spaces) == 1 else spaces.get("", {})


class TransformFeed:
    """Gives a bag's /tf and /tf_static to `transforms`, as far as a node would have heard them.

    It reads apart from the frames, because a picture's transform may be recorded after its question.
    """

    def __init__(self, bag: Bag, transforms: TransformBuffer, warn: Warn) -> None:
        self._static, self._transforms, self._warn = transform_topics(bag), transforms, warn
        self._messages: Iterator[BagMessage] = bag.messages(self._static) if self._static else iter(())
        self._next = next(self._messages, None)
        self._warned: set[str] = set()

    def catch_up(self, now: int) -> None:
        """Add all that a node would have heard, or waited for, by the bag's time `now`."""
        while (message := self._next) and message.time <= now + LATENESS * SECOND:
            topic, self._next = message.channel.topic, next(self._messages, None)
            try:
                self._transforms.add(message.deserialize(), self._static[topic])
            except InputError as error:
                if topic not in self._warned:
                    self._warned.add(topic)
                    self._warn(f"dropping broken transforms of {topic}: {error}")


def timed(session: Session, target_frame: str = "", feed: TransformFeed | None = None) -> Respond:
    """A `Respond` that asks `session` in this process, and times it.

    `feed` brings the session the transforms that lead to `target_frame`.
    """

    def respond(_: TimedQuestion, question: AskedQuestion, moments: Sequence[Moment]) -> tuple[Reply, float]:
        if feed:
            feed.catch_up(question.arrival)
        start = time.perf_counter()
        return session.answer(
            replace(question, target_frame=target_frame), moments
        ), time.perf_counter() - start

    return respond


def timeline(plan: ReplayPlan) -> Iterator[tuple[int, BagMessage | TimedQuestion]]:
    """Frames and questions with their times, in order. A question follows the frames of its own instant."""
    questions, now = deque(plan.questions), plan.bag.earliest
    for message in plan.bag.messages(plan.sources):
        while questions and questions[0].time is not None and questions[0].time < message.time:
            yield questions[0].time, questions.popleft()
        now = max(now, message.time)  # a file with no index may be slightly out of order
        yield now, message
    # The end is the last frame, since other topics may run on after the cameras have stopped.
    yield from ((now if item.time is None else item.time, item) for item in questions)


def replay_plan(
    plan: ReplayPlan,
    respond: Respond,
    timing: Timing,
    wake_phrase: str,
    warn: Warn,
    setup: Mapping[str, CameraSetup] | None = None,
) -> Iterator[tuple[Prediction, Mapping[str, Rgb]]]:
    """Play a plan's frames and questions to `respond`, and yield each prediction with its images.

    `timing`, `wake_phrase` and each view's `setup` are the node's parameters. Only the last few seconds of
    frames are held in memory.
    """
    now = plan.bag.earliest
    buffer, listener = FrameBuffer(timing, setup), Listener(lambda: now, wake_phrase)
    dropped: Counter[str] = Counter()
    warned: set[str] = set()
    for now, event in timeline(plan):
        if isinstance(event, BagMessage):
            topic = event.channel.topic
            try:
                _remember(buffer, plan.sources[topic], event, now)
            except InputError as error:
                dropped[topic] += 1
                if dropped[topic] == 1:
                    warn(f"dropping broken frames of {topic}: {error}")
        elif question := listener.hear(SimpleNamespace(data=event.text), now):
            reply, latency = respond(event, question, buffer.moments(now, question.stamp))
            for warning in filter(None, (*reply.warnings, reply.no_pose)):
                if (
                    kind := re.sub(r"[\d.]+", "", warning)
                ) not in warned:  # its figures change with each frame
                    warned.add(kind)
                    warn(warning)
            listener.say(reply.answer)
            yield _prediction(event, reply, latency, now - plan.bag.start), reply.images
        elif event.expected.status:  # somebody expected an answer, so silence is a failure
            reply = failure(
                AskedQuestion(event.text, now), Status.REJECTED, "This was not taken for a question."
            )
            yield _prediction(event, reply, None, now - plan.bag.start), {}


def _remember(buffer: FrameBuffer, source: CameraTopic, message: BagMessage, now: int) -> None:
    if source.kind == "info":
        buffer.add_camera_info(source.view, message.deserialize())
    else:
        add = buffer.add_image if source.kind == "image" else buffer.add_depth
        add(source.view, message.deserialize(), now)


def _prediction(item: TimedQuestion, reply: Reply, latency: float | None, elapsed: int) -> Prediction:
    stretch = elapsed // (_STRETCH_SECONDS * SECOND) * _STRETCH_SECONDS
    scene = item.scene or f"{stretch} to {stretch + _STRETCH_SECONDS} s"
    cameras = tuple(view for view in VIEWS if view in reply.images)
    pose = reply.referent_box.pose() if reply.referent_box else None
    return Prediction(reply.answer, item.expected, scene, cameras, latency, time=elapsed / SECOND, pose=pose)

"""Feed a bag through the node's history, listener and session, on the bag's clock."""

import re
import time
from collections import Counter, deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from types import SimpleNamespace

from eqamx_ros.core.errors import InputError
from eqamx_ros.core.images import Rgb
from eqamx_ros.core.terms import VIEWS, Status
from eqamx_ros.evaluation.bags.reader import Message
from eqamx_ros.evaluation.bags.storage import Warn
from eqamx_ros.evaluation.predictions import Prediction
from eqamx_ros.evaluation.replay.cues import Cue
from eqamx_ros.evaluation.replay.plan import Plan
from eqamx_ros.evaluation.replay.topics import Source
from eqamx_ros.evaluation.replay.transform_feed import TransformFeed
from eqamx_ros.streams.frame import CameraSetup
from eqamx_ros.streams.frame_buffer import FrameBuffer, Moment
from eqamx_ros.streams.session import AskedQuestion, Reply, Session, failure
from eqamx_ros.streams.speech import Listener
from eqamx_ros.streams.timing import SECOND, Timing

# Gives the reply to the question heard in a cue, and the seconds that it took.
Responder = Callable[[Cue, AskedQuestion, Sequence[Moment]], tuple[Reply, float | None]]

_STRETCH_SECONDS = 10  # questions this close are about much the same scene, and are resampled together


def timed(session: Session, target_frame: str = "", feed: TransformFeed | None = None) -> Responder:
    """Answer here and now. `feed` brings the session the transforms that lead to `target_frame`."""

    def respond(_: Cue, question: AskedQuestion, moments: Sequence[Moment]) -> tuple[Reply, float]:
        if feed:
            feed.catch_up(question.arrival)
        start = time.perf_counter()
        return session.answer(
            replace(question, target_frame=target_frame), moments
        ), time.perf_counter() - start

    return respond


def timeline(plan: Plan) -> Iterator[tuple[int, Message | Cue]]:
    """Frames and questions with their times, in order. A question follows the frames of its own instant."""
    cues, now = deque(plan.cues), plan.bag.earliest
    for message in plan.bag.messages(plan.sources):
        while cues and cues[0].time is not None and cues[0].time < message.time:
            yield cues[0].time, cues.popleft()
        now = max(now, message.time)  # a file with no index may be slightly out of order
        yield now, message
    # The end is the last frame, since other topics may run on after the cameras have stopped.
    yield from ((now if cue.time is None else cue.time, cue) for cue in cues)


def replay_plan(
    plan: Plan,
    respond: Responder,
    timing: Timing,
    wake_phrase: str,
    warn: Warn,
    setup: Mapping[str, CameraSetup] | None = None,
) -> Iterator[tuple[Prediction, Mapping[str, Rgb]]]:
    """Each prediction with its images. Only the history's few seconds of frames are ever held."""
    history, listener = FrameBuffer(timing, setup), Listener(wake_phrase)
    dropped: Counter[str] = Counter()
    warned: set[str] = set()
    for now, event in timeline(plan):
        if isinstance(event, Message):
            topic = event.channel.topic
            try:
                _remember(history, plan.sources[topic], event, now)
            except InputError as error:
                dropped[topic] += 1
                if dropped[topic] == 1:
                    warn(f"dropping broken frames of {topic}: {error}")
        elif question := listener.hear(SimpleNamespace(data=event.text), now):
            reply, latency = respond(event, question, history.moments(now, question.stamp))
            for warning in filter(None, (*reply.warnings, reply.no_pose)):
                if (
                    kind := re.sub(r"[\d.]+", "", warning)
                ) not in warned:  # its figures change with each frame
                    warned.add(kind)
                    warn(warning)
            listener.say(reply.answer, now)
            yield _prediction(event, reply, latency, now - plan.bag.start), reply.images
        elif event.expected.status:  # somebody expected an answer, so silence is a failure
            reply = failure(
                AskedQuestion(event.text, now), Status.REJECTED, "This was not taken for a question."
            )
            yield _prediction(event, reply, None, now - plan.bag.start), {}


def _remember(history: FrameBuffer, source: Source, message: Message, now: int) -> None:
    if source.kind == "info":
        history.add_camera_info(source.view, message.deserialize())
    else:
        add = history.add_image if source.kind == "image" else history.add_depth
        add(source.view, message.deserialize(), now)


def _prediction(cue: Cue, reply: Reply, latency: float | None, elapsed: int) -> Prediction:
    stretch = elapsed // (_STRETCH_SECONDS * SECOND) * _STRETCH_SECONDS
    scene = cue.scene or f"{stretch} to {stretch + _STRETCH_SECONDS} s"
    cameras = tuple(view for view in VIEWS if view in reply.images)
    pose = reply.referent_box.pose() if reply.referent_box else None
    return Prediction(reply.answer, cue.expected, scene, cameras, latency, time=elapsed / SECOND, pose=pose)

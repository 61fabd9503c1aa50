"""Put a bag's questions to a running node, in real time."""

import shlex
import time
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import gettempdir
from typing import TYPE_CHECKING, TypeVar

from eqamx_ros.core.errors import InputError, SetupError
from eqamx_ros.core.files import scratch_folder
from eqamx_ros.core.limits import MAX_QUESTION_CHARACTERS
from eqamx_ros.core.terms import Status
from eqamx_ros.evaluation.bags.reader import Bag, BagMessage
from eqamx_ros.evaluation.bags.storage import Warn
from eqamx_ros.evaluation.bags.writer import create_bag
from eqamx_ros.evaluation.replay.offline import Respond, timeline
from eqamx_ros.evaluation.replay.plan import ReplayPlan
from eqamx_ros.evaluation.replay.questions import TimedQuestion
from eqamx_ros.evaluation.replay.topics import TEXT
from eqamx_ros.ros.settings import SETTINGS
from eqamx_ros.streams.decoding import decode_image
from eqamx_ros.streams.frame_buffer import Moment
from eqamx_ros.streams.session import AskedQuestion, Reply, failure
from eqamx_ros.streams.timing import SECOND

if TYPE_CHECKING:
    from eqamx_ros.evaluation.replay.player import Player, ReceivedAnswer

# In seconds.
_DISCOVERY = 30  # for a node to show itself, even one that was started with us
_MATCHING = 10  # for it to follow our publishers' type and reliability
# A new process may be found only at Fast DDS's next announcement, one in three seconds, and the node then
# takes half a second to subscribe to the player's type. This allows for one announcement to be missed.
_PLAYER_DELAY = 8
_SILENCE = 60  # with no answer to any question, the rest are given up
_FRAME_LEAD = 0.05  # a frame is larger than a question, and must not be overtaken by it
_POLL = 0.02

Event = TypeVar("Event")

# The node's frames go stale in less, and in less it stops expecting a reply or its own echo.
LONGEST_SILENCE = 16 * SECOND


@contextmanager
def node_responder(plan: ReplayPlan, answer_topic: str, listen: bool, warn: Warn) -> Iterator[Respond]:
    """Play the bag to a running node, and yield a `Respond` that gives what the node answered.

    With `listen`, another program plays the bag, and `warn` is told the command to run.
    """
    try:
        from eqamx_ros.evaluation.replay.player import open_player
    except ImportError as error:
        raise SetupError(f"a running node cannot be reached without ROS ({error}); source ROS 2") from error
    with open_player(answer_topic) as player:
        if not _wait(player.subscriptions, _DISCOVERY):
            cure = "start it with `ros2 launch eqamx_ros eqa.launch.py`, in this ROS_DOMAIN_ID"
            raise SetupError(f"no node publishes {answer_topic}; {cure}")
        player.await_model()
        topics = player.subscriptions()
        speech = _route(plan.speech, "speech_topic", topics)
        routes = {topic: _route(topic, source.parameter, topics) for topic, source in plan.sources.items()}
        if listen:
            _overhear(plan, player, routes, speech, warn)
        else:
            _play(plan, player, routes, speech)
        yield _Answers(player, warn)


def _route(topic: str | None, parameter: str, subscribed: Sequence[str]) -> str:
    """The node's topic for the bag's `topic`: the same if `subscribed`, or else `parameter`'s default."""
    default = f"/{SETTINGS[parameter].default}"
    routes = [name for name in subscribed if name == topic]
    routes += [name for name in subscribed if name.removesuffix("/compressed").endswith(default)]
    if not routes:
        raise InputError(f"the node does not subscribe to {topic or default}; set its {parameter} to that")
    return routes[0]


def _play(plan: ReplayPlan, player: "Player", routes: Mapping[str, str], speech: str) -> None:
    types = {channel.topic: channel.type for channel in plan.bag.counts}
    player.offer({route: types[topic] for topic, route in routes.items()} | {speech: TEXT[0]})
    _wait(player.is_matched, _MATCHING)  # a node that is set to best effort never will be, and still hears
    origin, earliest_question = time.monotonic(), 0.0
    for elapsed, event in paced(timeline(plan)):
        due = max(origin + elapsed / SECOND, earliest_question if isinstance(event, TimedQuestion) else 0)
        time.sleep(max(0, due - time.monotonic()))
        if isinstance(event, TimedQuestion):
            player.say(speech, event.text)
            continue
        with suppress(InputError):  # the pass that scores warns of it
            player.publish(routes[event.channel.topic], event.cdr())
        earliest_question = time.monotonic() + _FRAME_LEAD


def _overhear(plan: ReplayPlan, player: "Player", routes: Mapping[str, str], speech: str, warn: Warn) -> None:
    if not plan.speech:
        raise InputError("--listen scores only the questions spoken in the bag; give --speech, or use --live")
    player.overhear(speech)
    routes = {**routes, plan.speech: speech}
    # Only these topics: a robot's bag also holds its old answers, and its motor commands.
    with playable(plan.bag, routes) as (path, length):
        command = ["ros2", "bag", "play", str(path), "--delay", str(_PLAYER_DELAY), "--topics", *routes]
        warn(f"listening; now run: {shlex.join([*command, '--remap', *map(':='.join, routes.items())])}")
        spoken = sum(1 for _ in plan.bag.messages([plan.speech]))
        _wait(lambda: len(player.spoken) >= spoken, _PLAYER_DELAY + length / SECOND + _SILENCE)
    if not player.spoken:
        raise InputError(
            f"nothing was said on {speech}; play the bag within {_SILENCE} s of starting --listen"
        )


class _Answers:
    """Pairs each question, in the bag's order, with the node's next answer to the same words."""

    def __init__(self, player: "Player", warn: Warn) -> None:
        self._player, self._warn = player, warn
        self._warned = False
        self._spoken = list(player.spoken)
        self._taken: set[int] = set()
        self._played = time.monotonic()

    def __call__(
        self, item: TimedQuestion, question: AskedQuestion, moments: Sequence[Moment]
    ) -> tuple[Reply, float | None]:
        said = next((index for index, (text, _) in enumerate(self._spoken) if text == item.text), None)
        asked = None if said is None else self._spoken.pop(said)[1]
        while (received := self._take(question.text)) is None:
            news = max([self._played, *(last.time for last in self._player.received[-1:])])
            if time.monotonic() > news + _SILENCE:
                return failure(question, Status.ERROR, "The node did not answer."), None
            time.sleep(_POLL)
        if moments and received.answer.status == Status.NO_IMAGES and not self._warned:
            self._warned = True
            self._warn(
                f"the node had no frame for {question.text!r}, but the bag has: the score counts frames that "
                "were lost on the way; if they are the bag's first, play it with a longer --delay"
            )
        latency = None if asked is None else max(0.0, received.time - asked)
        # The node does not send its pictures back, so the gallery's come from the bag.
        moment = min(moments, key=lambda moment: abs(moment.lead[1].stamp - received.stamp), default=None)
        images = (
            {view: decode_image(frame.message) for view, frame in moment.frames.items()} if moment else {}
        )
        return Reply(received.answer, moment, images), latency

    def _take(self, text: str) -> "ReceivedAnswer | None":
        for index, received in enumerate(self._player.received):
            if index not in self._taken and received.answer.question == text[:MAX_QUESTION_CHARACTERS]:
                self._taken.add(index)
                return received
        return None


def _wait(condition: Callable[[], object], seconds: float) -> bool:
    deadline = time.monotonic() + seconds
    while not condition() and time.monotonic() < deadline:
        time.sleep(_POLL)
    return bool(condition())


def paced(events: Iterable[tuple[int, Event]]) -> Iterator[tuple[int, Event]]:
    """Events with their recorded times as nanoseconds from the first, and long silences cut short."""
    elapsed, latest = 0, None
    for recorded, event in events:
        latest = recorded if latest is None else latest
        elapsed += min(max(recorded - latest, 0), LONGEST_SILENCE)
        latest = max(latest, recorded)
        yield elapsed, event


@contextmanager
def playable(bag: Bag, topics: Collection[str]) -> Iterator[tuple[Path, int]]:
    """A bag of `topics` for `ros2 bag play`, and the nanoseconds that it plays for.

    That player sleeps through every silence, and plays parts one after the other. Where that would matter,
    it gets a temporary copy that is merged and paced.
    """

    def schedule() -> Iterator[tuple[int, BagMessage]]:
        return paced((message.time, message) for message in bag.messages(topics))

    length, recorded = max((elapsed for elapsed, _ in schedule()), default=0), bag.end - bag.first_recorded
    if not bag.overlaps and bag.start == bag.first_recorded and recorded - length <= LONGEST_SILENCE:
        yield bag.path, recorded
        return
    with scratch_folder(Path(gettempdir(), "eqamx-paced")) as folder:
        with create_bag(folder / "paced") as copy:
            for elapsed, message in schedule():
                with suppress(InputError):  # the pass that scores warns of it
                    copy.write_cdr(
                        message.channel.topic, message.channel.type, bag.start + elapsed, message.cdr()
                    )
        yield folder / "paced", length

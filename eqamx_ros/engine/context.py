"""What one answer hands on to the next question."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from eqamx_ros.core.request import Phrase, Request
from eqamx_ros.engine.scene import Scene
from eqamx_ros.engine.tracking import Trace, find_traced, trace
from eqamx_ros.model.settings import Thresholds

_MOST_LABELS = 24  # the latest things that were spoken of keep their names


class Topic(NamedTuple):
    """A request, and the phrase in it that a reply such as "the blue one" takes the place of."""

    request: Request
    phrase: Phrase
    in_second: bool = False

    @property
    def is_target(self) -> bool:
        """Whether that phrase is all of the request's target."""
        return not self.in_second and self.phrase == self.request.target

    def with_phrase(self, new: Phrase) -> Request:
        """The request, about another thing."""
        part = "second" if self.in_second else "target"
        whole = getattr(self.request, part).mapped(lambda old: new if old == self.phrase else old)
        return replace(self.request, **{part: whole})


@dataclass(frozen=True)
class Context:
    """What a conversation carries from one turn to the next.

    Numbers are rows of the scene's objects. A negative one stands for a thing that is out of sight.
    """

    topic: Topic | None = None
    meant: tuple[int, ...] = ()  # what "it" or "they" stands for; or, after "which one?", the candidates
    asked_back: bool = False
    absent: bool = False  # the last thing spoken of was not there
    rejected: tuple[int, ...] = ()  # by "no, the other one", since the topic came up
    labels: Mapping[int, str] = field(default_factory=dict)  # what things have been called, the latest last
    traces: Mapping[int, Trace] = field(default_factory=dict)
    members: object = None  # the `Scene.members` that the numbers refer to

    def traced(self, scene: Scene) -> "Context":
        """This context, with what is needed to find its objects again in another scene."""
        labels = dict(list(self.labels.items())[-_MOST_LABELS:])
        phrases = self.topic.request.phrases() if self.topic else []
        numbers = {*self.meant, *self.rejected, *labels}
        numbers |= {number for phrase in phrases for number in (*phrase.among, *phrase.ruled_out)}
        lost = {number: self.traces[number] for number in numbers if number < 0}
        traces = lost | trace(scene.members, scene.detections, numbers - lost.keys())
        return replace(self, labels=labels, traces=traces, members=scene.members)

    def within(self, scene: Scene, thresholds: Thresholds) -> "Context":
        """This context, with the numbers that its things have in `scene`."""
        if self.members is scene.members:
            return self
        found = find_traced(scene.members, scene.detections, self.traces, thresholds)
        numbers = {old: found.get(old, -1 - at) for at, old in enumerate(self.traces)}

        def moved(old: tuple[int, ...]) -> tuple[int, ...]:
            return tuple(dict.fromkeys(numbers[number] for number in old))

        return replace(
            self,
            topic=self.topic and _renumbered(self.topic, moved),
            meant=moved(self.meant),
            rejected=moved(self.rejected),
            labels={numbers[old]: label for old, label in self.labels.items()},
            traces={numbers[old]: traced for old, traced in self.traces.items()},
            members=scene.members,
        )


def _renumbered(topic: Topic, moved: Callable[[tuple[int, ...]], tuple[int, ...]]) -> Topic:
    def change(phrase: Phrase) -> Phrase:
        return replace(phrase, among=moved(phrase.among), ruled_out=moved(phrase.ruled_out))

    return topic._replace(request=topic.request.mapped(change), phrase=topic.phrase.mapped(change))

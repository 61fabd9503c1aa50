"""A bag's /tf and /tf_static, given to a `TransformBuffer` as far as a node would have heard them."""

from collections.abc import Iterator

from eqamx_ros.core.errors import InputError
from eqamx_ros.evaluation.bags.reader import Bag, Message
from eqamx_ros.evaluation.bags.storage import Warn
from eqamx_ros.streams.timing import SECOND
from eqamx_ros.streams.transforms import LATENESS, TOPICS, TYPE, TransformBuffer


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
    """It reads apart from the frames, because a picture's transform may be recorded after its question."""

    def __init__(self, bag: Bag, transforms: TransformBuffer, warn: Warn) -> None:
        self._static, self._transforms, self._warn = transform_topics(bag), transforms, warn
        self._messages: Iterator[Message] = bag.messages(self._static) if self._static else iter(())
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

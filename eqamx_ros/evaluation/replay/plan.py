"""From a bag and the user's options to the cameras and the questions of a replay."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from eqamx_ros.core.limits import check_question
from eqamx_ros.evaluation.bags.reader import Bag
from eqamx_ros.evaluation.bags.storage import Warn
from eqamx_ros.evaluation.replay import labels, topics
from eqamx_ros.evaluation.replay.questions import TimedQuestion, label, read_texts, words


@dataclass(frozen=True)
class ReplayPlan:
    """What a replay will do: the topics to read and the questions to ask. Frames are streamed later."""

    bag: Bag
    sources: dict[str, topics.CameraTopic]  # by topic
    speech: str | None
    questions: list[TimedQuestion]  # in the order of time

    @property
    def cameras(self) -> dict[str, str]:
        """Each view's image topic."""
        return {source.view: topic for topic, source in self.sources.items() if source.kind == "image"}


def make_plan(
    bag: Bag,
    warn: Warn,
    *,
    cameras: Mapping[str, str | None],
    depth: Sequence[str] = (),
    speech: str | None = None,
    typed: Sequence[str] = (),
    sheet: Path | None = None,
    expected: str | None = None,
) -> ReplayPlan:
    """Choose a bag's cameras, speech and labels, from the options of `eqamx replay` or else unaided.

    Questions that are `typed` or on a `sheet` replace the bag's own, unless `speech` is named.
    """
    for text in typed:
        check_question(text)
    sources = topics.find_cameras(bag, cameras, depth)
    views = {source.view for source in sources.values()}
    only_view = next(iter(views)) if len(views) == 1 else ""
    own = bool(speech) or not (typed or sheet)
    expected = expected or (topics.find_labels(bag) if own else None)
    labelled = _labels(bag, expected, only_view, warn) if expected else []
    if speech:
        speech = topics.named(bag, speech, topics.TEXT, "--speech")
    elif own:
        speech = topics.find_speech(bag, expected)
        speech = speech if speech and _may_be_speech(bag, speech, labelled) else None
    questions = [
        *(read_texts(bag, speech, warn) if speech else []),
        *(TimedQuestion(None, text) for text in typed),
    ]
    if sheet:
        questions += [item for item in labels.read_sheet(sheet, bag, only_view, warn) if item.text]
    questions = label(questions, labelled, warn)
    if not questions:
        cure = 'give --question "what is that", --questions FILE or --speech TOPIC'
        raise topics.refusal(bag, f"cannot tell what to ask of {bag.path}; {cure}")
    return ReplayPlan(bag, sources, speech, questions)


def _may_be_speech(bag: Bag, topic: str, labelled: Sequence[TimedQuestion]) -> bool:
    """Whether a text topic may be speech. One that never says what is labelled may be a robot's state."""
    written = {words(item.text) for item in labelled if item.text}
    said = (words(item.text) for item in read_texts(bag, topic, lambda _: None))
    return not written or topic.endswith(topics.SPEECH) or not written.isdisjoint(said)


def _labels(bag: Bag, expected: str, only_view: str, warn: Warn) -> list[TimedQuestion]:
    if expected.strip("/") not in (channel.topic.strip("/") for channel in bag.counts):
        if not Path(expected).exists():
            raise topics.refusal(
                bag, f"--expected {expected} is neither a file nor in the bag; check the name"
            )
        return labels.read_sheet(Path(expected), bag, only_view, warn)
    return labels.read_topic(bag, topics.named(bag, expected, topics.TEXT, "--expected"), only_view, warn)

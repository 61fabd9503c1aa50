"""Turn a `Verdict` into an `Answer`: its objects, its sentence, and the next turn's context."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from eqamx_ros.core.answer import Answer, GroundedObject
from eqamx_ros.core.program import Ask, Presumes
from eqamx_ros.core.query import Intent
from eqamx_ros.core.request import COUNTING, SOMEBODY, Link, Phrase, Request
from eqamx_ros.core.surfaces import hides
from eqamx_ros.core.terms import Role, Status
from eqamx_ros.engine import sentences
from eqamx_ros.engine.context import Context, Topic
from eqamx_ros.engine.memory import Memory
from eqamx_ros.engine.scene import Scene
from eqamx_ros.engine.verdict import Found, Solver, Verdict
from eqamx_ros.engine.whereabouts import is_open, whereabouts

_NAMING = (Intent.NAME, Intent.LIST, Intent.VERIFY)


@dataclass(frozen=True)
class Grounder:
    """Turns verdicts on one sentence into answers. `certainty` is the probability that it was read right."""

    solver: Solver
    scene: Scene
    memory: Memory
    context: Context
    min_confidence: float
    question: str
    certainty: float

    def in_doubt(self, verdict: Verdict) -> bool:
        """Whether to ask which is meant."""
        program = verdict.program
        single = Presumes.ONE in (program.presumes_target, program.presumes_anchor)
        faint = (
            single
            and program.ask is not Ask.PERSPECTIVE
            and verdict.candidates[0].score < self.min_confidence
        )
        return verdict.status is Status.AMBIGUOUS or faint

    def ask_back(self, topic: Topic, verdict: Verdict) -> Answer:
        """Offer the verdict's candidates for the topic's phrase."""
        answer = self._grounded(topic.request, verdict, verdict.candidates, Status.AMBIGUOUS)
        meant = tuple(item.number for item in verdict.candidates)
        context = replace(answer._context, topic=topic, meant=meant, asked_back=True)
        return replace(answer, sentence=sentences.which(firsts(answer)), _context=context)

    def _worded(self, request: Request, verdict: Verdict) -> Answer:
        if answer := self._unsettled(request, verdict):
            return answer
        answer = self._grounded(request, verdict, verdict.objects)
        objects, labels = firsts(answer), answer._context.labels
        place = whereabouts(self.scene, verdict, labels) if verdict.objects else sentences.Whereabouts()
        sentence = sentences.answered(request, answer.value, objects, labels, verdict.missing, place)
        return replace(answer, sentence=sentence)

    def _unsettled(self, request: Request, verdict: Verdict, topic: Topic | None = None) -> Answer | None:
        """The answer, if the verdict's thing is hidden, not there, or one of several."""
        topic = topic or _topic_of(request, verdict)
        denies = verdict.status is Status.NOT_FOUND or (
            request.intent in COUNTING and verdict.value in ("no", "0")
        )
        if denies and (link := _hiding_place(request, verdict)):
            if link.anchor not in verdict.missing:
                return self._declined(topic.request, sentences.hidden(link, self.context.labels))
            verdict = replace(verdict, status=Status.NOT_FOUND, missing=(link.anchor,))
        if verdict.status is Status.NOT_FOUND:
            lacking = verdict.missing[0] if verdict.missing else _presumed(request, verdict)
            return Answer(
                Status.NOT_FOUND,
                sentence=sentences.not_found(lacking, self.context.labels),
                task=topic.request.task,
                perspective=verdict.perspective,
                gestures=self.scene.gestures(),
                _context=replace(self.context, topic=topic, meant=(), asked_back=False, absent=True),
            )
        return self.ask_back(topic, verdict) if self.in_doubt(verdict) else None

    def _grounded(
        self, request: Request, verdict: Verdict, objects: Sequence[Found], status: Status = Status.ANSWERED
    ) -> Answer:
        """An answer with no sentence yet."""
        labels = {item.number: self._label(request, verdict, item) for item in objects}
        entries = (
            entry
            for number, role, score, _ in objects
            for entry in self.scene.ground(
                number, role, labels[number], verdict.descriptions[number].color, score
            )
        )
        subjects = [item.number for item in objects if item.role is Role.REFERENT]
        counted = [item.number for item in objects if item.role is Role.COUNTED]
        # "How many are left of that" leaves "it" to mean "that", and "how many are on the table" does not.
        meant = subjects if verdict.doubted or not counted else counted
        value = verdict.value
        if verdict.program.ask in (Ask.NAME, Ask.LOCATE, Ask.GATHER, Ask.LIST):
            value = ", ".join(dict.fromkeys(labels[number] for number in subjects))
        confidence = verdict.confidence
        taught = verdict.program.ask is Ask.NAME and value in self.memory.names
        if taught and (shown := self.memory.name_of(self.scene, subjects[0])):
            confidence = shown[1] * objects[0].score * float(verdict.outcome.tallied.found)
        context = replace(
            self.context,
            topic=_topic_of(request, verdict),
            meant=tuple(meant),
            asked_back=False,
            absent=not meant,
            labels={number: label for number, label in self.context.labels.items() if number not in labels}
            | labels,
        )
        return Answer(
            status,
            request.verb if request.intent is Intent.COMMAND else value,
            task=request.task,
            perspective=verdict.perspective,
            confidence=round(confidence * self.certainty, 4),
            objects=tuple(entries),
            gestures=self.scene.gestures(),
            _context=context,
        )

    def _label(self, request: Request, verdict: Verdict, item: Found) -> str:
        """The speaker's own word for an object; or else what it has been called; or else our name for it."""
        said = "person" if item.said == SOMEBODY else item.said
        earlier, ours = self.context.labels.get(item.number, ""), verdict.descriptions[item.number].name
        if not (said or earlier) or request.intent in _NAMING:
            shown = item.role is Role.REFERENT and self.memory.name_of(self.scene, item.number)
            earlier = shown[0] if shown else earlier
        if request.intent not in _NAMING or item.role is Role.ANCHOR or request.target.options:
            return said or earlier or ours
        if request.intent is Intent.VERIFY and verdict.value == "yes":
            return said or earlier or ours
        # To "what is it", the speaker's own "tool" or "fruit" would be no answer.
        return earlier if earlier in (*self.solver.lexicon.vocabulary[0], *self.memory.names) else ours

    def _declined(self, request: Request, sentence: str) -> Answer:
        return Answer(Status.UNSUPPORTED, sentence=sentence, task=request.task)


def firsts(answer: Answer) -> list[GroundedObject]:
    """One entry for each object."""
    entries: dict[int, GroundedObject] = {}
    for item in answer.objects:
        entries.setdefault(item.id, item)
    return list(entries.values())


def _topic_of(request: Request, verdict: Verdict) -> Topic:
    in_second = request.second is not None and verdict.doubted in list(request.second.walk())
    return Topic(request, verdict.doubted or request.target, in_second)


def _presumed(request: Request, verdict: Verdict) -> Phrase:
    """The description that fits nothing, although each name in it fits something."""
    program = verdict.program
    lacks_anchor = program.anchor is not None and verdict.outcome.tallied.filled[program.anchor] <= 0.5
    return program.anchor_phrase if lacks_anchor and program.anchor_phrase else request.target


def _hiding_place(request: Request, verdict: Verdict) -> Link | None:
    """Where the thing that was not seen could be all the same."""
    places = [
        *request.target.links,
        *(request.second.links if request.intent is Intent.CHECK and request.second else ()),
    ]
    named = bool(request.target.name or request.target.options)
    link = next((link for link in places if hides(link, named)), None)
    return None if link is None or is_open(verdict, link) else link

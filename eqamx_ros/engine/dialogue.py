"""Answer a query in the light of the last answer, and word the verdict as an `Answer`."""

from dataclasses import dataclass, replace

from eqamx_ros.core.answer import Answer, GroundedObject
from eqamx_ros.core.query import Deixis, Intent, Mention, Query
from eqamx_ros.core.terms import Role, Status
from eqamx_ros.engine import sentences
from eqamx_ros.engine.scene import Scene
from eqamx_ros.engine.traces import Trace, find, trace
from eqamx_ros.engine.verdict import Solver, Verdict
from eqamx_ros.model.objects import object_overlaps

_ABOUT_COLOR = (Intent.COLOR, Intent.IS_COLOR, Intent.SAME_COLOR)
_COUNTING = (Intent.COUNT, Intent.EXISTS)
_FAINTEST_VOTE = 0.01  # the chance of being meant, below which a thing is not worth offering
_NESTED = 0.7  # a box with this share inside another, or round it, is no other thing


@dataclass(frozen=True)
class _Context:
    """What an answer hands on to the next question."""

    query: Query
    traces: tuple[Trace, ...]  # the referent's; or, after "which one?", every candidate's
    label: str = ""  # what the first of them was called


@dataclass(frozen=True)
class Dialogue:
    """One turn of a conversation about one scene."""

    solver: Solver
    scene: Scene
    min_confidence: float

    def answer(self, query: Query, certainty: float, after: Answer | None) -> Answer:
        """`certainty` is the probability that `query` is what the words mean."""
        if query.intent is Intent.UNSUPPORTED:
            return Answer(Status.UNSUPPORTED, sentence=sentences.UNSUPPORTED)
        mentions = (query.target, query.anchor or Mention())
        if self.scene.colorless and (
            query.intent in _ABOUT_COLOR or any(mention.color for mention in mentions)
        ):
            return Answer(Status.UNSUPPORTED, sentence=sentences.COLORLESS, task=query.task)
        context: _Context | None = None if after is None else after._context
        if query.rules_out and (context is None or not context.traces):
            return Answer(Status.UNSUPPORTED, sentence="I do not know which one you mean.")
        follows = any(mention.deixis is Deixis.IT for mention in mentions)
        if follows and after is not None and after.status == Status.NOT_FOUND:
            return Answer(Status.NOT_FOUND, sentence="I do not see it.", task=query.task)
        if context is None or after is None or not (follows or query.intent is Intent.REPLY):
            return self._word(query, self.solver.solve(query), certainty)
        found = (find(self.scene, traced, self.solver.settings.thresholds) for traced in context.traces)
        earlier = tuple(dict.fromkeys(number for number in found if number is not None))
        if context.traces and not earlier:
            return Answer(Status.NOT_FOUND, sentence="I cannot see it any more.", task=query.task)
        asked_back = after.status == Status.AMBIGUOUS
        if query.rules_out:
            others = self._others(query, context, earlier, asked_back)
            if not others:
                return Answer(Status.NOT_FOUND, sentence="I do not see another one.", task=context.query.task)
            return self._settle(replace(query, anchor=None), context.query, others, certainty, only=True)
        if query.intent is Intent.REPLY:
            return self._settle(query, context.query, earlier if asked_back else (), certainty)
        focus = None if asked_back or not earlier else earlier[0]
        return self._word(query, self.solver.solve(query, focus), certainty)

    def _others(
        self, reply: Query, context: _Context, earlier: tuple[int, ...], offered: bool
    ) -> tuple[int, ...]:
        """What "the other one" or "not the red one" leaves: of those on offer, or else of the same kind.

        After a bare "that" with no such other, it is the gesture's next choice.
        """
        pool, unwanted = earlier, earlier[0]
        if not offered or len(earlier) == 1:
            counted = self.solver.solve(Query(Intent.COUNT, Mention(reply.target.name or context.label)))
            pool = tuple(number for number, _, _ in counted.objects)
        if pool and reply.anchor is not None and reply.anchor.deixis is not Deixis.IT:
            unwanted = next(
                iter(self.solver.solve(Query(Intent.REPLY, reply.anchor), offered=pool).candidates)
            )
        inside = object_overlaps(self.scene.objects.sightings.boxes)[1]
        distinct = (inside[unwanted] < _NESTED) & (inside[:, unwanted] < _NESTED)
        if others := tuple(number for number in pool if distinct[number]):
            return others
        votes = self.scene.objects.meant[:-1] * distinct
        misread = context.query.target == Mention(deixis=Deixis.THAT) and not reply.target.name
        return (int(votes.argmax()),) if misread and votes.max() > _FAINTEST_VOTE else ()

    def _settle(
        self, reply: Query, asked: Query, candidates: tuple[int, ...], certainty: float, only: bool = False
    ) -> Answer:
        """Ask the earlier question again, about the object that the reply picks out, if `only` of these."""
        about_anchor = asked.intent in _COUNTING and asked.anchor is not None
        described = (asked.anchor or Mention()) if about_anchor else asked.target
        # "The left one" chooses among those on offer. After a bare "that", any object may be meant.
        corrects = reply.target.name not in ("", described.name) or (reply.target.color and described.color)
        bound = only or (
            described != Mention(deixis=described.deixis) and not corrects and reply.anchor is None
        )
        offered = candidates if bound else ()
        named = replace(reply, target=replace(reply.target, name=reply.target.name or described.name))
        counting = asked.intent in _COUNTING and not about_anchor
        if counting and not only:
            asked = replace(asked, target=named.target)  # "and the blue ones?"
            return self._word(asked, self.solver.solve(asked), certainty)
        # Those on offer have the name already.
        chosen = replace(reply, target=replace(reply.target, name="")) if offered and not corrects else named
        choice = self.solver.solve(chosen, offered=offered)
        if choice.status is not Status.ANSWERED:
            return self._word(named, choice, certainty, pending=asked)
        if counting:
            return self._word(named, replace(choice, value=named.target.name or choice.value), certainty)
        that = Mention(deixis=Deixis.THAT)
        if about_anchor:
            asked = replace(asked, anchor=that)
        elif asked.intent not in (Intent.VERIFY, Intent.PERSPECTIVE):  # their words are what is judged
            asked = replace(asked, target=that, relation="", anchor=None if asked.relation else asked.anchor)
        number, share = next(iter(choice.candidates.items()))
        return self._word(asked, self.solver.solve(asked, number), certainty * share)

    def _word(self, query: Query, verdict: Verdict, certainty: float, pending: Query | None = None) -> Answer:
        answer = Answer(
            verdict.status, task=query.task, perspective=verdict.perspective, gestures=self.scene.gestures()
        )
        if verdict.status is Status.NOT_FOUND:
            return replace(answer, sentence=sentences.not_found(query))
        answer = replace(answer, value=verdict.value, confidence=round(verdict.confidence * certainty, 4))
        objects = verdict.objects
        if verdict.status is Status.AMBIGUOUS or self._too_close(query, verdict):
            objects = tuple(
                (number, Role.CANDIDATE if at else Role.REFERENT, share)
                for at, (number, share) in enumerate(verdict.candidates.items())
            )
            answer = replace(answer, status=Status.AMBIGUOUS)
        grounded = [
            self.scene.ground(n, role, _label(query, verdict, n, role), verdict.descriptions[n].color, score)
            for n, role, score in objects
        ]
        firsts = [entries[0] for entries in grounded]
        if answer.status is Status.AMBIGUOUS:
            sentence, meant = sentences.which(firsts), firsts
        else:
            sentence = sentences.answered(query, verdict.value, firsts, self._across(firsts))
            meant = [item for item in firsts[:1] if item.role is Role.REFERENT or len(firsts) == 1]
        traces = tuple(trace(self.scene, self.scene.row(item.id)) for item in meant)
        context = _Context(pending or query, traces, meant[0].label if meant else "")
        entries = tuple(entry for entries in grounded for entry in entries)
        return replace(answer, sentence=sentence, objects=entries, _context=context)

    def _too_close(self, query: Query, verdict: Verdict) -> bool:
        if query.intent is Intent.COUNT:
            presumes = query.anchor is not None
        else:
            presumes = query.intent not in (Intent.EXISTS, Intent.PERSPECTIVE)
        return presumes and max(verdict.candidates.values()) < self.min_confidence

    def _across(self, objects: list[GroundedObject]) -> float:
        if not objects:
            return 0.5
        return (objects[0].box[0] + objects[0].box[2]) / 2 / self.scene.frames[objects[0].view].size[0]


def _label(query: Query, verdict: Verdict, number: int, role: Role) -> str:
    """The speaker's own word for an object that was found by that word; otherwise ours."""
    is_anchor = role is Role.ANCHOR or (query.intent is Intent.COUNT and role is not Role.COUNTED)
    said = (query.anchor or Mention()).name if is_anchor else query.target.name
    if said and (is_anchor or query.intent not in (Intent.VERIFY, Intent.NAME)):
        return said
    return verdict.descriptions[number].name

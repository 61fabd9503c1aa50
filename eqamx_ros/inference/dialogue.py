"""Answer a query in the light of the last answer, and dress the verdict as an `Answer`."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import torch

from eqamx_ros.core.answer import Answer, GroundedObject
from eqamx_ros.core.query import Deixis, Intent, Mention, Query
from eqamx_ros.core.terms import Role, Status
from eqamx_ros.inference import sentences
from eqamx_ros.inference.lexicon import Lexicon
from eqamx_ros.inference.naming import SecondLook
from eqamx_ros.inference.parts import Parts
from eqamx_ros.inference.percept import FAMILIAR
from eqamx_ros.inference.scene import Scene, Trace
from eqamx_ros.inference.verdict import Verdict, judge, name_chances

_ABOUT_COLOR = (Intent.COLOR, Intent.IS_COLOR, Intent.SAME_COLOR)


@dataclass(frozen=True)
class _Context:
    """What an answer hands on to the next question."""

    query: Query
    traces: tuple[Trace, ...]  # the referent's; or, after "which one?", every candidate's


@dataclass(frozen=True)
class Turn:
    """One question about one scene."""

    parts: Parts
    lexicon: Lexicon
    scene: Scene
    min_confidence: float
    second_look: SecondLook

    def answer(self, query: Query, certainty: float, after: Answer | None) -> Answer:
        """`certainty` is the probability that `query` is what the words mean."""
        if query.intent is Intent.UNSUPPORTED:
            return Answer(Status.UNSUPPORTED, sentence=sentences.UNSUPPORTED)
        mentions = (query.target, query.anchor or Mention())
        if self.scene.colorless and (
            query.intent in _ABOUT_COLOR or any(mention.color for mention in mentions)
        ):
            return Answer(Status.UNSUPPORTED, sentence=sentences.COLORLESS, task=query.task)
        context = None if after is None else after._context
        if query.rules_out and (context is None or not context.traces):
            return Answer(Status.UNSUPPORTED, sentence="I do not know which one you mean.")
        follows = any(mention.deixis is Deixis.IT for mention in mentions)
        if context is None or after is None or not (follows or query.intent is Intent.REPLY):
            return self._dress(query, self._judge(query), certainty)
        earlier = tuple(dict.fromkeys(n for n in map(self.scene.find, context.traces) if n is not None))
        if context.traces and not earlier:
            return Answer(Status.NOT_FOUND, sentence="I cannot see it any more.", task=query.task)
        if query.rules_out:
            others = self._others(query, context.query, earlier, after.status == Status.AMBIGUOUS)
            if not others:
                return Answer(Status.NOT_FOUND, sentence="I do not see another one.", task=context.query.task)
            return self._settle(replace(query, anchor=None), context.query, others, certainty, only=True)
        if query.intent is Intent.REPLY:
            return self._settle(
                query, context.query, earlier if after.status == Status.AMBIGUOUS else (), certainty
            )
        if after.status == Status.AMBIGUOUS or not earlier:
            return self._dress(query, self._judge(query), certainty)
        return self._dress(query, self._judge(query, earlier[0]), certainty)

    def _judge(
        self, query: Query, focus: int | None = None, among: Mapping[int, str] | None = None
    ) -> Verdict:
        if query.intent is Intent.REPLY:
            query = replace(query, intent=Intent.LOCATE if query.target.name else Intent.NAME)
        return judge(self.parts, self.scene.inventory, self.lexicon, query, focus, among, self.second_look)

    def _others(self, reply: Query, asked: Query, earlier: tuple[int, ...], offered: bool) -> tuple[int, ...]:
        """What "the other one" or "not the red one" leaves: of those on offer, or else of the same kind.

        After a bare "that" with no such other, it is the gesture's next choice.
        """
        pool = earlier
        if not offered or len(earlier) == 1:
            kind = Mention(reply.target.name or self._label(asked, earlier[0], Role.REFERENT))
            pool = tuple(number for number, _, _ in self._judge(Query(Intent.COUNT, kind)).objects)
        unwanted = earlier[0]
        if pool and reply.anchor is not None and reply.anchor.deixis is not Deixis.IT:
            among = {number: reply.anchor.name or self._own_label(number) for number in pool}
            unwanted = self._judge(Query(Intent.REPLY, reply.anchor), among=among).candidates[0]
        others = tuple(number for number in pool if number != unwanted)
        misread = asked.target == Mention(deixis=Deixis.THAT) and not reply.target.name
        return others or (self.scene.inventory.runner_up(unwanted) if misread else ())

    def _settle(
        self, reply: Query, asked: Query, candidates: tuple[int, ...], certainty: float, only: bool = False
    ) -> Answer:
        """Ask the earlier question again, about the object that the reply picks out, if `only` of these."""
        about_anchor = asked.intent in (Intent.COUNT, Intent.EXISTS) and asked.anchor is not None
        described = (asked.anchor or Mention()) if about_anchor else asked.target
        # "The left one" chooses among those on offer. After a bare "that", any object may be meant.
        corrects = reply.target.name not in ("", described.name) or (reply.target.color and described.color)
        among = None
        if only or (described != Mention(deixis=described.deixis) and not corrects and reply.anchor is None):
            among = {number: described.name or self._own_label(number) for number in candidates}
        reply = replace(reply, target=replace(reply.target, name=reply.target.name or described.name))
        counting = asked.intent in (Intent.COUNT, Intent.EXISTS) and not about_anchor
        if counting and not only:
            asked = replace(asked, target=reply.target)  # "and the blue ones?"
            return self._dress(asked, self._judge(asked), certainty)
        choice = self._judge(reply, among=among)
        if choice.status is not Status.ANSWERED:
            return self._dress(reply, choice, certainty, pending=asked)
        if counting:
            return self._dress(reply, choice, certainty)
        that = Mention(deixis=Deixis.THAT)
        if about_anchor:
            asked = replace(asked, anchor=that)
        elif asked.intent not in (Intent.VERIFY, Intent.PERSPECTIVE):  # their words are what is judged
            asked = replace(asked, target=that, relation="", anchor=None if asked.relation else asked.anchor)
        return self._dress(asked, self._judge(asked, choice.candidates[0]), certainty * choice.chances[2])

    def _dress(
        self, query: Query, verdict: Verdict, certainty: float, pending: Query | None = None
    ) -> Answer:
        logit = self.parts.calibrate(
            torch.tensor([tuple(Intent).index(query.intent)]), torch.tensor([verdict.chances])
        )
        answer = Answer(
            verdict.status, task=query.task, perspective=verdict.perspective, gestures=self.scene.gestures()
        )
        if verdict.status is Status.NOT_FOUND:
            return replace(answer, sentence=sentences.not_found(query))
        answer = replace(answer, value=verdict.value, confidence=round(float(logit.sigmoid()) * certainty, 4))
        objects = verdict.objects
        if verdict.status is Status.AMBIGUOUS or self._too_close(query, verdict):
            roles = (
                (number, Role.CANDIDATE if at else Role.REFERENT)
                for at, number in enumerate(verdict.candidates)
            )
            objects = tuple((*pair, score) for pair, score in zip(roles, verdict.shares, strict=True))
            answer = replace(answer, status=Status.AMBIGUOUS)
        grounded = [
            self.scene.ground(n, role, self._label(query, n, role), score) for n, role, score in objects
        ]
        if grounded:
            grounded[0] = [self._as_answered(query, verdict.value, entry) for entry in grounded[0]]
        firsts = [entries[0] for entries in grounded]
        if answer.status is Status.AMBIGUOUS:
            sentence, meant = sentences.which(firsts), verdict.candidates
        else:
            sentence = sentences.answered(query, verdict.value, firsts, self._across(firsts))
            meant = tuple(item.id for item in firsts[:1] if item.role is Role.REFERENT or len(firsts) == 1)
        context = _Context(pending or query, tuple(map(self.scene.trace, meant)))
        entries = tuple(entry for entries in grounded for entry in entries)
        return replace(answer, sentence=sentence, objects=entries, _context=context)

    def _as_answered(self, query: Query, value: str, referent: GroundedObject) -> GroundedObject:
        """The referent, with what the second look made of it."""
        if query.intent is Intent.NAME or (
            query.intent in (Intent.LOCATE, Intent.REPLY) and not query.target.name
        ):
            return replace(referent, label=value)
        if query.intent is not Intent.COLOR:
            return referent
        if not query.target.name and self.scene.inventory.familiarity < FAMILIAR:  # or it is seldom wrong
            names, chances = name_chances(self.scene.inventory, self.lexicon, torch.tensor([referent.id]))
            referent = replace(
                referent, label=names[int(self.second_look.names(referent.id, names, chances[0]).argmax())]
            )
        return replace(referent, color=value if referent.color else "")

    def _too_close(self, query: Query, verdict: Verdict) -> bool:
        has_referent = (
            query.anchor is not None if query.intent is Intent.COUNT else query.intent is not Intent.EXISTS
        )
        return has_referent and verdict.chances[2] < self.min_confidence

    def _label(self, query: Query, number: int, role: Role) -> str:
        """The speaker's own word for an object that was found by that word; otherwise ours."""
        is_anchor = role is Role.ANCHOR or (query.intent is Intent.COUNT and role is not Role.COUNTED)
        said = (query.anchor or Mention()).name if is_anchor else query.target.name
        if said and (is_anchor or query.intent not in (Intent.VERIFY, Intent.NAME)):
            return said
        return self._own_label(number)

    def _own_label(self, number: int) -> str:
        names, chances = name_chances(self.scene.inventory, self.lexicon, torch.tensor([number]))
        return names[int(chances.argmax())]

    def _across(self, objects: list[GroundedObject]) -> float:
        if not objects:
            return 0.5
        return (objects[0].box[0] + objects[0].box[2]) / 2 / self.scene.frames[objects[0].view].size[0]

"""Read a request in the light of the conversation: "it", "the other one", "yes" and "the blue one"."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from eqamx_ros.core.answer import Answer
from eqamx_ros.core.query import RELATIONS, Deixis, Intent
from eqamx_ros.core.request import COUNTING, Link, Phrase, Request
from eqamx_ros.core.terms import Status
from eqamx_ros.engine import sentences
from eqamx_ros.engine.answering import Responder
from eqamx_ros.engine.context import Context, Topic
from eqamx_ros.model.objects import object_overlaps

_REPLIES = (Intent.REPLY, Intent.CONFIRM, Intent.DENY)
_FAINTEST_VOTE = 0.01  # the chance of being meant, below which a thing is not worth offering
# A box with this share inside another, or round it, and with this IoU, is a part or a double of it.
_NESTED, _LIKE_SIZED = 0.7, 0.15


@dataclass(frozen=True)
class Dialogue:
    """One turn of a conversation about one scene."""

    responder: Responder

    @property
    def _context(self) -> Context:
        return self.responder.context

    def answer(self, request: Request) -> Answer:
        """The answer, with the context for the next turn."""
        if refusal := self.responder.refusal(request):
            return refusal
        request = request.mapped(self._bound)
        answer = self._reply(request) if request.intent in _REPLIES else self._ask(request)
        return replace(answer, _context=(answer._context or self._context).traced(self.responder.scene))

    def _bound(self, phrase: Phrase) -> Phrase:
        return replace(phrase, among=self._context.meant) if phrase.deixis is Deixis.IT else phrase

    def _ask(self, request: Request) -> Answer:
        context, target = self._context, request.target
        if context.absent and any(phrase.deixis is Deixis.IT for phrase in request.phrases()):
            return Answer(Status.NOT_FOUND, sentence=sentences.NOT_SEEN, task=request.task)
        if request.intent is Intent.COUNT and target.bare and context.meant:  # "how many are black?"
            several, name = len(context.meant) > 1, context.labels.get(context.meant[0], "")
            request = replace(
                request, target=replace(target, among=context.meant * several, name=name * (not several))
            )
        if (
            target.other
            and target.blank
            and not target.plural
            and request.intent not in (*COUNTING, Intent.LIST)
        ):
            return self._about_another(request)
        if any(phrase.other for phrase in request.phrases()):
            return self._with_others(request)
        return self._with(rejected=()).responder.respond(request)

    def _about_another(self, request: Request) -> Answer:
        """Answer a request about another thing than the last, such as "bring me the other one"."""
        if self._context.topic is None or not self._context.meant:
            return Answer(Status.UNSUPPORTED, sentence=sentences.NO_TOPIC)
        earlier = self._context.topic.phrase
        topic = Topic(replace(request, target=earlier), earlier)
        return self._with(topic=topic)._reply(Request(Intent.REPLY, request.target))

    def _with_others(self, request: Request) -> Answer:
        """The other cup is not the one that was spoken of. If none was, another cup is a second one."""
        context, target = self._context, request.target
        spoken = (*context.meant[: 1 if context.asked_back else None], *context.rejected)
        alike = any(target.name in ("", context.labels.get(number)) for number in spoken)
        if target.other and not alike and request.intent is Intent.EXISTS and request.number is None:
            request = replace(request, number=2, bound="at_least")
        elif target.other and not alike and request.intent in COUNTING:
            return Answer(Status.UNSUPPORTED, sentence=sentences.NO_TOPIC, task=request.task)
        barred = self._with_doubles(spoken)
        request = request.mapped(lambda phrase: replace(phrase, ruled_out=barred) if phrase.other else phrase)
        return self._with(rejected=spoken).responder.respond(request)

    def _reply(self, reply: Request) -> Answer:
        context, said = self._context, reply.target
        if context.topic is None:
            if reply.intent is Intent.REPLY and not said.other and not (said.blank and reply.rejects):
                return self.responder.respond(replace(reply, intent=Intent.LOCATE))
            return Answer(Status.UNSUPPORTED, sentence=sentences.NO_TOPIC)
        if reply.intent is Intent.CONFIRM:
            return self._confirm(context.topic, said)
        if reply.intent is Intent.DENY or said.other or reply.rejects:
            # After "the red cup or the blue cup?", "no" is to both, and "the other one" is the second.
            several = context.asked_back and reply.intent is not Intent.DENY
            unwanted = context.meant[: said.other] if several else context.meant
            if not (unwanted or context.asked_back or not said.blank):
                return Answer(Status.UNSUPPORTED, sentence=sentences.NO_TOPIC)
            # Whoever says "no, this one" or "no, the mug" may well mean the same object.
            if reply.intent is Intent.DENY or said.other:
                return self._with(rejected=(*context.rejected, *unwanted))._settle(context.topic, said, True)
        return self._settle(context.topic, said, False)

    def _confirm(self, topic: Topic, said: Phrase) -> Answer:
        meant = self._context.meant
        if not meant:
            return Answer(Status.UNSUPPORTED, sentence=sentences.NO_TOPIC)
        if len(meant) == 1:
            return self._again(topic, meant[0], 1.0)
        if self._context.asked_back:  # only a gesture can say to which of them
            return self._choose(topic, [Phrase(deixis=said.deixis, among=meant)], "")
        return self.responder.respond(topic.request)

    def _settle(self, topic: Topic, said: Phrase, rejecting: bool) -> Answer:
        """Ask the earlier question again, about what the reply picks out."""
        context, request = self._context, topic.request
        if said.rank and not (said.size or said.location) and context.asked_back:  # "the second one"
            if said.rank > len(context.meant):
                return Answer(Status.UNSUPPORTED, sentence=sentences.NO_TOPIC)
            return self._again(topic, context.meant[said.rank - 1], 1.0)
        placed = request.second is not None and request.intent in (Intent.COMMAND, Intent.CHECK, Intent.ALL)
        if placed and said.bare and said.links and (topic.in_second or not context.asked_back):
            return self.responder.respond(replace(request, second=said))  # "no, on the tray"
        of_many = request.intent in (*COUNTING, Intent.LIST)
        if of_many and not rejecting and (topic.is_target or said.plural or (said.links and not said.name)):
            if request.intent is Intent.LIST and request.target.links and not (said.plural or said.links):
                anchor = request.target.links[0].anchor  # "what is on the table", "and the shelf?"
                return self.responder.respond(Topic(request, anchor).with_phrase(_merged(anchor, said)))
            return self.responder.respond(replace(request, target=_merged(request.target, said)))
        earlier, label = topic.phrase, context.labels.get(context.meant[0], "") if context.meant else ""
        name = said.name or earlier.name
        if said.deixis is Deixis.IT:
            return self._choose(topic, [said], name)
        barred = self._with_doubles(context.rejected)
        readings = [
            replace(each, ruled_out=barred) for each in self._readings(earlier, said, label, rejecting)
        ]
        return self._choose(topic, readings, name, rejecting)

    def _readings(self, earlier: Phrase, said: Phrase, label: str, rejecting: bool) -> Iterator[Phrase]:
        """What a reply may describe, the narrowest first."""
        context = self._context
        said = replace(said, other=False, links=_with_nearest(said.links))
        named = replace(said, name=said.name or earlier.name)
        corrects = said.name not in ("", earlier.name) or (said.color and earlier.color)
        beside = any(link.anchor.among for link in said.links)
        # After a bare "that", any object may be meant.
        on_offer = context.asked_back and not corrects and not beside and (rejecting or not earlier.blank)
        left = tuple(number for number in context.meant if number not in context.rejected)
        if on_offer and left:
            yield replace(said, name="", among=left)  # those on offer have the name already
            if not rejecting:
                return
        if (
            rejecting
            and said.blank
            and not earlier.blank
            and not (earlier.rank or earlier.location or earlier.size)
        ):
            yield replace(
                earlier, deixis=Deixis.NONE, among=(), name=earlier.name or label * bool(earlier.among)
            )
        if named.name or not (rejecting and said.blank):
            yield named
        elif label:
            yield replace(said, name=label)
        if beside and named != said:
            yield said
        if rejecting and said.blank and earlier.blank:  # the gesture was misread, so its next choice
            votes = self.responder.scene.objects.meant[:-1].cpu().clone()
            votes[list(self._with_doubles(context.rejected))] = 0
            if votes.max() > _FAINTEST_VOTE:
                yield Phrase(among=(int(votes.argmax()),))

    def _choose(self, topic: Topic, readings: list[Phrase], name: str, rejecting: bool = False) -> Answer:
        """Take the first of the readings that fits anything."""
        side, responder = topic.request.perspective, self.responder
        for phrase in readings:
            choosing = Request(Intent.REPLY, phrase, perspective=responder.perspective or side)
            if refusal := responder.refusal(choosing) or responder.unanswerable(choosing):
                return refusal
            choice = responder.solver.solve(choosing)
            if choice.status is Status.NOT_FOUND:
                continue
            if responder.in_doubt(choice):
                return responder.ask_back(topic, choice)
            if phrase.plural and topic.is_target:
                return responder.respond(topic.with_phrase(phrase))
            if corrected := phrase.name not in ("", topic.phrase.name) and not rejecting:
                topic = topic._replace(request=topic.with_phrase(phrase), phrase=phrase)
            best = choice.candidates[0]
            return self._again(
                topic, best.number, best.score * float(choice.outcome.tallied.found), best.said, corrected
            )
        sentence = (
            sentences.NO_OTHER if rejecting else sentences.not_found(readings[0], self._context.labels, name)
        )
        context = replace(self._context, topic=topic, meant=(), asked_back=False, absent=True)
        return Answer(Status.NOT_FOUND, sentence=sentence, task=topic.request.task, _context=context)

    def _again(
        self, topic: Topic, number: int, share: float, name: str = "", renamed: bool = False
    ) -> Answer:
        """The topic's question, about this object."""
        labels = dict(self._context.labels)
        if name and (renamed or number not in labels):
            labels[number] = name
        responder = self._with(labels=labels).responder
        responder = replace(responder, certainty=responder.certainty * share)
        if topic.request.intent in (Intent.VERIFY, Intent.PERSPECTIVE) and number >= 0:
            answer = responder.respond(topic.request, focus=number)  # their words are what is judged
        else:
            request = topic.with_phrase(Phrase(deixis=Deixis.IT, among=(number,)))
            if topic.is_target and request.intent in (*COUNTING, Intent.LIST):
                request = replace(request, intent=Intent.LOCATE, second=None, number=None)
            answer = responder.respond(request)
        if answer.status is not Status.ANSWERED or answer._context is None:
            return answer
        # A further "no" goes by the words that were first said.
        return replace(answer, _context=replace(answer._context, topic=topic, meant=(number,)))

    def _with_doubles(self, numbers: tuple[int, ...]) -> tuple[int, ...]:
        """The object `numbers`, and those of the other boxes on the same things."""
        seen = [number for number in numbers if number >= 0]
        iou, inside = object_overlaps(self.responder.scene.objects.sightings.boxes)
        nested = (inside.maximum(inside.T) > _NESTED) & (iou > _LIKE_SIZED)
        return tuple(sorted({*seen, *nested[seen].any(0).nonzero()[:, 0].tolist()}))

    def _with(self, **changes: object) -> "Dialogue":
        context = replace(self._context, **changes)  # type: ignore[arg-type]
        return Dialogue(replace(self.responder, context=context))


def _merged(earlier: Phrase, said: Phrase) -> Phrase:
    """A follow-up such as "and the blue ones?" or "and on the shelf?" keeps the rest of what was asked."""
    placed = said.links or said.location
    return replace(
        said,
        name=said.name or earlier.name * (not said.options),
        color=said.color or earlier.color * bool(placed and not said.name),
        links=said.links if placed else earlier.links,
        location=said.location if placed else earlier.location,
        plural=said.plural or earlier.plural,
    )


def _with_nearest(links: tuple[Link, ...]) -> tuple[Link, ...]:
    """The links narrowed to the nearest thing: "the one next to it" is the nearest of those next to it."""
    beside = (link for link in links if link.anchor.among and link.relation in RELATIONS)
    return (*links, *(Link("nearest", link.anchor) for link in beside))

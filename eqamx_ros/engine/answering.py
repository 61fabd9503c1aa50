"""Answer a request whose words need no earlier turn any more."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from math import prod

from eqamx_ros.core.answer import Answer
from eqamx_ros.core.errors import InputError
from eqamx_ros.core.query import Deixis, Intent
from eqamx_ros.core.request import COUNTING, Phrase, Request
from eqamx_ros.core.surfaces import is_floor
from eqamx_ros.core.terms import Perspective, Role, Status
from eqamx_ros.engine import sentences
from eqamx_ros.engine.context import Topic
from eqamx_ros.engine.denials import doubt_denied_place
from eqamx_ros.engine.grounding import Grounder, firsts
from eqamx_ros.engine.measuring import distance, extent
from eqamx_ros.engine.verdict import Verdict
from eqamx_ros.engine.vlm import Vlm

_ABOUT_COLOR = (Intent.COLOR, Intent.IS_COLOR, Intent.SAME_COLOR)


@dataclass(frozen=True)
class Responder(Grounder):
    """Answers each kind of request about one scene, by what its intent needs of the `Solver`."""

    perspective: Perspective | None = None  # if the sentence states one
    vlm: Vlm | None = None

    def refusal(self, request: Request) -> Answer | None:
        """The answer to a sentence that no scene and no conversation could give one to."""
        if request.unchecked:
            sentence = sentences.unchecked(request.unchecked)
        elif request.intent in sentences.REFUSALS:
            sentence = sentences.REFUSALS[request.intent]
        elif self.scene.colorless and _needs_color(request):
            sentence = sentences.COLORLESS
        else:
            return None
        return replace(self._declined(request, sentence), _context=self.context)

    def unanswerable(self, request: Request) -> Answer | None:
        """The answer to a request that no program expresses."""
        phrases = request.target.walk() if request.intent is Intent.COMMAND else request.phrases()
        pointed = [each for each in phrases if each.deixis is not Deixis.NONE and not each.among]
        if any(each.blank for each in pointed[1:]):
            return self._declined(request, sentences.TWO_GESTURES)
        if rank := next((each.rank for each in request.phrases() if not each.orderable), 0):
            return self._declined(request, sentences.unordered(rank))
        return self._declined(request, sentences.TOO_LONG) if self.solver.program(request).too_long else None

    def respond(self, request: Request, focus: int | None = None) -> Answer:
        """The answer to `request`. The object number `focus`, if given, stands in for the gesture."""
        if answer := self.unanswerable(request) or self._out_of_sight(request):
            return answer
        if request.room:
            return self._in_room(request, focus)
        special: dict[Intent, Callable[[Request], Answer]] = {
            Intent.COMMAND: self._command,
            Intent.DISTANCE: self._measure,
            Intent.SIZE: self._measure,
            Intent.OPEN: self._open,
            Intent.TEACH: self._teach,
            Intent.FORGET: self._forget,
        }
        if request.intent in special:
            return special[request.intent](request)
        if _alternatives(request):
            return self._which_of(request)
        if request.intent in COUNTING and _only_points(request.target):
            return self._of_its_kind(request)
        answer = self._worded(request, self.solver.solve(request, focus))
        return doubt_denied_place(request, answer, self.solver.settings.thresholds.denied_place)

    def _in_room(self, request: Request, focus: int | None) -> Answer:
        chance = self.solver.rooms()[request.room]
        if chance <= 0.5:
            return self._declined(request, sentences.elsewhere(request.room))
        return replace(self, certainty=self.certainty * chance).respond(replace(request, room=""), focus)

    def _out_of_sight(self, request: Request) -> Answer | None:
        """The answer, if "it" is a thing that has gone."""
        gone = next((each for each in request.phrases() if each.among and max(each.among) < 0), None)
        if gone is None:
            return None
        sentence = sentences.gone(gone, self.context.labels)
        if request.intent is Intent.EXISTS and gone == request.target:
            confidence = round(self.certainty * self.solver.settings.thresholds.lost_for_good, 4)
            return Answer(Status.ANSWERED, "no", f"No, {sentence}", request.task, confidence=confidence)
        return Answer(Status.NOT_FOUND, sentence=sentence, task=request.task)

    def _of_its_kind(self, request: Request) -> Answer:
        """In "how many of these are there", the things of the same name are meant."""
        target = request.target
        if request.intent is Intent.EXISTS and request.number is None:
            if target.among:
                return self._worded(request, self.solver.solve(request))
            if target.deixis is Deixis.IT:
                return self._declined(request, sentences.NO_TOPIC)
        naming = Request(Intent.NAME, Phrase(deixis=target.deixis, among=target.among[:1]))
        verdict = self.solver.solve(naming)
        if answer := self._unsettled(naming, verdict):
            return answer
        first = verdict.objects[0]
        name = self.context.labels.get(first.number)
        certainty = self.certainty * (1.0 if name else verdict.confidence)
        kind = Phrase(name or self._label(naming, verdict, first), plural=True)
        return replace(self, certainty=certainty).respond(replace(request, target=kind))

    def _which_of(self, request: Request) -> Answer:
        """Answer "is it left or right of the bowl" with the one that holds."""
        trials = {word: (each, self.solver.solve(each)) for word, each in _alternatives(request).items()}
        word, (best, verdict) = max(trials.items(), key=lambda trial: _chance_of_yes(trial[1][1]))
        answer = self._worded(best, verdict)
        if answer.status is not Status.ANSWERED:
            return answer
        others = prod(1 - _chance_of_yes(other) for _, other in trials.values() if other is not verdict)
        holds = verdict.value == "yes"
        return replace(
            answer,
            value=word if holds else "neither",
            sentence=sentences.without_yes(answer.sentence) if holds else sentences.NEITHER,
            confidence=round(answer.confidence * others, 4),
        )

    def _command(self, request: Request) -> Answer:
        target = replace(request.target, plural=True) if (request.number or 0) > 1 else request.target
        verdict = self.solver.solve(replace(request, target=target))
        if answer := self._unsettled(request, verdict):
            return answer
        objects = [item for item in verdict.objects if item.role is Role.REFERENT][: request.number]
        if len(objects) < (request.number or 1) or (target.both and verdict.missing):
            sentence = sentences.too_few((*verdict.missing, target)[0], len(objects) * (not verdict.missing))
            return Answer(Status.NOT_FOUND, sentence=sentence, task=request.task)
        referents = tuple(item.number for item in objects)
        settled = replace(request, target=Phrase(deixis=Deixis.IT, among=referents, plural=target.plural))
        responder = replace(self, context=self._grounded(request, verdict, objects)._context)
        for phrase in _destinations(request.second):
            topic = Topic(settled, phrase, in_second=True)
            # The one gesture cannot also say where to.
            spent = (
                phrase.blank and not phrase.among and target.deixis is not Deixis.NONE and not target.among
            )
            if spent:
                context = replace(
                    responder.context, topic=topic._replace(request=settled), asked_back=True, meant=()
                )
                answer = self._grounded(request, verdict, objects, Status.AMBIGUOUS)
                return replace(answer, sentence=sentences.WHERE_TO, _context=context)
            barred = (*phrase.ruled_out, *(item.number for item in objects))
            locating = Request(
                Intent.REPLY, replace(phrase, ruled_out=barred), perspective=request.perspective
            )
            place = self.solver.solve(locating)
            if answer := responder._unsettled(locating, place, topic):
                return answer
            goals = [item for item in place.objects if item.role is Role.REFERENT]
            objects += [item._replace(role=Role.DESTINATION) for item in goals]
            descriptions, confidence = (
                place.descriptions | verdict.descriptions,
                verdict.confidence * place.confidence,
            )
            verdict = replace(verdict, descriptions=descriptions, confidence=confidence)
        answer = self._grounded(request, verdict, objects)
        return replace(answer, sentence=sentences.command(request, firsts(answer)))

    def _measure(self, request: Request) -> Answer:
        one = replace(request, target=replace(request.target, plural=False))
        verdict = self.solver.solve(one)
        if answer := self._unsettled(request, verdict):
            return answer
        objects = [verdict.objects[0]]
        if request.second is not None:
            locating = Request(
                Intent.REPLY, replace(request.second, ruled_out=(objects[0].number,), plural=False)
            )
            other = self.solver.solve(locating)
            if answer := self._unsettled(locating, other, Topic(request, request.second, in_second=True)):
                return answer
            objects.append(other.objects[0]._replace(role=Role.ANCHOR))
            descriptions, confidence = (
                other.descriptions | verdict.descriptions,
                verdict.confidence * other.confidence,
            )
            verdict = replace(verdict, descriptions=descriptions, confidence=confidence)
        answer = self._grounded(request, verdict, objects)
        metres = (
            extent(answer.objects, request.verb)
            if request.intent is Intent.SIZE
            else distance(answer.objects)
        )
        if metres is None:
            has_depth = any(frame.depth is not None for frame in self.scene.frames.values())
            return _without_value(answer, sentences.TOO_LITTLE_DEPTH if has_depth else sentences.NO_DEPTH)
        value = f"{metres:.{1 if metres >= 1 else 2}f}"
        return replace(answer, value=value, sentence=sentences.measured(request, metres, firsts(answer)))

    def _open(self, request: Request) -> Answer:
        answer = Answer(Status.ANSWERED, task=request.task, confidence=self.certainty)
        if request.target != Phrase():  # "what room is this" is about the whole picture
            verdict = self.solver.solve(request)
            unsettled = self._unsettled(request, verdict)
            if unsettled and (self.vlm or unsettled.status is not Status.AMBIGUOUS):
                return unsettled
            referents = [item for item in verdict.objects if item.role is Role.REFERENT]
            answer = answer if unsettled else self._grounded(request, verdict, referents)
        if self.vlm is None:
            return _without_value(answer, sentences.NO_VLM)
        return replace(
            answer, value="", _finish=partial(self.vlm.complete, answer, self.scene.frames, self.question)
        )

    def _teach(self, request: Request) -> Answer:
        name, shown = request.target.name, request.second or Phrase(deixis=Deixis.THAT)
        showing = Request(Intent.REPLY, shown)
        verdict = self.solver.solve(showing)
        if answer := self._unsettled(showing, verdict, Topic(replace(request, second=shown), shown, True)):
            return answer
        referent = verdict.objects[0]._replace(said=name)
        try:
            self.memory.remember_object(name, self.scene, referent.number)
        except InputError as error:
            return self._declined(request, f"I cannot remember that: {error}.")
        answer = self._grounded(showing, verdict, [referent])
        return replace(answer, task=request.task, value="remember", sentence=f"I will remember the {name}.")

    def _forget(self, request: Request) -> Answer:
        name = request.target.name
        try:
            known = self.memory.forget(name)
        except InputError as error:
            return self._declined(request, f"I cannot forget that: {error}.")
        if not known:
            return Answer(Status.NOT_FOUND, sentence=f"I have not been taught the {name}.", task=request.task)
        labels = {number: label for number, label in self.context.labels.items() if label != name}
        answer = Answer(Status.ANSWERED, "forget", f"I have forgotten the {name}.", request.task)
        return replace(
            answer, confidence=round(self.certainty, 4), _context=replace(self.context, labels=labels)
        )


def _without_value(answer: Answer, sentence: str) -> Answer:
    return replace(answer, status=Status.UNSUPPORTED, value="", sentence=sentence, confidence=0.0)


def _needs_color(request: Request) -> bool:
    return request.intent in _ABOUT_COLOR or any(
        phrase.color or any(link.relation == "alike" for link in phrase.links) for phrase in request.phrases()
    )


def _only_points(phrase: Phrase) -> bool:
    return replace(phrase, among=()).blank and (phrase.deixis is not Deixis.NONE or bool(phrase.among))


def _destinations(second: Phrase | None) -> list[Phrase]:
    """The things that say where a command's referent is to go. The floor has no box."""
    if second is None:
        return []
    only_links = replace(second, links=()) == Phrase()
    places = [link.anchor for link in second.links] if only_links else [second]
    each = [option for place in places for option in (place.each() if place.both else [place])]
    return [place for place in each if not is_floor(place.name)]


def _alternatives(request: Request) -> dict[str, Request]:
    """The questions in "is that a cup or a bowl", by the word that tells each from the others."""
    part = {Intent.VERIFY: "target", Intent.CHECK: "second"}.get(request.intent)
    phrase: Phrase | None = getattr(request, part) if part else None
    if part is None or phrase is None or phrase.both:
        return {}
    options = phrase.each()
    if len(phrase.links) == 1 and not options and not (link := phrase.links[0]).anchor.both:
        options = [replace(phrase, links=(link._replace(anchor=anchor),)) for anchor in link.anchor.each()]
    words = [_key_words(option) for option in options]
    telling = next((row for row in zip(*words, strict=True) if all(row) and len(set(row)) == len(row)), ())
    asked = (
        replace(request, target=each) if part == "target" else replace(request, second=each)
        for each in options
    )
    return dict(zip(telling, asked, strict=False))


def _key_words(phrase: Phrase) -> tuple[str, ...]:
    relation, anchor = phrase.links[0] if phrase.links else ("", Phrase())
    return phrase.name, phrase.color, phrase.size, phrase.location, relation, anchor.name, anchor.color


def _chance_of_yes(verdict: Verdict) -> float:
    chance = float(verdict.outcome.chance)
    return 0.0 if verdict.status is Status.NOT_FOUND else chance if verdict.value == "yes" else 1 - chance

"""Build a `Request` from tagged words. A word that finds no place in it becomes its unchecked clause."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby, pairwise
from operator import attrgetter

from eqamx_ros.core.phrases import Namer, PhraseBuilder, UnplacedError
from eqamx_ros.core.places import ROOMS
from eqamx_ros.core.query import Deixis, Intent
from eqamx_ros.core.request import BOUNDS, LINKS, Phrase, Request
from eqamx_ros.core.tags import ANYBODY, FRAME, NOUN_ROLES, TWO_PARTS, UNTAGGED, Word
from eqamx_ros.core.terms import Perspective

_NUMBERS = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
_NUMBER = {word: at for at, word in enumerate(_NUMBERS)} | {
    "eleven": 11,
    "twelve": 12,
    "both": 2,
    "couple": 2,
    "single": 1,
}
_EXTENTS = {"tall": "tall", "high": "tall", "height": "tall", "wide": "wide", "width": "wide"}
_EXTENTS |= {"long": "long", "length": "long"}
_NEGATION = re.compile(r"not|never|stop|(do|must|should)n'?t")
# "Would you mind passing" and "stop touching".
_STEMS = {f"{verb}ing": verb for verb in ("bring", "pass", "hand", "fetch", "pick", "hold", "open", "touch")}
_STEMS |= {"getting": "get", "grabbing": "grab", "putting": "put", "moving": "move", "giving": "give"}
_STEMS |= {"taking": "take", "placing": "place", "closing": "close", "gimme": "give"}
# "I want it moved".
_STEMS |= {"moved": "move", "placed": "place"}
_IDIOMS = {"go": "put", "off": "touch", "let be": "leave alone"}  # "it should go on the tray", "hands off"
# These need a destination, so a place after their object is one.
_PLACING = ("put", "place", "set", "lay", "pop", "stick", "slide", "throw", "toss", "chuck", "insert", "stow")
_OTHER_TIMES = ("yesterday", "earlier", "ago", "previously", "originally", "tomorrow", "tonight")
_PRESENT = ("there", "here", "visible", "present", "left", "remaining", "around", "shown", "pictured", "seen")
_DENIALS = ("nothing", "nobody", "except", "excluding")
# A pen that is "lying on the floor" is merely there, but a person who is must not just stand on it.
_POSTURES = ("lying", "laying", "kneeling", "crouching")
_PEOPLE = (*ANYBODY, "person", "people", "man", "men", "woman", "women", "child", "children", "baby")
_IN_ROOM = re.compile(rf"\b(?P<word>in|from) (the|my|our) (?P<room>{'|'.join(ROOMS)})\b")
_SOURCES = ("off", "from", "out")
_CARRYING = ("held", "holding", "worn", "wearing")
_SENTENCE_ROLES = ("verb", "want", "number", *BOUNDS)


def assemble(intent: Intent, words: Sequence[Word], perspective: Perspective | None, namer: Namer) -> Request:
    """The request, in the one form that `_simplest` gives to all that mean the same."""
    if intent in UNTAGGED:
        return Request(intent)
    words, room = _without_room(words, intent)
    if room and intent is Intent.CHECK and not any(word.second and word.role != FRAME for word in words):
        intent = Intent.EXISTS  # "is the cat in the kitchen"
    if clause := next(
        (list(run) for role, run in groupby(words, attrgetter("role")) if role == "unchecked"), None
    ):
        return Request(intent, unchecked=" ".join(word.text for word in clause))
    words = [word._replace(second=word.second and intent in TWO_PARTS) for word in words]
    if intent is Intent.COMMAND:
        words = _with_source(words)
    said = _with_ones_named([word for word in words if word.role != FRAME])
    # A "not" with nothing under it belongs to the sentence: "don't touch", "a different colour".
    negates = [
        intent in (Intent.COMMAND, Intent.SAME_COLOR) and word.role == "not" and not _denies(said[at:])
        for at, word in enumerate(said)
    ]
    kept = [
        word for word, its in zip(said, negates, strict=True) if not its and word.role not in _SENTENCE_ROLES
    ]
    target, second = ([word for word in kept if word.second is part] for part in (False, True))
    if intent is Intent.COMMAND and not target:
        return Request(Intent.UNSUPPORTED)
    builder = PhraseBuilder(namer, any(word.text == "my" for word in words))
    try:
        _check_idle(words)
        request = _sentence(intent, words, perspective, any(negates))
        request = replace(
            request,
            target=builder.phrase(target),
            second=builder.phrase(second) if second else None,
            room=room,
        )
    except UnplacedError as error:
        return Request(intent, unchecked=str(error))
    return _simplest(request)


def _without_room(words: Sequence[Word], intent: Intent) -> tuple[Sequence[Word], str]:
    """The other words of a sentence that ends by naming the room to look in, and that room."""
    text = " ".join(word.text for word in words)
    found = _IN_ROOM.search(text)
    if found is None or (intent is Intent.COMMAND and found["word"] != "from"):  # "in" may say where to
        return words, ""
    before, after = text.count(" ", 0, found.start()), text.count(" ", 0, found.end()) + 1
    beyond = any(word.role != FRAME for word in words[after:])  # "in the kitchen sink"
    if beyond or any(word.role == "not" or word.denied or word.text == "not" for word in words):
        return words, ""
    return [*words[:before], *words[after:]], found["room"]


def _with_source(words: Sequence[Word]) -> list[Word]:
    """In "move it off the table", the table is where it is and never where it is to go."""
    changed, source = [], False
    for before, word in pairwise([Word(""), *words]):
        if word.role in LINKS and before.role != word.role:
            source = word.text in _SOURCES
        source = source and word.anchor
        changed.append(word._replace(second=word.second and not source))
    return changed


def _check_idle(words: Sequence[Word]) -> None:
    """A word cannot be mere framing if it speaks of another time, of a person's posture or of what the
    robot holds, denies, ends "how many chairs are ...", or stands between two names."""
    person = False
    for word in words:
        if word.role in NOUN_ROLES:
            person = word.role == "somebody" or word.text in _PEOPLE
        elif word.role == FRAME and (word.text == "sleeping" or (person and word.text in _POSTURES)):
            raise UnplacedError([word])
    for word, following in pairwise(words):
        if word.text == "you" and following.role in _CARRYING:  # the robot is no person in its own picture
            raise UnplacedError([word, following])
    if timed := [word for word in words if word.text in _OTHER_TIMES and word.role == FRAME]:
        raise UnplacedError(timed)
    if denials := [word for word in words if word.text in _DENIALS and word.role not in ("not", "name")]:
        raise UnplacedError(denials)
    if (
        len(words) > 3
        and words[0].text == "how"
        and words[-2].text == "are"
        and words[-1].role == FRAME
        and words[-1].text not in _PRESENT
    ):
        raise UnplacedError(words[-1:])
    placed = [(at, word) for at, word in enumerate(words) if word.role != FRAME]
    for (start, first), (end, second) in pairwise(placed):
        if end > start + 1 and first.role == "name" and first[1:] == second[1:]:
            raise UnplacedError(words[start : end + 1])


def _with_ones_named(said: Sequence[Word]) -> list[Word]:
    """The words with "one" given its noun: in "the left cube or the right one", that one is a cube."""
    words, name = list(said), ""
    for at, word in enumerate(said):
        apart = word.anchor or word.second
        if word.role == "name" and not apart:
            name = f"{name} {word.text}" if at and said[at - 1].role == "name" else word.text
        elif word.text == "one" and word.role == "thing" and apart and name and said[at - 1].role != "that":
            words[at] = word._replace(text=name, role="name")
    return words


def _denies(words: Sequence[Word]) -> bool:
    return next((word.denied for word in words if word.role != "not"), False)


def _sentence(
    intent: Intent, words: Sequence[Word], perspective: Perspective | None, negated: bool
) -> Request:
    """All that belongs to no phrase."""
    said = {role: [word for word in words if word.role == role] for role in _SENTENCE_ROLES}
    verb = " ".join(dict.fromkeys(_STEMS.get(word.text, word.text) for word in said["verb"]))
    verb = _IDIOMS.get(verb, verb) or "bring" * bool(said["want"])
    if intent is Intent.COMMAND and (missed := _missed_negation(words)):
        raise UnplacedError(missed)
    if intent is Intent.SIZE:
        verb = next((_EXTENTS[word.text] for word in words if word.text in _EXTENTS), "")
    elif verb and intent is not Intent.COMMAND:
        raise UnplacedError(said["verb"] or said["want"])
    numbers = [int(w.text) if w.text.isdecimal() else _NUMBER.get(w.text) for w in said["number"]]
    if None in numbers or len(numbers) > (intent in (Intent.EXISTS, Intent.COMMAND)):
        raise UnplacedError(said["number"])
    bounds = [bound for bound in BOUNDS if said[bound]]
    if bounds and not (intent is Intent.MORE or (intent is Intent.EXISTS and numbers)):
        raise UnplacedError(said[bounds[0]])
    return Request(
        intent,
        perspective=perspective,
        verb=f"do not {verb}" if verb and negated else verb,
        number=numbers[0] if numbers else None,
        bound=bounds[0] if bounds else "more" * (intent is Intent.MORE),
        negated=negated and intent is Intent.SAME_COLOR,
        rejects=intent is Intent.REPLY and words[0].text in ("no", "nope", "nah", "wrong"),
    )


def _missed_negation(words: Sequence[Word]) -> list[Word]:
    """To do what was forbidden is the worst misreading, so no "don't" before a verb may pass for courtesy."""
    verb = next((at for at, word in enumerate(words) if word.role in ("verb", "want")), 0)
    before = words[max(verb - 4, 0) : verb]
    suggests = any(word.text == "why" for word in before)
    return [word for word in before if word.role == FRAME and _NEGATION.fullmatch(word.text) and not suggests]


def _simplest(request: Request) -> Request:
    intent, target, second = request.intent, request.target, request.second
    verb = request.verb.removeprefix("do not ")
    if intent is Intent.COMMAND and verb in _PLACING and second is None and target.links:
        target, second = replace(target, links=target.links[:-1]), Phrase(links=target.links[-1:])
        return replace(request, target=target, second=second)
    if intent is Intent.CHECK and second is not None and target == Phrase() and target.bare:  # no subject
        return (
            Request(Intent.UNSUPPORTED)
            if second.name
            else Request(Intent.REPLY, second, None, request.perspective)
        )
    lacking = {
        Intent.COMMAND: not verb or (request.verb in _PLACING[:2] and second is None),
        Intent.REPLY: target == Phrase(),
        Intent.TEACH: not target.name,
        Intent.FORGET: not target.name,
        Intent.SAME_COLOR: second is None and not (target.plural or len(target.options) == 2),
        Intent.MORE: second is None or (target == Phrase() and target.bare),
        **dict.fromkeys(
            (Intent.CHECK, Intent.ALL), second is None or replace(second, plural=False) == Phrase()
        ),
    }
    if lacking.get(intent):
        return Request(Intent.UNSUPPORTED)
    if intent is Intent.CHECK and second is not None:
        if target.indefinite and second == Phrase(links=second.links):  # "is anyone holding a cup"
            return replace(
                request,
                intent=Intent.EXISTS,
                target=replace(target, links=target.links + second.links),
                second=None,
            )
        if second.color and second == Phrase(color=second.color) and not (target.options or target.plural):
            return replace(request, intent=Intent.IS_COLOR)
        if target == Phrase(deixis=Deixis.THAT) and not second.excluded and (second.name or second.options):
            return replace(request, intent=Intent.VERIFY, target=second, second=None)
    if intent is Intent.SAME_COLOR and second is None and target.options:
        return replace(request, target=target.options[0], second=target.options[1])
    if intent is Intent.LIST and not target.plural and target != Phrase():
        listed = any(link.relation in ("on", "in", "under", "held", "worn") for link in target.links)
        return request if listed else replace(request, intent=Intent.NAME)
    if intent in (Intent.NAME, Intent.COLOR, Intent.LOCATE, Intent.COUNT) and target == Phrase():
        # "What colour?" and "how many?" are about what was last spoken of.
        return request if intent is Intent.COUNT else replace(request, target=Phrase(deixis=Deixis.IT))
    return request

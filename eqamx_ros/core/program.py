"""A question as a short program over sets of objects, which the executor runs.

Each step makes a set from the sets of earlier steps. The program then asks one thing of two of them:

    "what colour is the mug left of that"
    0 THINGS   1 CHOOSE 0   2 FIND mug   3 RELATE 2 left 1      COLOR of 3, with anchor 1
"""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from enum import IntEnum

from eqamx_ros.core.query import LOCATIONS, RELATIONS, Deixis, Intent, Mention, Query
from eqamx_ros.core.terms import COLORS, Perspective

MAX_STEPS, MAX_NAMES = 15, 2
COMPARISONS = (*RELATIONS, "large")  # what the network estimates of each ordered pair of objects

# "The left mug" is the one that is left of the other mugs.
_EXTREMES = {"left": "left", "right": "right", "front": "front", "back": "behind"}
_EXTREMES |= {"top": "above", "bottom": "below"}
_SIDED = {"left", "right", "front", "back", "behind"}


class Op(IntEnum):
    """What a step computes from the sets `source` and `other`. The executor relies on the order."""

    THINGS = 0  # the things at hand; with `pointed`, also whatever the gesture means
    FIND = 1  # those that the name number `word` fits
    OFFERED = 2  # those that an earlier answer left to choose from
    AND = 3  # those of `source` that are also in `other`
    COLOR = 4  # those of `source` with the colour COLORS[word]
    PLACE = 5  # those of `source` in the place LOCATIONS[word]
    RELATE = 6  # those of `source` that stand in COMPARISONS[word] to any of `other`
    MOST = 7  # of several in `source`, the foremost by COMPARISONS[word]; of one, what `other` holds
    LEAST = 8  # the same for the hindmost
    CHOOSE = 9  # the one of `source` that the gesture means, or else all of them


class Ask(IntEnum):
    """What a program asks of its sets. The network relies on the order."""

    EXIST = 0
    COUNT = 1
    NAME = 2
    COLOR = 3
    LOCATE = 4
    IS_COLOR = 5
    SAME_COLOR = 6
    VERIFY = 7
    PERSPECTIVE = 8


@dataclass(frozen=True)
class Step:
    """One operation. `source` and `other` are the numbers of earlier steps."""

    op: Op
    source: int = 0
    other: int = 0
    word: int = 0
    pointed: bool = False  # the words are about "that", so the gestured object need not be the very foremost
    prior: str = ""  # the field of `Priors` that says how much speakers favour words that fit something


@dataclass(frozen=True)
class Program:
    """The steps, and what is asked of them. The numbers are those of steps."""

    ask: Ask
    steps: tuple[Step, ...]
    names: tuple[str, ...]
    fitting: int  # all that the target's words fit
    target: int  # the same, narrowed by the gesture
    anchor: int | None
    presumes_target: bool  # the question makes sense only if there is exactly one
    presumes_anchor: bool
    evidence: int | None  # whose fit shows from which side the words are meant
    sided: bool  # some word changes its meaning as one walks round the scene
    perspective: Perspective | None  # if the speaker stated one
    color: int = 0  # of COLORS, for IS_COLOR

    def padded(self, length: int) -> "Program":
        """The same program, with idle steps after its own up to that length."""
        return replace(self, steps=(*self.steps, *[Step(Op.OFFERED)] * (length - len(self.steps))))


_ASKS: Mapping[Intent, Ask] = {
    Intent.EXISTS: Ask.EXIST,
    Intent.COUNT: Ask.COUNT,
    Intent.NAME: Ask.NAME,
    Intent.COLOR: Ask.COLOR,
    Intent.LOCATE: Ask.LOCATE,
    Intent.REPLY: Ask.LOCATE,
    Intent.IS_COLOR: Ask.IS_COLOR,
    Intent.SAME_COLOR: Ask.SAME_COLOR,
    Intent.VERIFY: Ask.VERIFY,
    Intent.PERSPECTIVE: Ask.PERSPECTIVE,
}


def write_program(query: Query, offered: bool = False) -> Program:
    """The program of a supported query. With `offered`, its target is one of the objects on offer."""
    ask, writer = _ASKS[query.intent], _Writer()
    counting = ask in (Ask.EXIST, Ask.COUNT)
    mention = query.anchor if query.relation or ask is Ask.SAME_COLOR else None
    # There is one gesture. It picks out the anchor in "left of that", and otherwise the target.
    picks_anchor = mention is not None and (
        counting or (mention.deixis is not Deixis.NONE and query.target.deixis is Deixis.NONE)
    )
    fitting = writer.describe(query.target, definite=not counting, offered=offered)
    anchor = evidence = None
    if mention is not None:
        anchor = writer.describe(mention, definite=True, name_prior="anchor")
        if picks_anchor:
            evidence, anchor = anchor, writer.choose(anchor, mention)
        if query.relation:
            word = COMPARISONS.index(query.relation)
            fitting = writer.add(Step(Op.RELATE, fitting, anchor, word, prior="relation"))
    # What a count finds is no evidence for a side: every "is there" would come out as yes.
    chooses = not (counting or picks_anchor)
    words = f"{query.relation} {query.target.location} {mention.location if mention else ''}".split()
    return Program(
        Ask.NAME if ask is Ask.LOCATE and not query.target.name else ask,
        fitting=fitting,
        target=writer.choose(fitting, query.target) if chooses else fitting,
        steps=tuple(writer.steps),
        names=tuple(writer.names),
        anchor=anchor,
        presumes_target=not counting,
        presumes_anchor=ask is Ask.SAME_COLOR or (picks_anchor and ask is not Ask.EXIST),
        evidence=fitting if chooses else evidence,
        sided=bool(_SIDED.intersection(words)),
        perspective=query.perspective,
        color=COLORS.index(query.anchor.color) if ask is Ask.IS_COLOR and query.anchor else 0,
    )


@dataclass
class _Writer:
    """Collects steps. Each method returns the number of the step that holds its result."""

    steps: list[Step] = field(default_factory=list)
    names: list[str] = field(default_factory=list)

    def add(self, step: Step) -> int:
        self.steps.append(step)
        return len(self.steps) - 1

    def describe(
        self, mention: Mention, definite: bool, offered: bool = False, name_prior: str = "name"
    ) -> int:
        """All that a noun phrase fits. Only a `definite` one can be a superlative, or mean the gesture."""
        last = self._kind(mention.name, definite, offered, name_prior)
        # "Is there a red thing" is as likely as not; "is there a red mug" seldom gets the colour by chance.
        specific, pointed = definite or bool(mention.name), mention.deixis is not Deixis.NONE
        if mention.color:
            last = self.add(Step(Op.COLOR, last, word=COLORS.index(mention.color), prior="color" * specific))
        if mention.location:
            peers, word = last, LOCATIONS.index(mention.location)
            placed = Step(Op.PLACE, peers, word=word, prior="place" * specific)
            if definite and (mention.name or offered) and mention.location in _EXTREMES:
                alone = self.add(replace(placed, prior=""))
                word = COMPARISONS.index(_EXTREMES[mention.location])
                placed = Step(Op.MOST, peers, alone, word, pointed, "place")
            last = self.add(placed)
        if mention.size:
            op = Op.MOST if mention.size == "large" else Op.LEAST
            last = self.add(Step(op, last, last, COMPARISONS.index("large"), pointed))
        return last

    def choose(self, among: int, mention: Mention) -> int:
        # "It" may be about something long gone, so it is no reason to believe in a faint gesture.
        prior = {Deixis.NONE: "gesture", Deixis.THAT: "that", Deixis.IT: ""}[mention.deixis]
        return self.add(Step(Op.CHOOSE, among, prior=prior))

    def _kind(self, name: str, definite: bool, offered: bool, prior: str) -> int:
        if not name:
            return self.add(Step(Op.OFFERED) if offered else Step(Op.THINGS, pointed=definite))
        if name not in self.names:
            self.names.append(name)
        found = self.add(Step(Op.FIND, word=self.names.index(name), prior=prior))
        return self.add(Step(Op.AND, self.add(Step(Op.OFFERED)), found, prior="anchor")) if offered else found

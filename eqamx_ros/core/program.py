"""A request as a short program over sets of objects, which the executor runs.

Each step makes a set from the sets of earlier steps. The program then asks one thing of some of them:

    "what colour is the mug left of that"
    0 FIND mug   1 THINGS   2 CHOOSE 1   3 RELATE 0 left 2      COLOR of 3, with anchor 2
"""

from dataclasses import dataclass, field
from enum import IntEnum

from eqamx_ros.core.places import PLACEMENTS, STATES
from eqamx_ros.core.query import LOCATIONS, RELATIONS
from eqamx_ros.core.request import Phrase
from eqamx_ros.core.terms import Perspective

MAX_STEPS, MAX_NAMES, MAX_GIVEN = 24, 4, 4
MANY = 99  # more than can be counted
COMPARISONS = (*RELATIONS, "large", *PLACEMENTS)  # what the network estimates of each ordered pair of objects
# The executor derives the rest of each: see `model/facts.py`.
PAIR_WORDS = (*COMPARISONS, "on or in", "carried", "borne", "alike")
PLACE_WORDS = (*LOCATIONS, *STATES, "hanging", "on unseen table")


class Op(IntEnum):
    """What a step computes from the sets `source` and `other`."""

    THINGS = 0  # the things at hand; with `pointed`, also whatever the gesture means
    WHOLE = 1  # those, and the furniture and the people
    FIND = 2  # those that the name number `word` fits
    GIVEN = 3  # the set number `word` of `Program.given`
    AND = 4  # those of `source` that are also in `other`
    OR = 5  # those in either
    EXCEPT = 6  # those of `source` that are not in `other`
    IF = 7  # `source` if `other` has a member; or with `inverse`, if it has none
    COLOR = 8  # those of `source` with the colour COLORS[word]
    PLACE = 9  # those of `source` in the place PLACE_WORDS[word]
    RELATE = (
        10  # those of `source` that stand in PAIR_WORDS[word] to any of `other`, or with `inverse` it to them
    )
    BETWEEN = 11  # those of `source` that have members of `other` on opposite sides
    MOST = 12  # of several in `source`, the foremost by PAIR_WORDS[word]; of one, what `other` holds
    NEAREST = 13  # the one of `source` that is nearest to `other`, or with `inverse` farthest
    CHOOSE = 14  # the one of `source` that the gesture means, or else all of them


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
    CHECK = 9  # whether the target is in `fitting`
    COMPARE = 10  # whether the size of `fitting`, less that of `rival`, is from `least` to `most`
    GATHER = 11  # which objects are in `fitting`
    LIST = 12  # the same, and their names


class Presumes(IntEnum):
    """How many objects a set must hold for the question to make sense."""

    NOTHING = 0
    ONE = 1
    SOME = 2


@dataclass(frozen=True)
class Step:
    """One operation. `source` and `other` are the numbers of earlier steps."""

    op: Op
    source: int = 0
    other: int = 0
    word: int = 0
    inverse: bool = False
    pointed: bool = False  # the words are about "that", so the gestured object need not be the very foremost
    prior: str = ""  # the field of `Priors` that says how much speakers favour words that fit something


@dataclass(frozen=True)
class Program:
    """The steps, and what is asked of them. The numbers are those of steps."""

    ask: Ask
    steps: tuple[Step, ...]
    names: tuple[str, ...]
    given: tuple[tuple[int, ...] | str, ...]  # each is some rows of the scene's objects, or a taught name
    fitting: int  # all that the words fit
    target: int  # what the question is about, once the gesture has narrowed it
    anchor: int | None = None
    rival: int | None = None
    presumes_target: Presumes = Presumes.NOTHING
    presumes_anchor: Presumes = Presumes.NOTHING
    evidence: int | None = None  # whose fit shows from which side the words are meant
    sided: bool = False  # some word changes its meaning as one walks round the scene
    perspective: Perspective | None = None  # if the speaker stated one
    color: int = 0  # of COLORS, for IS_COLOR
    least: int = 0
    most: int = MANY
    # For the wording of the answer: the step of each named phrase, and what describes `anchor`.
    found: tuple[tuple[int, Phrase], ...] = field(default=(), compare=False)
    anchor_phrase: Phrase | None = field(default=None, compare=False)

    @property
    def too_long(self) -> bool:
        """Whether it is past one of the executor's limits."""
        return len(self.steps) > MAX_STEPS or len(self.names) > MAX_NAMES or len(self.given) > MAX_GIVEN

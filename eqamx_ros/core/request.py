"""What a sentence means, apart from its wording: an intent, and a tree of descriptions.

"is the cup that is not red on the table"
Request(CHECK, Phrase("cup", excluded=(Phrase(color="red"),)), Phrase(links=(Link("on", Phrase("table")),)))
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from eqamx_ros.core.places import PLACEMENTS
from eqamx_ros.core.query import RELATIONS, Deixis, Intent, Mention, Query, task_of
from eqamx_ros.core.terms import Perspective, Task

# "The plate that the cup is on" is bearing the cup. A thing is `with` what it bears, contains, holds or
# wears, and `of` the person who holds or wears it.
SUPPORTS = (*PLACEMENTS, "bearing", "containing", "holding", "wearing", "with", "of")
LINKS = (*RELATIONS, *SUPPORTS, "between", "nearest", "farthest", "larger", "smaller", "alike")
SOMEBODY = "somebody"  # the name for "I", "she", "anyone" and "my hand"
COUNTING = (Intent.COUNT, Intent.EXISTS, Intent.MORE)


class Link(NamedTuple):
    """One of LINKS to what `anchor` describes."""

    relation: str
    anchor: "Phrase"


@dataclass(frozen=True)
class Phrase:
    """A description, all of whose parts must fit. Empty fields say nothing: `Phrase()` is "the thing"."""

    name: str = ""
    color: str = ""
    size: str = ""
    location: str = ""
    deixis: Deixis = Deixis.NONE
    links: tuple[Link, ...] = ()
    excluded: tuple["Phrase", ...] = ()  # what must not fit
    options: tuple["Phrase", ...] = ()  # in place of a name: "a cup or a bowl"
    both: bool = False  # the options are joined by "and"
    rank: int = 0  # by `location` or `size`: 1 for "leftmost", 2 for "second largest"
    other: bool = False  # not the one that was last spoken of
    plural: bool = False
    indefinite: bool = False  # "bring me a cup": any will do
    # A conversation turns "it" and "the other" into rows of the scene's objects.
    among: tuple[int, ...] = ()
    ruled_out: tuple[int, ...] = ()
    bare: bool = field(default=False, compare=False)  # no noun: "on the tray", and not "the one on the tray"
    mine: bool = field(default=False, compare=False)  # said with "my", which prefers a taught thing

    @classmethod
    def of(cls, mention: Mention) -> "Phrase":
        """The phrase that describes what a `Mention` does."""
        return cls(mention.name, mention.color, mention.size, mention.location, mention.deixis)

    @property
    def blank(self) -> bool:
        """Whether it describes nothing, and at most points."""
        return replace(self, deixis=Deixis.NONE, plural=False, indefinite=False, other=False) == Phrase()

    @property
    def orderable(self) -> bool:
        """Whether it says what its rank is by. "The second cup" does not."""
        by_side = self.location not in ("", "center") and " " not in self.location
        return not self.rank or bool(self.size) or by_side or (self.rank == 1 and bool(self.location))

    def mapped(self, change: Callable[["Phrase"], "Phrase"]) -> "Phrase":
        """With `change` applied to this phrase and to all those inside it."""
        links = tuple(Link(relation, anchor.mapped(change)) for relation, anchor in self.links)
        options, excluded = (
            tuple(each.mapped(change) for each in part) for part in (self.options, self.excluded)
        )
        return change(replace(self, links=links, options=options, excluded=excluded))

    def each(self) -> list["Phrase"]:
        """The phrases that this one joins, each completed with the parts that they share."""
        return [
            replace(
                option,
                color=option.color or self.color,
                location=option.location or self.location,
                links=(*option.links, *self.links),
                excluded=(*option.excluded, *self.excluded),
            )
            for option in self.options
        ]

    def walk(self) -> Iterator["Phrase"]:
        """This phrase and all those inside it."""
        yield self
        for inner in (*self.options, *(link.anchor for link in self.links), *self.excluded):
            yield from inner.walk()


@dataclass(frozen=True)
class Request:
    """A question, a command or a reply. `Intent` says what `second` holds."""

    intent: Intent
    target: Phrase = Phrase()
    second: Phrase | None = None
    perspective: Perspective | None = None  # if the speaker stated one
    verb: str = ""  # a command's, or which extent is asked for: "tall", "wide", "long" or none
    number: int | None = None  # "are there three cups", "bring me two cups"
    bound: str = ""  # how a count must stand to `number` or to that of `second`: one of BOUNDS
    negated: bool = False  # "a different colour"
    rejects: bool = False  # a reply that begins with "no"
    room: str = ""  # one of ROOMS, which the cameras must be looking at: "is anybody in the kitchen"
    unchecked: str = ""  # the words of a clause that none of this can hold

    @classmethod
    def of(cls, query: Query) -> "Request":
        """The request that asks what a `Query` does."""
        target, anchor = Phrase.of(query.target), Phrase.of(query.anchor) if query.anchor else None
        if query.relation and anchor:
            target, anchor = replace(target, links=(Link(query.relation, anchor),)), None
        return cls(query.intent, target, anchor, query.perspective)

    def as_query(self) -> Query:
        """This request as a `Query`, which is unsupported if the request says more than a `Query` can."""
        plain = replace(self, target=self.target.mapped(lambda phrase: replace(phrase, plural=False, rank=0)))
        relation, anchor = self.target.links[0] if self.target.links else ("", self.second)
        query = Query(
            self.intent,
            _mention(self.target),
            relation,
            _mention(anchor) if anchor else None,
            self.perspective,
        )
        whole = Request.of(query) == plain and all(phrase.rank < 2 for phrase in self.phrases())
        return query if whole and relation in ("", *RELATIONS) else Query(Intent.UNSUPPORTED)

    @property
    def task(self) -> Task | None:
        """The task that the answer is reported under."""
        return task_of(self.intent, self.perspective)

    def mapped(self, change: Callable[[Phrase], Phrase]) -> "Request":
        """With `change` applied to every description in it."""
        return replace(
            self, target=self.target.mapped(change), second=self.second and self.second.mapped(change)
        )

    def phrases(self) -> list[Phrase]:
        """Every description in it, at any depth."""
        return [*self.target.walk(), *(self.second.walk() if self.second else ())]


BOUNDS = ("equal", "more", "fewer", "at_least", "at_most")


def _mention(phrase: Phrase) -> Mention:
    return Mention(phrase.name, phrase.color, phrase.size, phrase.location, phrase.deixis)

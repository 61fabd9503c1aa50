"""Questions about where a rendered home's things are, each with its truth."""

from collections import Counter
from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np

from eqamx_ros.core.boxes import area, intersection
from eqamx_ros.core.query import Intent, Mention, Query
from eqamx_ros.data.world import Sighting, World
from eqamx_ros.sim.questions.facts import PLAIN_PIXELS, PLAIN_VISIBILITY
from eqamx_ros.sim.world.kinds import CONTAINERS, FURNITURE, USUAL
from eqamx_ros.sim.world.placements import HELD, IN, ON, ON_FLOOR, UNDER, YES, true_placements

_PAIRS = 2  # of a yes and a no, for each relation
# The words, and the kinds that are asked about as hosts.
_RELATIONS = {
    ON: ("on", (*FURNITURE, "plate", "flat")),
    IN: ("in", CONTAINERS),
    UNDER: ("under", ("table", "seat")),
}


class HomeQuestion(NamedTuple):
    """A question about a place, with its answer. `referent` and `anchor` index `World.things`."""

    text: str
    query: Query
    answer: str
    referent: int | None = None
    anchor: int | None = None


def home_questions(
    world: World, sightings: Mapping[str, Sighting], rng: np.random.Generator
) -> Iterator[HomeQuestion]:
    """Questions about on, in, under and held, with as many answered no as yes.

    A no is about two things whose boxes overlap in some view, if any do.
    """
    pairs, states = true_placements(world)
    names, count = [thing.category for thing in world.things], len(world.things)
    kinds = [USUAL[name].kind for name in names]
    seen = np.any([view.visibility > 0 for view in sightings.values()], 0)
    plain = np.any([_plain(view) for view in sightings.values()], 0)
    # A desk may be called a table, and a mug a cup.
    words = [kind if kind in (*FURNITURE, "cup") else name for name, kind in zip(names, kinds, strict=True)]
    sharers = Counter(word for word, shows in zip(words, seen, strict=True) if shows)
    unique = plain & np.array([sharers[word] == 1 for word in words])
    loose = unique & ~np.isin(kinds, FURNITURE)
    inside = [
        intersection(view.boxes, view.boxes) / (area(view.boxes)[:, None] + 1) for view in sightings.values()
    ]
    temptation = np.max(inside, 0) + rng.uniform(0, 0.3, (count, count))

    def ask(
        text: str, thing: int, relation: str, host: str, yes: bool, anchor: int | None = None
    ) -> HomeQuestion:
        query = Query(Intent.EXISTS, Mention(names[thing]), relation, Mention(host))
        return HomeQuestion(text, query, "yes" if yes else "no", anchor=anchor)

    for relation, (word, hosts) in _RELATIONS.items():
        truth = pairs[:count, :count, relation]
        askable = loose[:, None] & unique & np.isin(kinds, hosts) & ~np.eye(count, dtype=bool)
        for (thing, host), yes in _balanced(truth, askable, temptation):
            yield ask(f"is the {names[thing]} {word} the {names[host]}", thing, word, names[host], yes, host)
        for host in np.flatnonzero(askable.any(0)).tolist():
            if (only := _only(truth[:, host] * seen, plain)) is not None:
                query = Query(Intent.NAME, Mention(), word, Mention(names[host]))
                yield HomeQuestion(f"what is {word} the {names[host]}", query, names[only], only, host)
    for (thing,), yes in _balanced(states[:count, ON_FLOOR], loose, rng.random(count)):
        yield ask(f"is the {names[thing]} on the floor", thing, "on", "floor", yes)
    for (thing,), yes in _balanced(pairs[:count, count, HELD], loose, rng.random(count)):
        yield ask(f"is the person holding the {names[thing]}", thing, "held", "person", yes)


def _plain(view: Sighting) -> np.ndarray:
    longer = (view.boxes[:, 2:] - view.boxes[:, :2]).max(1)
    return np.asarray((view.visibility >= PLAIN_VISIBILITY) & (longer >= 2 * PLAIN_PIXELS))


def _balanced(truth: np.ndarray, askable: np.ndarray, merit: np.ndarray) -> Iterator[tuple[list[int], bool]]:
    """The indices of a yes and of a no in turn, those of most merit first."""
    yeses, noes = (
        np.argwhere(chosen)[np.argsort(-merit[chosen])][:_PAIRS].tolist()
        for chosen in (askable & (truth == YES), askable & (truth == 0))
    )
    for yes, no in zip(yeses, noes, strict=False):
        yield from ((yes, True), (no, False))


def _only(truth: np.ndarray, plain: np.ndarray) -> int | None:
    """The one thing that fits, if it is plain to see and no other may fit."""
    fitting = np.flatnonzero(truth)
    return int(fitting[0]) if len(fitting) == 1 and (truth * plain)[fitting[0]] == YES else None

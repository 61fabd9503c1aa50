"""What is on, in and under what in a home, and who holds and wears it."""

from typing import NamedTuple

import numpy as np

from eqamx_ros.core.boxes import Floats
from eqamx_ros.core.places import PLACEMENTS, STATES
from eqamx_ros.data.world import BY_BYSTANDER, BY_SPEAKER, FLOOR, Place, World
from eqamx_ros.sim.world.furnishing import local
from eqamx_ros.sim.world.kinds import FURNITURE, SHAPES, USUAL

YES, UNCLEAR = 1.0, 0.5  # and no is 0; people would not agree on what is unclear
ON, IN, UNDER, HELD, WORN = map(PLACEMENTS.index, ("on", "in", "under", "held", "worn"))
ON_FLOOR = STATES.index("floor")

_WELL_INSIDE, _WELL_OUTSIDE = -0.04, 0.08  # metres from the rim of what a thing is under
_NEAR_ABOVE = 0.7  # metres: nobody says that a thing is under what hangs higher


class Placements(NamedTuple):
    """YES, UNCLEAR or 0 for a home's n things and people: its things, its speaker and its bystander."""

    pairs: Floats  # (n, n, PLACEMENTS) of the row's by the column's
    states: Floats  # (n, STATES)


def true_placements(world: World) -> Placements:
    """What is on, in and under what in a home, and who holds and wears it.

    A thing shares its host's place: an apple in a bowl on the table is on the table.
    """
    count = len(world.things)
    kinds = [USUAL[thing.category].kind for thing in world.things]
    truth = Placements(np.zeros((count + 2, count + 2, len(PLACEMENTS))), np.zeros((count + 2, len(STATES))))
    pairs, states = truth
    pairs[:count, :count, UNDER] = _below(world, kinds)
    for at, place in enumerate(world.places):  # hosts come first
        if place.host >= 0:
            _rest(truth, at, place, kinds[place.host])
        elif place.host == FLOOR:
            states[at, ON_FLOOR] = YES * (kinds[at] != "floor")
        elif place.host in (BY_SPEAKER, BY_BYSTANDER):
            bearer, worn = count + (place.host == BY_BYSTANDER), place.relation == "worn"
            carried = UNCLEAR * (kinds[at] == "bag")
            pairs[at, bearer, [ON, HELD, WORN]] = (YES, carried, YES) if worn else (0, YES, 0)
            states[at, 1:] = pairs[at, bearer, [HELD, WORN]]
    spots = [thing.center for thing in world.things]
    for at, person in enumerate((world.speaker, world.bystander), count):
        spots.append((*person.position, 0) if person else (np.inf, np.inf, 0))
        states[at, ON_FLOOR] = person is not None and not person.sitting
        for seat in (seat for seat, kind in enumerate(kinds) if kind in ("seat", "sofa")):
            if person and person.sitting and _overhang(world, seat, spots[at]) < 0:
                pairs[at, seat, [ON, IN]] = pairs[seat, at, UNDER] = YES
    for rug in (at for at, kind in enumerate(kinds) if kind == "floor"):
        for at in np.flatnonzero(states[:, ON_FLOOR]).tolist():
            covered = world.things[rug].category == "floor" or _overhang(world, rug, spots[at]) < 0
            pairs[at, rug, ON] = pairs[rug, at, UNDER] = states[at, ON_FLOOR] * covered
    return truth


def _rest(truth: Placements, at: int, place: Place, host_kind: str) -> None:
    pairs, states = truth
    host, inside = place.host, place.relation == "in"
    pairs[at, :, [ON, IN]] = pairs[host, :, [ON, IN]]
    pairs[at, :, UNDER] = np.maximum(
        pairs[at, :, UNDER], pairs[host, :, UNDER] * (host_kind not in FURNITURE)
    )
    pairs[at, :, HELD] = pairs[host, :, HELD] * UNCLEAR
    if inside:
        pairs[at, host, [ON, IN]] = (
            {"shelf": YES, "cupboard": UNCLEAR, "bowl": UNCLEAR}.get(host_kind, 0),
            YES,
        )
    else:
        pairs[at, host, [ON, IN]] = YES, UNCLEAR * (host_kind in ("plate", "seat", "sofa"))
    pairs[at, pairs[at, :, ON] + pairs[at, :, IN] > 0, UNDER] = 0
    pairs[:, at, UNDER] = np.where(pairs[at, :, ON] > 0, UNCLEAR, pairs[:, at, UNDER])
    pairs[host, at, UNDER] = 0 if inside else YES
    states[at] = (states[host] > 0) * UNCLEAR * (host_kind not in FURNITURE)


def _below(world: World, kinds: list[str]) -> Floats:
    """(things, things) YES, UNCLEAR or 0: whether the row's thing is in the free space under the column's."""
    heights = np.array([(thing.center[2], thing.size[2]) for thing in world.things])
    tops = heights[:, 0] + heights[:, 1] / 2
    verdicts = np.zeros((len(tops), len(tops)))
    for over, place in enumerate(world.places):
        if kinds[over] not in (*FURNITURE, "mounted"):
            continue
        underside = tops[over] - heights[over, 1] * (1 - SHAPES[place.shape].underside)
        for at in np.flatnonzero((heights[:, 0] < underside) & (tops > underside - _NEAR_ABOVE - 0.1)):
            overhang = _overhang(world, over, world.things[at].center)
            if at != over and kinds[at] != "floor" and overhang < _WELL_OUTSIDE + 0.4 * (place.host < FLOOR):
                plain = overhang < _WELL_INSIDE and tops[at] <= underside + 0.01
                verdicts[at, over] = YES if plain else UNCLEAR
    return verdicts


def _overhang(world: World, host: int, point: tuple[float, float, float]) -> float:
    """How far a point lies outside a thing's footprint, in metres; negative inside it."""
    thing = world.things[host]
    x, y = local(thing, point)
    return max(abs(x) - thing.size[0] / 2, abs(y) - thing.size[1] / 2)

"""The right answer to a question, from the 3D scene and what the given views show of it."""

from typing import NamedTuple

from eqamx_ros.core.query import LOCATIONS, Deixis, Intent, Mention, Query
from eqamx_ros.core.terms import Perspective, Status
from eqamx_ros.sim.questions.facts import Fit, TrueFacts, members

_SIDED = {"left", "right", "front", "back", "behind"}
_SIDED |= {name for name in LOCATIONS if _SIDED & set(name.split())}
# How well a scene bears out one reading of the words.
_NOTHING_FITS, _SOMETHING_FITS, _GESTURE_FITS = range(3)


class Truth(NamedTuple):
    """How a question should be answered. Things are indices into `World.things`."""

    status: Status
    value: str = ""  # empty unless answered
    perspective: Perspective = Perspective.NEUTRAL
    referent: int | None = None  # for VERIFY, the thing gestured at; None for a count
    anchor: int | None = None
    counted: tuple[int, ...] = ()  # what a COUNT or an EXISTS found
    candidates: tuple[int, ...] = ()  # all that fit, when ambiguous
    unclear: bool = False  # ambiguous only through a borderline relation, colour or visibility


_UNCLEAR = Truth(Status.AMBIGUOUS, unclear=True)


def deduce(facts: TrueFacts, query: Query) -> Truth:
    """Answer one question about a tabulated scene."""
    if query.intent is Intent.UNSUPPORTED:
        return Truth(Status.UNSUPPORTED)
    if not depends_on_perspective(query):
        viewpoints = [(Perspective.NEUTRAL, 0)]
    elif query.intent is Intent.PERSPECTIVE:
        viewpoints = list(facts.sides.items())
    elif query.perspective in facts.sides:
        viewpoints = [(query.perspective, facts.sides[query.perspective])]
    else:
        viewpoints = facts.viewpoints
    readings = [_Interpretation(facts, query, *viewpoint) for viewpoint in viewpoints]
    if query.intent is Intent.VERIFY:
        return _verify(readings)
    if query.intent is Intent.PERSPECTIVE:
        return _whose_perspective(readings)
    reading = _best_supported(readings)
    if reading is None:
        return _UNCLEAR
    return _count(reading) if query.intent in (Intent.COUNT, Intent.EXISTS) else _describe(reading)


def depends_on_perspective(query: Query) -> bool:
    """Whether any word changes its meaning as one walks round the surface."""
    anchor = query.anchor.location if query.anchor else ""
    return query.relation in _SIDED or query.target.location in _SIDED or anchor in _SIDED


class _Interpretation:
    """The things that a query's words fit from one perspective, whose `side` is a `Camera.side`."""

    def __init__(self, facts: TrueFacts, query: Query, perspective: Perspective, side: int) -> None:
        self.facts, self.query, self.perspective, self.side = facts, query, perspective, side
        counting = query.intent in (Intent.COUNT, Intent.EXISTS)
        anchor = query.anchor if query.relation or query.intent is Intent.SAME_COLOR else None
        # There is one gesture. It picks out the anchor in "left of that", and otherwise the target.
        self.picks_anchor = anchor is not None and (
            counting or (anchor.deixis is not Deixis.NONE and query.target.deixis is Deixis.NONE)
        )
        self.anchors = facts.fit(anchor, side) if anchor else (0, 0)
        self.targets = facts.fit(query.target, side, definite=not counting)
        self.evidence = self.anchors
        if self.picks_anchor:
            self.anchors = _narrow(self.anchors, facts.gestured)
        if query.relation:
            sure, maybe = facts.related(query.relation, self.anchors, side)
            self.targets = self.targets[0] & sure, self.targets[1] & maybe
        # What a count finds is no evidence for a perspective: every "is there" would come out as yes.
        if not self.picks_anchor:
            self.evidence = (0, 0) if counting else self.targets

    def support(self) -> tuple[int, int]:
        """The least and the most support from the scene: nothing fits, something, or the gestured thing."""
        least, most = (
            _GESTURE_FITS if fit & self.facts.gestured else _SOMETHING_FITS if fit else _NOTHING_FITS
            for fit in self.evidence
        )
        return least, most

    def doubt(self, fit: Fit) -> Truth | None:
        """The truth if `fit` is not exactly one thing: not found, ambiguous or unclear. Otherwise None."""
        sure, maybe = fit
        if not maybe:
            return Truth(Status.NOT_FOUND, "", self.perspective)
        if len(members(sure)) > 1:
            return Truth(Status.AMBIGUOUS, "", self.perspective, candidates=members(sure))
        return None if sure == maybe else _UNCLEAR

    def answered(self, value: str, referent: int | None) -> Truth:
        """The answer, with the anchor if only one can be meant."""
        anchors = members(self.anchors[0])
        if len(anchors) > 1 and referent is not None and self.query.relation:
            table = self.facts.geometry(self.side).relations[self.query.relation]
            anchors = tuple(anchor for anchor in anchors if table[anchor][0] >> referent & 1)
        return Truth(Status.ANSWERED, value, self.perspective, referent, _only(anchors))


def _narrow(fit: Fit, gestured: int) -> Fit:
    """`fit` cut down to the `gestured` thing, if that is among them."""
    if fit[0] & gestured:
        return gestured, gestured
    return (0, fit[1]) if fit[1] & gestured else fit


def _only(things: tuple[int, ...]) -> int | None:
    return things[0] if len(things) == 1 else None


def _yes_no(holds: object) -> str:
    return "yes" if holds else "no"


def _best_supported(readings: list[_Interpretation]) -> _Interpretation | None:
    """The default reading unless the other is better borne out; None when that is a close call."""
    default, other = readings[0], readings[-1]
    if default.side == other.side:
        return default
    (default_least, default_most), (other_least, other_most) = default.support(), other.support()
    if default_least >= other_most:
        return default
    return other if other_least > default_most else None


def _describe(reading: _Interpretation) -> Truth:
    """Find the one thing that the question is about, and say what is asked of it."""
    facts, query = reading.facts, reading.query
    if reading.picks_anchor and (doubt := reading.doubt(reading.anchors)):
        return doubt
    targets = reading.targets if reading.picks_anchor else _narrow(reading.targets, facts.gestured)
    if doubt := reading.doubt(targets):
        return doubt
    (referent,) = members(targets[0])
    thing = facts.world.things[referent]
    if query.intent in (Intent.NAME, Intent.LOCATE, Intent.REPLY):
        return reading.answered(thing.category, referent)
    if query.intent is Intent.SAME_COLOR:
        return _compare_colors(reading, referent)
    if not thing.color:
        return _UNCLEAR
    if query.intent is Intent.IS_COLOR:
        return reading.answered(_yes_no(thing.color == (query.anchor or Mention()).color), referent)
    return reading.answered(thing.color, referent)


def _compare_colors(reading: _Interpretation, referent: int) -> Truth:
    sure, maybe = reading.anchors
    others = ~(1 << referent)
    if maybe & others:  # "is that mug the same colour as the mug" means the other mug
        sure, maybe = sure & others, maybe & others
    if doubt := reading.doubt((sure, maybe)):
        return doubt
    (anchor,) = members(sure)
    first, second = (reading.facts.world.things[index].color for index in (referent, anchor))
    if not first or not second:
        return _UNCLEAR
    return Truth(Status.ANSWERED, _yes_no(first == second), reading.perspective, referent, anchor)


def _count(reading: _Interpretation) -> Truth:
    exists = reading.query.intent is Intent.EXISTS
    doubt = reading.doubt(reading.anchors) if reading.picks_anchor else None
    if doubt and not (exists and doubt.status is Status.NOT_FOUND):
        return doubt
    sure, maybe = reading.targets
    if sure != maybe and not (exists and sure):
        return _UNCLEAR
    found, anchor = members(sure), _only(members(reading.anchors[0]))
    if exists:
        referent = _only(found) if sure == maybe else None
        return Truth(Status.ANSWERED, _yes_no(found), reading.perspective, referent, anchor, found)
    return Truth(Status.ANSWERED, str(len(found)), reading.perspective, None, anchor, found)


def _verify(readings: list[_Interpretation]) -> Truth:
    default = readings[0]
    gestured = default.facts.gestured
    if not gestured:
        return Truth(Status.AMBIGUOUS, "", default.perspective, candidates=members(default.targets[0]))
    (referent,) = members(gestured)
    for reading in readings:
        if reading.targets[0] & gestured:
            return reading.answered("yes", referent)
    if not gestured & default.facts.plain or any(reading.targets[1] & gestured for reading in readings):
        return _UNCLEAR
    meant = next((reading for reading in readings if reading.targets[0]), default)
    return meant.answered("no", referent)


def _whose_perspective(readings: list[_Interpretation]) -> Truth:
    gestured = readings[0].facts.gestured
    if len(readings) == 1:
        sure, maybe = _narrow(readings[0].targets, gestured)
        return readings[0].answered(str(Perspective.NEUTRAL), _only(members(sure)) if sure == maybe else None)
    scope = gestured or readings[0].facts.seen
    fitting = [reading for reading in readings if reading.targets[0] & scope]
    possible = [reading for reading in readings if reading.targets[1] & scope]
    if len(fitting) > 1:
        both = fitting[0].targets[0] | fitting[1].targets[0]
        return Truth(Status.AMBIGUOUS, candidates=members(both & scope))
    if not possible:
        return Truth(Status.NOT_FOUND)
    if fitting != possible:
        return _UNCLEAR
    (reading,) = fitting
    return reading.answered(str(reading.perspective), _only(members(reading.targets[1] & scope)))

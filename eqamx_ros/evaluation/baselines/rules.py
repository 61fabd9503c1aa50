"""The parser-and-geometry baseline: the model's own perception, with rules for its reader and executor.

The rules are soft, so that a doubtful name or colour can be outvoted, and they never ask back.
"""

from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn.functional import normalize, one_hot

from eqamx_ros.core.answer import Answer
from eqamx_ros.core.query import Deixis, Intent, Mention, Query
from eqamx_ros.core.terms import COLORS, Perspective, Role, Status
from eqamx_ros.engine.engine import Engine
from eqamx_ros.engine.lexicon import Lexicon
from eqamx_ros.engine.scene import BlindScene, Scene
from eqamx_ros.evaluation.baselines.keywords import parse
from eqamx_ros.model.geometry import turn
from eqamx_ros.model.objects import SceneObjects

# A direction's axis and sign. A layout has the three axes as shares of the surface, and then in metres.
_DIRECTIONS = {"left": (0, -1), "right": (0, 1), "front": (1, -1), "back": (1, 1), "behind": (1, 1)}
_DIRECTIONS |= {"bottom": (2, -1), "below": (2, -1), "top": (2, 1), "above": (2, 1)}
_METRES, _LOG_SIZE = slice(3, 6), 6
_THIRD, _THIRD_BLUR = 1 / 3, 0.12  # of the way from the centre to the rim
_BLUR, _BOARD, _NEXT_GAP = 0.03, 0.12, 0.16  # metres: of a position; half a shelf's spacing; "next to"
_SIZE_BLUR = 0.15  # in log size
_UNMEANT = 0.03  # what is left of a fit that the gesture passes over
_DEFAULT_SIDE = 3.0  # how many times better the observer's reading must fit to displace the speaker's
_EXISTS, _VERIFIES = 0.15, 0.08  # the least fit for a yes


class _SideFit(NamedTuple):
    """How well a question's words fit each object from one point of view. Tensors are (objects,)."""

    fits: Tensor
    anchors: Tensor
    support: float


class RuleBaseline:
    """Answers by rules about the scenes that `engine` observes."""

    def __init__(self, engine: Engine) -> None:
        self._lexicon = engine.lexicon

    def ask(self, scene: Scene | BlindScene, question: str) -> Answer:
        """Answer one question."""
        if isinstance(scene, BlindScene):
            return Answer(Status.NO_IMAGES)
        query = parse(question, self._lexicon.vocabulary[0])
        if query.intent is Intent.UNSUPPORTED:
            return Answer(Status.UNSUPPORTED)
        value, referent = _ObjectTable(scene.objects, self._lexicon).solve(query)
        objects = tuple(scene.ground(referent, Role.REFERENT, "", "", 1.0))
        return Answer(Status.ANSWERED, value, task=query.task, objects=objects)


class _ObjectTable:
    """A scene's objects, each reduced to one name, colour and place."""

    def __init__(self, objects: SceneObjects, lexicon: Lexicon) -> None:
        sightings = objects.sightings
        self._lexicon, self._name_vectors = lexicon, (objects.name_vectors + objects.vectors / 2).cpu()
        self._name_logits = self._name_vectors @ lexicon.vocabulary[1].detector.cpu().T
        self._colors = objects.pixel_colors[:, :-1].softmax(1).cpu()
        self._sides = {Perspective.SPEAKER: 0, Perspective.OBSERVER: int(objects.observer_side)}
        trust = normalize((2 * sightings.precision).exp() * sightings.seen, p=1)
        self._layout = (sightings.layout * trust[..., None]).sum(1).cpu()
        self._meant = objects.meant[:-1].cpu()
        self._things = torch.maximum(objects.thing.sigmoid().cpu(), self._meant)

    def solve(self, query: Query) -> tuple[str, int]:
        """The answer's value, and the number of the object that it is about."""
        readings = {whose: self._read(query, side) for whose, side in self._sides.items()}
        speaker, observer = readings.values()
        if query.intent is Intent.VERIFY:
            allowed = [readings[query.perspective]] if query.perspective in readings else [speaker, observer]
            fit = max(float(reading.fits @ normalize(self._meant, p=1, dim=0)) for reading in allowed)
            return _yes_no(fit > _VERIFIES), int(self._meant.argmax())
        bias = 1.0 if query.intent is Intent.PERSPECTIVE else _DEFAULT_SIDE
        whose = Perspective.OBSERVER if observer.support > bias * speaker.support else Perspective.SPEAKER
        fits, anchors, _ = readings[query.perspective if query.perspective in readings else whose]
        if query.intent is Intent.EXISTS:
            return _yes_no(fits.max() > _EXISTS), int(fits.argmax())
        if query.intent is Intent.COUNT:
            return str(int((fits > 0.5).sum())), int((anchors if query.anchor else fits).argmax())
        referent = int((fits if _gesture_picks_anchor(query) else self._narrow(fits)).argmax())
        if query.intent is Intent.PERSPECTIVE:
            return str(whose if _is_sided(query) else Perspective.NEUTRAL), referent
        return self._describe(query, referent, anchors), referent

    def _describe(self, query: Query, referent: int, anchors: Tensor) -> str:
        color = COLORS[int(self._colors[referent].argmax())]
        if query.intent is Intent.SAME_COLOR:
            other = anchors.index_fill(0, torch.tensor(referent), -1).argmax()
            return _yes_no(COLORS[int(self._colors[other].argmax())] == color)
        if query.intent is Intent.IS_COLOR:
            return _yes_no(color == (query.anchor or Mention()).color)
        if query.intent is Intent.COLOR:
            return color
        if query.intent is Intent.LOCATE and query.target.name:
            return query.target.name
        return self._lexicon.vocabulary[0][int(self._name_logits[referent].argmax())]

    def _read(self, query: Query, side: int) -> _SideFit:
        layout = turn(self._layout, torch.tensor(side))
        fits, anchors = (self._fit(mention or Mention(), layout) for mention in (query.target, query.anchor))
        if picked := _gesture_picks_anchor(query):
            support = self._narrow(anchors).max()
            anchors = one_hot(self._narrow(anchors).argmax(), len(anchors)).float()
        if query.relation:
            fits = fits * (_related(query.relation, layout) * anchors / (anchors.max() + 1e-9)).amax(1)
        if not picked:  # what a count finds is no evidence for a side
            counting = query.intent in (Intent.COUNT, Intent.EXISTS)
            support = torch.ones(()) if counting else self._narrow(fits).max()
        return _SideFit(fits, anchors, float(support))

    def _narrow(self, fits: Tensor) -> Tensor:
        """`fits` (objects,), weighted by the probability that the gesture means each object."""
        return fits * (self._meant + _UNMEANT)

    def _fit(self, mention: Mention, layout: Tensor) -> Tensor:
        """(objects,) how well each object fits a noun phrase, 0 to 1. `layout` is (objects, 7)."""
        fit = self._things
        if mention.name:  # against the object's best name, since near synonyms share the probability
            lag = self._name_vectors @ self._lexicon.words([mention.name]).detector[0].cpu()
            lag -= self._name_logits.amax(1)
            fit = fit * (lag.clamp_max(0) / 2).exp()
        if mention.color:
            fit = fit * (self._colors[:, COLORS.index(mention.color)] / self._colors.amax(1)).sqrt()
        for word in mention.location.split():
            fit = fit * _located(word, layout, fit if mention.name else None)
        if mention.size:
            fit = fit * _foremost(
                layout[:, _LOG_SIZE] * (1 if mention.size == "large" else -1) / _SIZE_BLUR, fit
            )
        return fit


def _located(word: str, layout: Tensor, peers: Tensor | None) -> Tensor:
    """(objects,) how well each object fits a location such as "left", 0 to 1.

    It means that third of the surface or, if several `peers` (objects,) share the name, the furthest that
    way.
    """
    if word == "center":
        return ((_THIRD - layout[:, :3].abs().amax(1)) / _THIRD_BLUR).sigmoid()
    axis, sign = _DIRECTIONS[word]
    if peers is not None and (peers > 0.5).sum() > 1:
        return _foremost(sign * layout[:, _METRES][:, axis] / _BLUR, peers)
    return ((sign * layout[:, axis] - _THIRD) / _THIRD_BLUR).sigmoid()


def _foremost(values: Tensor, peers: Tensor) -> Tensor:
    """(objects,) the probability that no other of the `peers` (objects,) has a higher value."""
    beaten = (values[None] - values[:, None]).sigmoid().fill_diagonal_(0)
    return (1 - beaten * peers.square()).prod(1)


def _related(relation: str, layout: Tensor) -> Tensor:
    """(objects, objects) how well the row's object stands in `relation` to the column's, 0 to 1."""
    offset = layout[:, None, _METRES] - layout[None, :, _METRES]
    if relation == "next":
        radius = layout[:, _LOG_SIZE].exp() / 2
        gap = offset[..., :2].norm(dim=-1) - radius[:, None] - radius
        margin = torch.minimum(_NEXT_GAP - gap, _BOARD - offset[..., 2].abs())
    else:
        axis, sign = _DIRECTIONS[relation]
        margin = sign * offset[..., axis] - _BOARD * (axis == 2)
    return (margin / _BLUR).sigmoid().fill_diagonal_(0)


def _gesture_picks_anchor(query: Query) -> bool:
    if query.anchor is None or query.intent is Intent.IS_COLOR:
        return False
    only_anchor = query.anchor.deixis is not Deixis.NONE and query.target.deixis is Deixis.NONE
    return only_anchor or query.intent in (Intent.COUNT, Intent.EXISTS)


def _is_sided(query: Query) -> bool:
    """Whether any word of the query depends on the point of view, as "left" does."""
    words = f"{query.relation} {query.target.location} {(query.anchor or Mention()).location}".split()
    return any(word in _DIRECTIONS and _DIRECTIONS[word][0] < 2 for word in words)


def _yes_no(holds: object) -> str:
    return "yes" if holds else "no"

"""Fit what `Places` reads off the frozen encoders, and table the photographs as it sees them."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from eqamx_ros.core.boxes import iou
from eqamx_ros.core.places import KINDS
from eqamx_ros.data.coco import KEYPOINTS, Photo
from eqamx_ros.model.detector import strips_under
from eqamx_ros.model.places import NAMES, Places, Traits
from eqamx_ros.model.surroundings import FOOTINGS, TOUCHES, probe
from eqamx_ros.sim.world.kinds import USUAL
from eqamx_ros.sim.world.placements import Placements
from eqamx_ros.training.box_labels import UNKNOWN
from eqamx_ros.training.examples import NOTHING, Example, LabelledView
from eqamx_ros.training.imagined_homes import OBJECTS
from eqamx_ros.training.place_labels import Boxes, photo_footings, photo_placements, photo_touches
from eqamx_ros.training.stage import Table, stack

# An unlabelled box is taken for a kind that is so likely, if the detector ranks it so high.
_SURE_KIND, _SURE_RANK = 0.6, 40
_FAIR_IOU = 0.6  # of a box whose rules may take it for a labelled thing
_SAMPLES_A_CLASS = 5  # of one picture, for a probe
_LEAKING, _MOST_LEAK = ("cup", "bowl", "plate", "food", "small", "flat", "appliance"), 0.5
_PROBE_DECAY = 3e-5
_SHARPNESS = (0.75, 1.0, 1.25, 1.5, 2.0, 2.5, 3.0)


def fill_traits(traits: Traits, texts: Tensor) -> None:
    """Fill in the `traits` of the names in `USUAL`, whose detector vectors are `texts`."""
    kinds = functional.one_hot(
        torch.tensor([KINDS.index(usual.kind) for usual in USUAL.values()]), len(KINDS)
    )
    width, depth, height = torch.tensor([usual.size for usual in USUAL.values()]).T
    length = (width + depth) / 2
    # A camera looks down a little, so a flat thing's box is higher than the thing.
    sizes = torch.stack([length, height + 0.35 * length], 1).log()
    unused = NAMES - len(USUAL)
    traits.texts.copy_(functional.pad(texts, (0, 0, 0, unused)))
    traits.table.copy_(functional.pad(torch.cat([kinds, sizes], 1), (0, 0, 0, unused)))
    traits.log_priors[len(USUAL) :] = -1e4


class Photographs:
    """The views of examples, each with the traits of its labelled things. `classes` has their vectors."""

    def __init__(
        self,
        places: Places,
        examples: Sequence[Example],
        photos: Sequence[Photo],
        classes: Mapping[str, Tensor],
    ) -> None:
        self._places = places
        self._photos: dict[Path, Photo] = {photo.path: photo for photo in photos}
        self._views = [(example, view) for example in examples for view in example.views.values()]
        nothing, sure = torch.zeros(1, places.traits.table.shape[1]), torch.full((1, 1), 30.0)
        # A class that resembles no carried name keeps traits of zero, and so has no kind.
        named = {name: places.traits.as_named(nothing, text[None], sure)[0] for name, text in classes.items()}
        self._traits = {name: row / row[: len(KINDS)].sum().clamp_min(0.5) for name, row in named.items()}

    def fit_sharpness(self) -> None:
        """Set the traits' sharpness to that under which the labelled kinds are likeliest."""
        traits = self._places.traits
        vectors = torch.cat([view.stored.vectors[view.best].float() for _, view in self._views])
        truth = torch.cat([self._named(example)[view.shows[view.best]] for example, view in self._views])
        surprises = []
        for sharpness in _SHARPNESS:
            traits.sharpness.fill_(sharpness)
            surprises.append(-((traits(vectors) + 1e-3).log() * truth)[:, : len(KINDS)].sum())
        traits.sharpness.fill_(_SHARPNESS[int(torch.stack(surprises).argmin())])

    def samples(self, rng: np.random.Generator) -> tuple[Table, Table]:
        """Features and labels for the probes of FOOTINGS and of TOUCHES."""
        footings, touches, things = [], [], []
        for example, view in self._views:
            found = view.stored
            boxes, labelled = self._boxes(example, view)
            half_size = found.half_size.repeat(2)
            strips = (strips_under((found.boxes / half_size + 1) / 2).clamp(0, 1) * 2 - 1) * half_size
            footing, touch = photo_footings(boxes, strips.numpy(), labelled), photo_touches(boxes, labelled)
            footings.append(_some(found.beneath, footing, rng))
            touches.append(_some(found.patches, touch, rng))
            things.append(found.patches[boxes.are(*_LEAKING)])
        first, second = (
            {key: torch.cat([row[key] for row in rows]) for key in rows[0]} for rows in (footings, touches)
        )
        return _with_leaks(first, torch.cat(things), rng), second

    def table(self) -> Table:
        """A row for each view: the OBJECTS boxes that matter most, with their cues and their labels."""
        rows = []
        for example, view in self._views:
            found = view.detections
            chosen = (view.best * 60 - torch.arange(len(view.best))).topk(OBJECTS).indices.numpy()
            pairs, states = self._placements(example, view, chosen)
            around = self._places.contacts(torch.zeros(1), found.half_size, found.beneath, found.patches)
            traits = self._places.traits(found.vectors[chosen])
            named = self._named(example)[view.shows[chosen]]
            row = {"boxes": found.boxes[chosen], "shares": found.boxes[chosen] / found.half_size.repeat(2)}
            row |= {
                "traits": traits,
                "named": torch.where(named[:, : len(KINDS)].sum(1, True) > 0.9, named, traits),
            }
            row |= {"contacts": around.contacts[chosen], "seen": torch.ones(OBJECTS)}
            rows.append(row | {"pairs": pairs.astype(np.float16), "states": states.astype(np.float16)})
        return stack(rows)

    def _named(self, example: Example) -> Tensor:
        """The traits of each labelled thing, and then zeros for NOTHING."""
        nothing = torch.zeros(self._places.traits.table.shape[1])
        return torch.stack([*(self._traits[name] for name in example.names), nothing])

    def _boxes(self, example: Example, view: LabelledView) -> tuple[Boxes, Boxes]:
        """The detector's boxes of a view, and the labelled ones."""
        found, photo = view.detections, self._photos[view.path]
        # An example may be of several photographs, whose things follow one another.
        own = np.flatnonzero((view.truth[:, 2:] > -found.half_size.numpy()).any(1))
        keypoints = np.full((len(example.names) + 1, KEYPOINTS, 2), np.nan)
        if len(own) == len(photo.names):
            keypoints[own] = (photo.keypoints * 2 - 1) * found.half_size.numpy()
        kinds, guessed = _kinds(self._named(example)), _kinds(self._places.traits(found.vectors))
        guessed[_SURE_RANK:] = ""
        fair = view.best.numpy() | (iou(found.boxes, view.truth).max(1, initial=0) > _FAIR_IOU)
        shows = np.where(fair, view.shows, NOTHING)
        detected = Boxes(
            found.boxes.numpy(), np.where(shows == NOTHING, guessed, kinds[shows]), keypoints[shows]
        )
        return detected, Boxes(view.truth[own], kinds[own], keypoints[own])

    def _placements(self, example: Example, view: LabelledView, chosen: np.ndarray) -> Placements:
        found, labelled = self._boxes(example, view)
        return photo_placements(
            Boxes(found.corners[chosen], found.kinds[chosen], found.keypoints[chosen]), labelled
        )


def fit_probes(places: Places, samples: tuple[Table, Table]) -> None:
    """Logistic regressions, in which every class weighs the same."""
    for weights, table in zip((places.contacts.footing, places.contacts.touch), samples, strict=True):
        if len(table["labels"]):
            weights.copy_(_regression(table["features"].float(), table["labels"], weights.shape[1]))


def probe_readings(places: Places, samples: tuple[Table, Table], count: int = 256) -> Table:
    """What the probes say of each true class, errors and all: (classes, count, classes) for each."""
    readings = {}
    for name, classes, table in zip(("footing", "touch"), (FOOTINGS, TOUCHES), samples, strict=True):
        said = probe(table["features"].float(), places.contacts.get_buffer(name))
        vague = torch.full((1, len(classes)), 1 / len(classes))
        pools = [torch.cat([said[table["labels"] == at], vague]) for at in range(len(classes))]
        readings[name] = torch.stack([pool[torch.randint(len(pool), (count,))] for pool in pools])
    return readings


def _regression(features: Tensor, labels: Tensor, classes: int) -> Tensor:
    weights = torch.zeros(features.shape[1] + 1, classes, requires_grad=True)
    balance = 1 / torch.bincount(labels, minlength=classes).clamp_min(1)
    optimizer = torch.optim.LBFGS([weights], max_iter=60, line_search_fn="strong_wolfe")

    def loss() -> Tensor:
        optimizer.zero_grad()
        error = functional.nll_loss((probe(features, weights) + 1e-9).log(), labels, balance)
        total = error + _PROBE_DECAY * weights.square().sum()
        total.backward()
        return total

    optimizer.step(loss)
    return weights.detach()


def _with_leaks(strips: Table, things: Tensor, rng: np.random.Generator) -> Table:
    """The samples, and each again with some of the patch features of one of `things` mixed in.

    A strip shares patches with the thing above it. Photographs show bowls on tables, and so without this
    the probe would take the floor under a bowl for a table.
    """
    if not len(things):
        return strips
    features = strips["features"].float()
    leaks = things[rng.integers(len(things), size=len(features))].float()
    shares = torch.tensor(rng.uniform(0, _MOST_LEAK, (len(features), 1)), dtype=torch.float32)
    return {
        "features": torch.cat([features, features.lerp(leaks, shares)]),
        "labels": strips["labels"].repeat(2),
    }


def _kinds(traits: Tensor) -> np.ndarray:
    likelihood, kind = traits[:, : len(KINDS)].max(1)
    return np.where(likelihood > _SURE_KIND, np.array(KINDS)[kind.numpy()], "")


def _some(features: Tensor, labels: np.ndarray, rng: np.random.Generator) -> Table:
    classes = np.unique(labels[labels != UNKNOWN])
    rows = [
        at for kind in classes for at in rng.permutation(np.flatnonzero(labels == kind))[:_SAMPLES_A_CLASS]
    ]
    return {"features": features[rows], "labels": torch.from_numpy(labels[rows]).long()}

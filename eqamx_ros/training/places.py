"""Train `Places` on unrendered homes and on photographs, and calibrate it on those held out."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from eqamx_ros.core.places import PLACEMENTS
from eqamx_ros.data.coco import Photo
from eqamx_ros.model.places import PlaceCues, Places, both_seen
from eqamx_ros.model.surroundings import DEPTH_CUES, DEPTH_PAIR_CUES, FOOTINGS, TOUCHES
from eqamx_ros.sim.world.kinds import USUAL
from eqamx_ros.training.examples import Example
from eqamx_ros.training.place_scores import place_scores
from eqamx_ros.training.place_tables import Photographs, fill_traits, fit_probes, probe_readings
from eqamx_ros.training.recipe import Schedule
from eqamx_ros.training.stage import StageTraining, Table, batches, fields_of, joined

_ALIKE = 12  # names that the detector may take a thing for
# How a box's odds are shared, as a Dirichlet's parameters: its own name, two alike, the name of a box that
# it overlaps, any name, and all names.
_CONFUSION = (0.9, 0.22, 0.22, 0.16, 0.12, 0.3)
_NAMED_SHARE = 0.25  # of boxes are named by the question
_MISREAD_SHARE = 0.2  # of probes' readings are of any class: the labelled strips are the plain ones
# Of each placement in the loss. Held things are rare, and most of "under" only mirrors "on".
_WEIGHTS = {"on": 1.0, "in": 1.5, "under": 0.8, "held": 3.0, "worn": 1.0}
_DEPTH_SHARE = 0.35  # of views
_HELD_OUT_HOMES, _HELD_OUT_EVERY = 0.1, 5  # a share of the homes, and one in so many photographs
_JITTER, _DROPPED = 0.03, 0.15  # of a photographed box's size, and of those boxes
_PLAIN = ("seen", "boxes", "shares", "pairs", "states")  # the columns that are used as they are


def prepare_places(
    places: Places,
    schedule: Schedule,
    homes: Table,
    examples: Sequence[Example],
    photos: Sequence[Photo],
    texts: Callable[[Sequence[str]], Tensor],
) -> tuple["PlaceTraining", Iterator[list[Table]]]:
    """The `places` stage's training and batches.

    `homes` has rows of `imagine_home`, and `examples` are of the `photos`, if there are any.

    `texts` gives the detector's vectors of names.
    """
    names = sorted({name for example in examples for name in example.names})
    fill_traits(places.traits, texts(list(USUAL)))
    spared = torch.arange(len(homes["seen"])) <= _HELD_OUT_HOMES * len(homes["seen"])
    learnt, held_out = ([{key: column[rows] for key, column in homes.items()}] for rows in (~spared, spared))
    readings = {
        name: torch.full((n, 1, n), 1 / n)
        for name, n in (("footing", len(FOOTINGS)), ("touch", len(TOUCHES)))
    }
    if names:
        rng, classes = np.random.default_rng(0), dict(zip(names, texts(names), strict=True))
        most, rest = (
            Photographs(places, part or examples, photos, classes)
            for part in (
                [each for at, each in enumerate(examples) if at % _HELD_OUT_EVERY],
                examples[::_HELD_OUT_EVERY],
            )
        )
        most.fit_sharpness()
        fit_probes(places, most.samples(rng))
        readings = probe_readings(places, rest.samples(rng))
        learnt.append(most.table())
        held_out.append(rest.table())
    few = schedule.batch // 8 + 1
    sizes = (schedule.batch, 2 * few), (few, few)
    sources = [
        each
        for part, size in zip((learnt, held_out), sizes, strict=True)
        for each in zip(part, size, strict=False)
    ]
    return PlaceTraining(places, schedule, readings, held_out), batches(*sources)


class PlaceTraining(StageTraining):
    """Trains `Places`.

    A batch has tables of homes and of any photographs to learn from, then the same to calibrate on.
    """

    footing: Tensor
    touch: Tensor
    alike: Tensor

    def __init__(self, places: Places, schedule: Schedule, readings: Table, held_out: list[Table]) -> None:
        super().__init__(places, schedule.lr, schedule.steps)
        self._held_out = held_out
        texts = places.traits.texts[: len(USUAL)].float()
        self.register_buffer("alike", (texts @ texts.T).topk(_ALIKE + 1).indices[:, 1:])
        self.register_buffer("footing", readings["footing"])
        self.register_buffer("touch", readings["touch"])

    def losses(self, batch: list[Table]) -> dict[str, Tensor]:
        half = len(batch) // 2
        learnt, held_out = (
            joined([self._imagined(homes), *(_photographed(_varied(table)) for table in photos)])
            for homes, *photos in (batch[:half], batch[half:])
        )
        pairs, states = _errors(self.network.judge(fields_of(PlaceCues, learnt)), learnt)
        with torch.no_grad():
            logits = self.network.judge(fields_of(PlaceCues, held_out))
        return {
            "pairs": pairs,
            "states": states,
            "calibration": torch.add(*_errors(self.network.calibrated(*logits), held_out)),
        }

    def on_train_end(self) -> None:
        """Log the scores on all that was held out, as the last row of the stage's metrics."""
        homes, *photos = (
            {
                key: (column.float() if column.is_floating_point() else column).to(self.device)
                for key, column in table.items()
            }
            for table in self._held_out
        )
        tables = {"homes": self._imagined(homes, 0), "homes_with_depth": self._imagined(homes, 1)}
        if photos:
            tables["photographs"] = _photographed(photos[0])
        scores = {
            f"{name}/{key}": value
            for name, table in tables.items()
            for key, value in place_scores(self.network, table).items()
        }
        for logger in self.loggers:
            logger.log_metrics(scores, self.global_step)

    def _imagined(self, homes: Table, depth_share: float = _DEPTH_SHARE) -> Table:
        """Rows of `imagine_home`, with the mistakes that the detector and the probes make on photographs."""
        name, table = homes["name"], self.network.traits.table[: len(USUAL)]
        alike = [self.alike[name, torch.randint_like(name, _ALIKE)] for _ in range(2)]
        guesses = table[
            torch.stack([name, *alike, homes["neighbour"], torch.randint_like(name, len(table))], -1)
        ]
        guesses = torch.cat([guesses, table.mean(0).expand_as(guesses[:, :, :1])], 2)
        odds = torch.distributions.Dirichlet(table.new_tensor(_CONFUSION)).sample(name.shape)
        traits = _partly_named((odds[..., None] * guesses).sum(2), table[name])
        contacts = torch.cat([_read(homes["footing"], self.footing), _read(homes["touch"], self.touch)], -1)
        sensed = torch.rand_like(homes["seen"][:, :1, None]) < depth_share
        depth = {"depth": homes["depth"] * sensed, "depth_pairs": homes["depth_pairs"] * sensed[..., None]}
        return {key: homes[key] for key in _PLAIN} | depth | {"traits": traits, "contacts": contacts}


def _varied(photos: Table) -> Table:
    """Rows of `Photographs.table` with other boxes and names, since a few would be learnt by heart."""
    boxes = photos["boxes"]
    shifts = _JITTER * torch.randn_like(boxes)
    moved = {
        key: photos[key] + shifts * (photos[key][..., 2:] - photos[key][..., :2]).repeat(1, 1, 2)
        for key in ("boxes", "shares")
    }
    seen = photos["seen"] * (torch.rand_like(photos["seen"]) > _DROPPED)
    return photos | moved | {"seen": seen, "traits": _partly_named(photos["traits"], photos["named"])}


def _photographed(photos: Table) -> Table:
    """Rows of `Photographs.table` with the columns of `PlaceCues`. They have no depth."""
    seen, pairs = photos["seen"], photos["pairs"]
    return {key: photos[key] for key in (*_PLAIN, "contacts", "traits")} | {
        "depth": seen.new_zeros(*seen.shape, DEPTH_CUES),
        "depth_pairs": seen.new_zeros(*pairs.shape[:3], DEPTH_PAIR_CUES),
    }


def _partly_named(traits: Tensor, named: Tensor) -> Tensor:
    draws = torch.rand_like(traits[..., :1])
    return torch.lerp(traits, named, (draws < _NAMED_SHARE) * (0.95 - draws))


def _read(shares: Tensor, readings: Tensor) -> Tensor:
    """What a probe might say of regions with these true shares of its classes: two readings' mean."""
    classes, count = readings.shape[:2]
    chances = (
        functional.normalize(shares + 1e-4, p=1, dim=-1) * (1 - _MISREAD_SHARE) + _MISREAD_SHARE / classes
    )
    drawn = torch.multinomial(chances.flatten(0, 1).clamp_min(0), 2, replacement=True).unflatten(
        0, shares.shape[:2]
    )
    first, second = readings[drawn, torch.randint_like(drawn, count)].unbind(2)
    return torch.lerp(first, second, torch.rand_like(first[..., :1]) / 2)


def _errors(logits: tuple[Tensor, Tensor], table: Table) -> tuple[Tensor, Tensor]:
    """The cross entropy of the known pairs and states, for each object."""
    seen = table["seen"]
    weights = both_seen(seen)[..., None] * seen.new_tensor([_WEIGHTS[word] for word in PLACEMENTS])
    pairs, states = (
        functional.binary_cross_entropy_with_logits(
            each, labels.clamp_min(0), (labels >= 0) * counts, reduction="sum"
        )
        / seen.sum()
        for each, labels, counts in zip(
            logits, (table["pairs"], table["states"]), (weights, seen[..., None]), strict=True
        )
    )
    return pairs, states

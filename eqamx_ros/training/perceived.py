"""Examples as the trained `perceive` sees them, with each object tied to the thing that it shows."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import torch
from torch import Tensor

from eqamx_ros.core.boxes import MATCH_IOU, area, iou
from eqamx_ros.core.images import Rgb, read_image
from eqamx_ros.core.terms import VIEWS
from eqamx_ros.data.world import Sighting, World
from eqamx_ros.engine.crop_classifier import cut_out
from eqamx_ros.engine.scene_cache import as_views
from eqamx_ros.model.encoders.frozen import Encoders
from eqamx_ros.model.network import Network
from eqamx_ros.model.objects import SceneObjects
from eqamx_ros.training.examples import NOTHING, Example

_FEWER_CAMERAS = (("exo",), ("ego",), ("top",), ("ego", "exo"), ("exo", "top"), ("ego", "top"))
_FEWER_SHARES = (0.3, 0.15, 0.1, 0.17, 0.18, 0.1)
_MISTAKEN = 0.12  # of rendered things: their codes name them wrongly, as they would a mesh never met


@dataclass(frozen=True)
class Perceived:
    """An example through some of its cameras."""

    example: Example
    objects: SceneObjects

    @cached_property
    def quality(self) -> Tensor:
        """(objects, things): the sum of the IoUs, over the views in which an object's box shows the thing."""
        total = torch.zeros(len(self.objects.valid), len(self.example.names))
        for name, view in self.example.views.items():
            members = self.objects.members[:, VIEWS.index(name)]
            overlap = torch.from_numpy(iou(view.stored.boxes, view.truth))
            best = (view.shows[:, None] == torch.arange(overlap.shape[1])) & view.best[:, None]
            # A render's smallest things have no box better than a loose one.
            fits = (overlap > MATCH_IOU) | (best & (self.example.record is not None))
            total += (overlap * fits)[members] * (members >= 0)[:, None]
        return total

    @cached_property
    def things(self) -> tuple[Tensor, Tensor]:
        """The thing that each object mostly shows, or NOTHING; and the same for each thing's best object."""
        preference = self.quality * (1 + 0.3 * self.objects.thing.sigmoid()[:, None])
        most, things = torch.nn.functional.pad(preference, (0, 1)).max(1)
        things = torch.where(most > 0, things, NOTHING)
        prime = torch.full_like(things, NOTHING)
        for thing in things[things != NOTHING].unique():
            prime[(most * (things == thing)).argmax()] = thing
        return things, prime

    def crop_looks(self, encoders: Encoders, wanted: Mapping[int, int]) -> Tensor:
        """(n, LOOK_DIM) on the CPU for n objects' numbers, each the mean over so many of its crops."""
        crops = (self._crops(number)[:most] for number, most in wanted.items())
        return torch.stack([encoders.crop_looks(own).mean(0).cpu() for own in crops])

    def _crops(self, number: int) -> list[Rgb]:
        """An object in each view that shows it, the largest first."""
        members = {name: self.objects.members[number, VIEWS.index(name)] for name in self.example.views}
        views = self.example.views
        boxes = {name: views[name].stored.boxes[at].numpy() for name, at in members.items() if at >= 0}
        order = sorted(boxes, key=lambda name: -area(boxes[name])[0])
        return [cut_out(read_image(views[name].path), boxes[name]) for name in order]

    @property
    def plain(self) -> np.ndarray:
        """Whether any of its cameras shows each thing well enough to ask about."""
        return np.asarray(self.example.plain[:, [VIEWS.index(view) for view in self.example.views]].any(1))

    @property
    def rendered(self) -> tuple[World, dict[str, Sighting]]:
        """A render's world and sightings. Without the exo view, the robot is where the network assumes."""
        record = self.example.record
        assert record is not None
        world = record.world
        if "exo" not in self.example.views:
            exo = replace(world.cameras["exo"], side=0 if world.surface.kind == "shelf" else 2)
            world = replace(world, cameras=world.cameras | {"exo": exo})
        return world, {view: record.sightings[view] for view in self.example.views}


def perceive_all(
    network: Network, examples: Iterable[Example], rng: np.random.Generator, learnt: bool = True
) -> Iterator[Perceived]:
    """Each example with all its cameras, and a rendered one twice more with fewer.

    The codes have `learnt` the things of these examples by heart, so they are made less sure and less right.
    """
    for example in examples:
        choices = [tuple(example.views)]
        if example.record and len(example.views) == len(VIEWS):
            choices += [_FEWER_CAMERAS[at] for at in rng.choice(len(_FEWER_CAMERAS), 2, False, _FEWER_SHARES)]
        for cameras in choices:
            fewer = replace(example, views={view: example.views[view] for view in cameras})
            network.vq_fusion.train(learnt)
            with torch.no_grad():
                perceived = Perceived(fewer, network.perceive(as_views(fewer.views)))
            network.vq_fusion.eval()
            yield mistaken(network, perceived, rng) if learnt and example.record else perceived


def mistaken(network: Network, perceived: Perceived, rng: np.random.Generator) -> Perceived:
    """A rendered scene in which the codes misname some of the things."""
    objects, (things, _) = perceived.objects, perceived.things
    vectors, count = objects.name_vectors.clone(), len(perceived.rendered[0].things)
    for thing in np.flatnonzero(rng.random(count) < _MISTAKEN):
        own = things == thing
        # Another name in its place, as sure as the true one was or less.
        true, other = (network.words.detector[at] for at in _true_and_other(network, vectors[own], rng))
        swap = (other - true) / (1 - other @ true).clamp_min(0.02)
        lead = vectors[own] @ (true - other)
        vectors[own] = (vectors[own] + swap * lead[:, None] * rng.uniform(0.4, 1)) * rng.uniform(0.5, 1)
    logits = vectors @ network.words.detector.T
    total, certainty = logits.logsumexp(1), logits.softmax(1).amax(1)
    changed = objects._replace(name_vectors=vectors, name_total=total, name_certainty=certainty)
    return Perceived(perceived.example, changed)


def _true_and_other(network: Network, vectors: Tensor, rng: np.random.Generator) -> tuple[Tensor, Tensor]:
    ranked = (vectors.sum(0) @ network.words.detector.T).argsort(descending=True)
    return ranked[0], ranked[rng.integers(1, 12)]

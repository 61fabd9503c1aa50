"""Fresh questions about a perceived scene, with the truth of every step towards their answers."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from eqamx_ros.core.query import Intent, Mention, Query
from eqamx_ros.core.terms import VIEWS, Perspective, Status
from eqamx_ros.inference.inventory import Inventory
from eqamx_ros.inference.lexicon import Lexicon
from eqamx_ros.inference.parts import Parts
from eqamx_ros.model.case import OBJECTS
from eqamx_ros.model.reasoner import STATUSES
from eqamx_ros.sim import relations
from eqamx_ros.sim.catalogue import SYNONYMS
from eqamx_ros.sim.facts import Facts, members
from eqamx_ros.sim.questions import draw_questions
from eqamx_ros.sim.truth import Truth
from eqamx_ros.sim.world import World
from eqamx_ros.training.estrangement import as_photographed
from eqamx_ros.training.objects import random_trust
from eqamx_ros.training.photographed import PhotographedInventory, as_people_ask
from eqamx_ros.training.sightings import NOTHING, SeenScene
from eqamx_ros.training.spatial import perceive
from eqamx_ros.training.stage import Table

IGNORED = -100  # a label that costs nothing
_MOST_THINGS = 10
_CAMERAS = (VIEWS, ("exo",), ("ego",), ("top",), ("ego", "exo"), ("exo", "top"), ("ego", "top"))
_CAMERA_SHARES = (0.42, 0.28, 0.08, 0.05, 0.06, 0.07, 0.04)
_COUNTING = (Intent.COUNT, Intent.EXISTS)


class Rehearsal:
    """A perceived scene through a random choice of cameras, and the questions that it allows."""

    def __init__(self, parts: Parts, lexicon: Lexicon, scene: SeenScene, rng: np.random.Generator) -> None:
        views = _CAMERAS[rng.choice(len(_CAMERAS), p=_CAMERA_SHARES)]
        scene = replace(scene, views={view: scene.views[view] for view in views})
        trust = float(random_trust(1))
        percepts = perceive(parts, scene, trust)
        names = torch.stack([lexicon.embed(thing.category) for thing in scene.record.world.things])
        names = functional.pad(names, (0, 0, 0, 1))  # the last row is NOTHING's
        for view, seen in scene.views.items():
            percepts[view] = as_photographed(
                percepts[view], names[seen.shows], parts.probes.mean(0), 1 - trust
            )
        self.inventory = Inventory(parts, percepts) if trust else PhotographedInventory(parts, percepts, rng)
        self._lexicon = lexicon
        self.world = scene.record.world if "exo" in views else _with_assumed_observer(scene.record.world)
        self.sightings = {view: scene.record.sightings[view] for view in views}
        self.things, self.prime = _identify(self.inventory, scene)
        self._rng = rng
        if isinstance(self.inventory, PhotographedInventory):
            kinds = [thing.category for thing in self.world.things]
            shown = zip(self.things, self.prime, strict=True)
            self.inventory.kinds = [kinds[thing] if prime else "" for thing, prime in shown]

    def questions(self, count: int) -> list[tuple[Query, Truth]]:
        """Half follow the paper's templates, and half are everyday ones."""
        questions = draw_questions(self.world, self.sightings, self._rng, count, everyday=True)
        if isinstance(self.inventory, PhotographedInventory):
            return as_people_ask(questions, Facts(self.world, self.sightings), self._rng)
        return questions

    def rows(self, count: int) -> Iterator[Table]:
        """Cases with their targets."""
        facts, geometry = Facts(self.world, self.sightings), self._geometry()
        categories = [thing.category for thing in self.world.things]
        for query, truth in self.questions(count):
            case, chosen = self.inventory.case(query, self._lexicon.embed)
            things, prime = self.things[chosen.numpy()], self.prime[chosen.numpy()]
            names = (query.target.name, (query.anchor or Mention()).name)
            # -1 is "does not count": no name is given, or it is a near synonym.
            named = [
                [-1 if name in ("", *SYNONYMS.get(kind, ())) else name == kind for kind in categories]
                for name in names
            ]
            gestured = np.isin(things, members(facts.gestured))
            row = {
                key: value.half() if value.is_floating_point() else value
                for key, value in case._asdict().items()
            }
            dense = {
                "thing": prime,
                "meant": np.append(gestured, not facts.gestured),
                "named": np.where(
                    prime, np.array(named)[:, things], np.where(np.array(names)[:, None] == "", -1, 0)
                ),
                "things": np.where(prime, things, NOTHING),
            }
            yield (
                row
                | geometry
                | {key: torch.from_numpy(value.astype(np.int8)) for key, value in dense.items()}
                | _targets(query, truth, things)
            )

    def _geometry(self) -> Table:
        """The true places and relations of the things; unclear where a side was misjudged."""
        sides = (0, self.world.cameras["exo"].side)
        known = all(self.world.cameras[view].side == side for view, side in self.inventory.sides.items())
        tables = [relations.layout(self.world, side) for side in sides]
        trusted = np.array([known, known and sides[1] == self.inventory.observer_side], dtype=np.int8)
        places = np.stack([relations.all_locations(table).T for table in tables]) * trusted[:, None, None]
        pairs = np.stack([relations.all_relations(self.world, table).transpose(1, 2, 0) for table in tables])
        spare = (0, _MOST_THINGS + 1 - len(self.world.things))  # the last row is NOTHING's
        return {
            "places": torch.from_numpy(np.pad(places, ((0, 0), spare, (0, 0)))),
            "relations": torch.from_numpy(
                np.pad(pairs * trusted[:, None, None, None], ((0, 0), spare, spare, (0, 0)))
            ),
        }


def _with_assumed_observer(world: World) -> World:
    """Without the exo view nothing shows where the robot is, so the truth follows the engine's guess."""
    exo = replace(world.cameras["exo"], side=0 if world.surface.kind == "shelf" else 2)
    return replace(world, cameras=world.cameras | {"exo": exo})


def _identify(inventory: Inventory, scene: SeenScene) -> tuple[np.ndarray, np.ndarray]:
    """The thing that each object mostly shows, and whether it is that thing's one best object."""
    count = len(scene.record.world.things)

    def votes(view: str, _: object) -> Tensor:
        seen = scene.views[view]
        return functional.one_hot(seen.shows + 1, count + 1)[:, 1:] * (0.2 + seen.best[:, None])

    tally = (inventory.gather(votes).sum(1) * (1 + 0.1 * inventory.thingness[:, None])).numpy()
    things = np.where(tally.max(1) > 0, tally.argmax(1), NOTHING)
    prime = np.zeros(len(things), dtype=bool)
    for thing in np.unique(things[things != NOTHING]):
        prime[np.where(things == thing, tally[:, thing], 0).argmax()] = True
    return things, prime


def _targets(query: Query, truth: Truth, things: np.ndarray) -> Table:
    answered, counting = truth.status is Status.ANSWERED, query.intent in _COUNTING
    referents = truth.candidates if not counting and truth.referent is None else (truth.referent,)
    anchors = truth.candidates if counting and truth.anchor is None else (truth.anchor,)
    perspective = tuple(Perspective).index(truth.perspective) if answered else IGNORED
    labels = {
        "status": STATUSES.index(truth.status),
        "yes": ("no", "yes").index(truth.value) if truth.value in ("yes", "no") else IGNORED,
        "count": min(int(truth.value), OBJECTS) if answered and query.intent is Intent.COUNT else IGNORED,
        "perspective": perspective,
        "side": perspective if perspective < 2 else IGNORED,
        "counts": answered and counting,
    }
    masks = {"referent": referents, "anchor": anchors, "counted": truth.counted}
    return {key: torch.tensor(value) for key, value in labels.items()} | {
        key: torch.tensor([thing in wanted for thing in things.tolist()]) for key, wanted in masks.items()
    }

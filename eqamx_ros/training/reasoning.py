"""Train the reasoner on fresh questions about perceived scenes, and then calibrate its confidence."""

from collections.abc import Iterator, Sequence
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
from eqamx_ros.inference.verdict import judge
from eqamx_ros.model.case import OBJECTS, Case
from eqamx_ros.model.reasoner import STATUSES
from eqamx_ros.sim import relations
from eqamx_ros.sim.catalogue import SYNONYMS
from eqamx_ros.sim.facts import Facts, members
from eqamx_ros.sim.questions import draw_questions
from eqamx_ros.sim.truth import Truth
from eqamx_ros.sim.world import World
from eqamx_ros.training.estrangement import as_photographed
from eqamx_ros.training.objects import random_trust
from eqamx_ros.training.sightings import NOTHING, SeenScene
from eqamx_ros.training.spatial import perceive
from eqamx_ros.training.stage import StageTraining, Table, masked_mean, stack

_IGNORED = -100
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
        self.inventory, self._lexicon = Inventory(parts, percepts), lexicon
        self.world = scene.record.world if "exo" in views else _with_assumed_observer(scene.record.world)
        self.sightings = {view: scene.record.sightings[view] for view in views}
        self.things, self.prime = _identify(self.inventory, scene)
        self._rng = rng

    def questions(self, count: int) -> list[tuple[Query, Truth]]:
        """Half follow the paper's templates, and half are everyday ones."""
        return draw_questions(self.world, self.sightings, self._rng, count, everyday=True)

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
    perspective = tuple(Perspective).index(truth.perspective) if answered else _IGNORED
    labels = {
        "status": STATUSES.index(truth.status),
        "yes": ("no", "yes").index(truth.value) if truth.value in ("yes", "no") else _IGNORED,
        "count": min(int(truth.value), OBJECTS) if answered and query.intent is Intent.COUNT else _IGNORED,
        "perspective": perspective,
        "side": perspective if perspective < 2 else _IGNORED,
        "counts": answered and counting,
    }
    masks = {"referent": referents, "anchor": anchors, "counted": truth.counted}
    return {key: torch.tensor(value) for key, value in labels.items()} | {
        key: torch.tensor([thing in wanted for thing in things.tolist()]) for key, wanted in masks.items()
    }


class ReasoningTraining(StageTraining):
    """A batch is one table of cases. Every step on the way to the answer has a loss of its own."""

    weight_decay = 0.01

    def losses(self, batch: list[Table]) -> dict[str, Tensor]:
        (table,) = batch
        out = self.network(Case(*(table[field] for field in Case._fields)))
        things, rows = table["things"].long(), torch.arange(len(out.yes), device=self.device)[:, None]
        places = table["places"].transpose(1, 2)[rows, things].transpose(1, 2)
        pairs = table["relations"].permute(0, 2, 3, 1, 4)[
            rows[..., None], things[..., None], things.gather(1, out.anchors)[:, None]
        ]
        counted = (table["counted"] & (table["thing"] > 0)).float()
        return {
            "status": _choice(out.status.log_softmax(1), table["status"]),
            "yes": 2 * _binary(out.yes, table["yes"].float(), table["yes"] >= 0),
            "count": 0.7 * _choice((out.counts + 1e-4).log(), table["count"]),
            "perspective": _choice(out.perspective.log_softmax(1), table["perspective"]),
            "side": 0.5 * _choice(out.side, table["side"]),
            "referent": _pointer(out.referent, table["referent"]),
            "anchor": 0.7 * _pointer(out.anchor, table["anchor"]),
            "counted": 3
            * _binary(out.fitting.clamp(1e-4, 1 - 1e-4).logit(), counted, table["counts"][:, None]),
            "thing": 2 * _binary(out.thing, table["thing"].float(), torch.ones_like(out.thing)),
            "meant": _pointer(out.meant.exp(), table["meant"] > 0),
            "named": 4 * _binary(out.named, table["named"].float(), table["named"] >= 0),
            "places": _binary(out.places, (places > 0).float(), places != 0),
            "relations": 3
            * _binary(out.relations, (pairs > 0).float().movedim(3, 1), pairs.movedim(3, 1) != 0),
        }

    def on_before_optimizer_step(self, _: object) -> None:
        torch.nn.utils.clip_grad_norm_(self.parameters(), 2.0)  # a product of chances has steep places


def _binary(logits: Tensor, targets: Tensor, mask: Tensor) -> Tensor:
    return masked_mean(
        functional.binary_cross_entropy_with_logits(logits, targets.clamp(0, 1), reduction="none"), mask
    )


def _choice(log_chances: Tensor, targets: Tensor) -> Tensor:
    return masked_mean(functional.nll_loss(log_chances, targets, reduction="none"), targets != _IGNORED)


def _pointer(chances: Tensor, wanted: Tensor) -> Tensor:
    """Any of the wanted objects will do. A thing that was not detected teaches nothing here."""
    return masked_mean(-((chances * wanted).sum(1) + 1e-4).log(), wanted.any(1))


def reasoning_table(
    parts: Parts, lexicon: Lexicon, scenes: Sequence[SeenScene], questions: int, seed: int
) -> Table:
    """About `questions` rows."""
    rng, per_scene = np.random.default_rng(seed), 40
    rehearsals = (
        Rehearsal(parts, lexicon, scenes[at % len(scenes)], rng)
        for at in range(max(questions // per_scene, len(scenes)))
    )
    tables = [stack(rows) for rehearsal in rehearsals if (rows := list(rehearsal.rows(per_scene)))]
    return {key: torch.cat([table[key] for table in tables]) for key in tables[0]}


def calibration_table(
    parts: Parts, lexicon: Lexicon, scenes: Sequence[SeenScene], questions: int, seed: int
) -> Table:
    """Whether the finished network is right, about `questions` times."""
    rng, per_scene, rows = np.random.default_rng(seed), 16, []
    for at in range(max(questions // per_scene, len(scenes))):
        rehearsal = Rehearsal(parts, lexicon, scenes[at % len(scenes)], rng)
        for query, truth in rehearsal.questions(per_scene):
            verdict = judge(parts, rehearsal.inventory, lexicon, query)
            right = verdict.value in (truth.value, *SYNONYMS.get(truth.value, ()))
            if query.intent is Intent.LOCATE:  # its value only repeats the question
                right = rehearsal.things[verdict.objects[0][0]] == truth.referent
            row = {
                "intent": tuple(Intent).index(query.intent),
                "chances": verdict.chances,
                "right": float(right),
            }
            rows += [row] * (truth.status is Status.ANSWERED)
    return stack(rows)


class CalibrationTraining(StageTraining):
    """A batch is one table of outcomes."""

    weight_decay = 0.1

    def losses(self, batch: list[Table]) -> dict[str, Tensor]:
        (table,) = batch
        logits = self.network(table["intent"], table["chances"])
        return {"right": functional.binary_cross_entropy_with_logits(logits, table["right"])}

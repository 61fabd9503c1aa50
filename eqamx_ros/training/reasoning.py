"""Train the reasoner on fresh questions about perceived scenes, and then calibrate its confidence."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from eqamx_ros.core.query import Intent
from eqamx_ros.core.terms import Status
from eqamx_ros.inference.lexicon import Lexicon
from eqamx_ros.inference.parts import Parts
from eqamx_ros.inference.verdict import judge
from eqamx_ros.model.case import Case
from eqamx_ros.sim.catalogue import SYNONYMS
from eqamx_ros.training.rehearsal import IGNORED, Rehearsal
from eqamx_ros.training.sightings import SeenScene
from eqamx_ros.training.stage import StageTraining, Table, masked_mean, stack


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
    return masked_mean(functional.nll_loss(log_chances, targets, reduction="none"), targets != IGNORED)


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

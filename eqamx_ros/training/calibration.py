"""Fit the confidence to how often the finished network is right, on scenes that it has not trained on."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from eqamx_ros.core.query import Intent
from eqamx_ros.core.request import Phrase, Request
from eqamx_ros.core.terms import Status
from eqamx_ros.engine.verdict import Verdict
from eqamx_ros.sim.catalogue import SYNONYMS
from eqamx_ros.sim.questions import draw_questions
from eqamx_ros.training.names import NameAsker, instances
from eqamx_ros.training.perceived import Perceived
from eqamx_ros.training.stage import StageTraining, Table, stack


class Trial(NamedTuple):
    """An answerable question about a perceived scene."""

    scene: Perceived
    request: Request
    values: tuple[str, ...]  # that are right
    thing: int | None  # that a "where" must find

    def right(self, verdict: Verdict) -> bool:
        """Whether its value is right, or for a "where" its object."""
        if self.request.intent is Intent.LOCATE and self.thing is not None:
            return bool(self.scene.quality[verdict.objects[0][0], self.thing] > 0)
        return verdict.value in self.values


def draw_trials(scene: Perceived, asker: NameAsker, count: int, rng: np.random.Generator) -> Iterator[Trial]:
    """About `count` of all kinds for a render. A photograph's labels tell whether, how many and where."""
    if scene.example.record:
        for query, truth in draw_questions(*scene.rendered, rng, count, everyday=True):
            if truth.status is Status.ANSWERED:
                yield Trial(
                    scene, Request.of(query), (truth.value, *SYNONYMS.get(truth.value, ())), truth.referent
                )
        return
    present, absent = asker.ask(scene, rng)
    for name, missing in list(zip(rng.permutation(present).tolist(), absent, strict=False))[: count // 6 + 1]:
        things, counted = instances(scene, name)
        yield Trial(scene, Request(Intent.EXISTS, Phrase(name)), ("yes",), None)
        yield Trial(scene, Request(Intent.EXISTS, Phrase(missing)), ("no",), None)
        if counted:
            yield Trial(scene, Request(Intent.COUNT, Phrase(name)), (str(len(things)),), None)
        if counted and len(things) == 1:
            yield Trial(scene, Request(Intent.LOCATE, Phrase(name)), (), int(things[0]))


def calibration_table(judged: Iterable[tuple[Trial, Verdict]]) -> Table:
    """One row an answer that is given."""
    return stack(
        [
            {
                "ask": int(verdict.program.ask),
                "chances": torch.stack(
                    [verdict.outcome.chance, verdict.outcome.tallied.found, verdict.outcome.tallied.clear]
                ),
                "right": float(trial.right(verdict)),
            }
            for trial, verdict in judged
            if verdict.status is not Status.NOT_FOUND
        ]
    )


class CalibrationTraining(StageTraining):
    """A batch is one table of outcomes."""

    weight_decay = 0.3

    def losses(self, batch: list[Table]) -> dict[str, Tensor]:
        (table,) = batch
        logits = self.network(table["ask"], table["chances"])
        return {"right": functional.binary_cross_entropy_with_logits(logits, table["right"])}

"""Fit the confidence to how often the finished network is right, on scenes that it has not trained on."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from eqamx_ros.core.query import Intent
from eqamx_ros.core.request import Phrase, Request
from eqamx_ros.core.terms import Perspective, Status
from eqamx_ros.engine.verdict import Verdict
from eqamx_ros.sim.questions.sampling import draw_questions
from eqamx_ros.sim.world.catalogue import SYNONYMS
from eqamx_ros.training.examples import PERSON
from eqamx_ros.training.names import NameAsker, instances
from eqamx_ros.training.perceived import Perceived
from eqamx_ros.training.stage import StageTraining, Table, stack

_APART = 0.1  # picture units between two centres, for people to agree which is on the left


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
    """About `count` of all kinds for a render. For a photograph, whether, how many and where."""
    if scene.example.record:
        for query, truth in draw_questions(*scene.rendered, rng, count, everyday=True):
            if truth.status is Status.ANSWERED:
                yield Trial(
                    scene, Request.of(query), (truth.value, *SYNONYMS.get(truth.value, ())), truth.referent
                )
        return
    present, absent = asker.ask(scene, rng)
    for name, missing in zip(present, absent, strict=False):
        things, counted = instances(scene, name)
        yield Trial(scene, Request(Intent.EXISTS, Phrase(name)), ("yes",), None)
        yield Trial(scene, Request(Intent.EXISTS, Phrase(missing)), ("no",), None)
        if counted:
            yield Trial(scene, Request(Intent.COUNT, Phrase(name)), (str(len(things)),), None)
        if counted and name != PERSON:  # people are easy to find, and would flatter the things
            yield from _where_trials(scene, name, things)


def _where_trials(scene: Perceived, name: str, things: np.ndarray) -> Iterator[Trial]:
    """For the only thing of that name, or else for the leftmost and the rightmost, where they stand apart."""
    if len(things) == 1:
        yield Trial(scene, Request(Intent.LOCATE, Phrase(name)), (), int(things[0]))
    elif len(scene.example.views) == 1:
        (view,) = scene.example.views.values()
        for side, sign in (("left", 1), ("right", -1)):
            across = sign * view.truth[things][:, ::2].mean(1)
            first, second = across.argsort()[:2]
            if across[second] - across[first] > _APART:
                request = Request(Intent.LOCATE, Phrase(name, location=side), None, Perspective.OBSERVER)
                yield Trial(scene, request, (), int(things[first]))


def calibration_table(judged: Iterable[tuple[Trial, Verdict]]) -> Table:
    """One row an answer that is given. Renders, being easier, count only where no photograph does."""
    table = stack(
        [
            {
                "ask": int(verdict.program.ask),
                "chances": torch.stack(
                    [verdict.outcome.chance, verdict.outcome.tallied.found, verdict.outcome.tallied.clear]
                ),
                "right": float(trial.right(verdict)),
                "rendered": trial.scene.example.record is not None,
            }
            for trial, verdict in judged
            if verdict.status is not Status.NOT_FOUND
        ]
    )
    kept = ~(table["rendered"] & torch.isin(table["ask"], table["ask"][~table["rendered"]]))
    return {name: column[kept] for name, column in table.items()}


class CalibrationTraining(StageTraining):
    """Trains `Calibration`. A batch is one table of outcomes."""

    weight_decay = 0.3

    def losses(self, batch: list[Table]) -> dict[str, Tensor]:
        (table,) = batch
        logits = self.network(table["ask"], table["chances"])
        return {"right": functional.binary_cross_entropy_with_logits(logits, table["right"])}

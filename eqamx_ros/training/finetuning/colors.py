"""Teach the colour head and the colours' text vectors. The codes stay, for the matcher reads them."""

from collections.abc import Iterator, Sequence
from copy import deepcopy

import torch
from torch import Tensor, nn
from torch.nn.functional import nll_loss

from eqamx_ros.core.terms import COLORS
from eqamx_ros.model.network import Network
from eqamx_ros.model.vq_fusion import COLOR_DIM
from eqamx_ros.training.finetuning.examples import TaughtScene
from eqamx_ros.training.finetuning.lesson_training import LessonTraining, TextVectors, drift, lesson_batches
from eqamx_ros.training.finetuning.object_tables import object_tables
from eqamx_ros.training.recipe import Schedule
from eqamx_ros.training.run import Run
from eqamx_ros.training.stage import Table, masked_mean

_DRIFT_WEIGHT = 1.0  # weight against the lessons
_STIFFNESS = 30.0  # of the text vectors: high, so that the word follows the pixels and not the kind of thing


class ColorJudges(nn.Module):
    """What gives an object its colour in `Network.facts`. The colours numbered in `taught` move."""

    def __init__(self, network: Network, taught: Sequence[int]) -> None:
        super().__init__()
        self.head, self.naming = network.vq_fusion.color_head, deepcopy(network.naming).requires_grad_(False)
        self.detector = TextVectors(network.words.detector_colors, taught)
        self.namer = TextVectors(network.words.namer_colors, taught)

    def forward(self, table: Table) -> Tensor:
        """Probabilities (rows, colours + 1), for the rows of `object_tables`."""
        pixels = self.head(table["codes"][:, :COLOR_DIM])
        return self.naming.colors(
            pixels, table["vectors"], table["looks"], table["crops"], self.detector(), self.namer()
        )


class ColorTraining(LessonTraining):
    """Trains `ColorJudges`."""

    def losses(self, batch: list[Table]) -> dict[str, Tensor]:
        taught, retained = batch
        errors = nll_loss((self.network(taught) + 1e-30).log(), taught["label"], reduction="none")
        moved = drift(self.network(retained), retained["earlier"])
        return {
            "color": masked_mean(errors, taught["weight"]),
            "drift": _DRIFT_WEIGHT * masked_mean(moved, retained["weight"]),
            "strain": _STIFFNESS * (self.network.detector.strain() + self.network.namer.strain()),
        }


def teach_colors(run: Run, network: Network, examples: Sequence[TaughtScene]) -> None:
    """Change `network`, if any line gives a colour."""
    taught = {
        COLORS.index(lesson.color) for example in examples for lesson in example.lessons if lesson.color
    }
    if not taught:
        return
    judges = ColorJudges(network, sorted(taught))

    def prepare(schedule: Schedule) -> tuple[ColorTraining, Iterator[list[Table]]]:
        lessons, retained = object_tables(examples)
        with torch.no_grad():
            retained["earlier"] = judges(retained)
        return ColorTraining(judges, schedule), lesson_batches(lessons, retained, schedule)

    run.stage("colors", judges, prepare)
    network.words.detector_colors, network.words.namer_colors = (
        judges.detector().detach(),
        judges.namer().detach(),
    )

"""Teach what a name refers to by moving its vectors in the two frozen text spaces.

`Naming` and `NameFit` stay as they are. They see only how a name scores, so moving its vectors serves
"what is that", "where is it", "is there one" and counts alike.
"""

from collections.abc import Iterator, Sequence
from copy import deepcopy
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy

from eqamx_ros.core.terms import VIEWS
from eqamx_ros.engine.lexicon import Lexicon
from eqamx_ros.model.network import Network
from eqamx_ros.model.words import Words, is_human
from eqamx_ros.training.finetuning.examples import Example
from eqamx_ros.training.finetuning.lesson_training import (
    LessonTraining,
    TextVectors,
    drift,
    lesson_batches,
    on_cpu,
)
from eqamx_ros.training.finetuning.object_tables import object_tables
from eqamx_ros.training.finetuning.presence import Presence, presences
from eqamx_ros.training.recipe import Schedule
from eqamx_ros.training.run import Run
from eqamx_ros.training.stage import Table, masked_mean

_REHEARSAL = 3.0  # the weight of leaving other objects' names as they were, against the lessons
_STIFFNESS = 1.0  # the weight of the squared distance that a vector moves
_SCENES = 3  # in a batch: so many whose lines speak of a name, and as many whose lines do not


class NameTraining(LessonTraining):
    """Trains the `TextVectors` of `names` in both spaces. A batch ends with a list of `Presence`.

    The first `carried` names are the rows of `KnownWords`, and the rest are only in the vocabulary.
    """

    def __init__(
        self, vectors: nn.ModuleDict, schedule: Schedule, network: Network, names: Sequence[str], carried: int
    ) -> None:
        super().__init__(vectors, schedule)
        self.frozen, self.names, self.carried = deepcopy(network).requires_grad_(False), list(names), carried
        self.register_buffer("human", torch.tensor([float(is_human(name)) for name in names]))
        self._carry(self.words())

    def words(self) -> Words:
        """All the names, as they now are."""
        return Words(self.network["detector"](), self.network["namer"](), self.get_buffer("human"))

    def name_logits(self, table: Table, words: Words) -> Tensor:
        """(rows, names), for the rows of `object_tables`."""
        fields = ("vectors", "looks", "name_vectors", "name_certainty", "crops")
        return self.frozen.naming(*(table[field] for field in fields), words)

    def losses(self, batch: list[Any]) -> dict[str, Tensor]:
        (taught, rehearsed, asked), words = batch, self.words()
        moved = drift(self.name_logits(rehearsed, words).softmax(1), rehearsed["earlier"])
        losses = {
            "drift": _REHEARSAL * masked_mean(moved, rehearsed["weight"]),
            "strain": _STIFFNESS * (self.network["detector"].strain() + self.network["namer"].strain()),
        }
        if taught:
            errors = cross_entropy(self.name_logits(taught, words), taught["label"], reduction="none")
            losses["name"] = masked_mean(errors, taught["weight"])
        self._carry(words)
        losses["found"] = torch.stack([self._finding_loss(each, words) for each in asked]).mean()
        self._carry(Words(*(field.detach() for field in words)))
        return losses

    def _carry(self, words: Words) -> None:
        known = self.frozen.words
        known.detector, known.namer = words.detector[: self.carried], words.namer[: self.carried]

    def _finding_loss(self, presence: Presence, words: Words) -> Tensor:
        objects, known = presence.objects, self.frozen.words
        # A carried name is also one of its own rivals, so what `perceive` derives from them is renewed.
        coded = objects.name_vectors @ known.detector.T
        objects = objects._replace(
            rivals=known(objects.vectors, objects.offsets, objects.looks),
            name_total=coded.logsumexp(1),
            name_certainty=coded.softmax(1).amax(1),
        )
        at = self.names.index(presence.name)
        cues = self.frozen.name_cues(objects, Words(*(field[at : at + 1] for field in words)))
        fits, counts = (output[0] for output in self.frozen.name_fit(cues))
        hits = presence.instances[:, cues.objects[0]] & cues.allowed[0]
        missed = -fits.log_softmax(0).where(hits, -1e4).logsumexp(1)
        miscounted = -counts.where(presence.counts > 0, -1e4).logsumexp(0) * presence.counts.any()
        return masked_mean(missed, hits.any(1)) + miscounted - (presence.earlier * counts).sum()


def teach_names(
    run: Run,
    network: Network,
    examples: Sequence[Example],
    lexicon: Lexicon,
    carried: Sequence[str],
    vocabulary: Sequence[str],
) -> list[str]:
    """Change or add the rows of `network.words` for the names in the lines, and return the names of all.

    `carried` and `vocabulary` are the starting model's, and `lexicon` gives each name's starting vectors.
    """
    lessons = [lesson for example in examples for lesson in example.lessons]
    taught = sorted({name for lesson in lessons for name in (lesson.name, lesson.counted) if name})
    if not taught:
        return list(carried)
    rows = list(dict.fromkeys([*carried, *taught]))
    names = list(dict.fromkeys([*rows, *vocabulary]))
    start, places = on_cpu(lexicon.words(names)), [names.index(name) for name in taught]
    vectors = nn.ModuleDict(
        {"detector": TextVectors(start.detector, places), "namer": TextVectors(start.namer, places)}
    )

    def prepare(schedule: Schedule) -> tuple[NameTraining, Iterator[list[Any]]]:
        training, known = NameTraining(vectors, schedule, network, names, len(rows)), {*carried, *vocabulary}
        named, rehearsed = object_tables(examples, "name", names, len(VIEWS))
        with torch.no_grad():
            logits = training.name_logits(rehearsed, start)
        rehearsed["earlier"] = logits.where(torch.tensor([name in known for name in names]), -1e4).softmax(1)
        asked = [each for name in taught for each in presences(network, lexicon, examples, name, known)]
        return training, _batches(named, rehearsed, asked, schedule)

    run.stage("names", vectors, prepare)
    network.words.detector = vectors["detector"]()[: len(rows)].detach().clone()
    network.words.namer = vectors["namer"]()[: len(rows)].detach().clone()
    return rows


def _batches(
    named: Table, rehearsed: Table, asked: list[Presence], schedule: Schedule
) -> Iterator[list[Any]]:
    groups = [[each for each in asked if bool(each.counts.any()) == stated] for stated in (True, False)]
    for taught, others in lesson_batches(named or rehearsed, rehearsed, schedule):
        drawn = [group[at] for group in groups if group for at in torch.randint(len(group), (_SCENES,))]
        yield [taught if named else {}, others, drawn]

"""Teach what a word refers to by moving its vector in a frozen encoder's text space.

The learnt name head is switched off on photographs, but a word's vector counts on any picture, and moving
it leaves the order of all other words as it was.
"""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy, normalize

from eqamx_ros.training.finetuning.lesson_training import LessonTraining, drift
from eqamx_ros.training.recipe import Schedule
from eqamx_ros.training.stage import Table, masked_mean


class Balance(NamedTuple):
    """How readily a word spreads to objects that it was not taught on."""

    sharpness: float  # scales the logits
    rehearsal: float  # the weight of leaving other objects as they were, against the lessons
    stiffness: float  # the weight of the squared distance that a vector moves


# The detector is so unsure of most names that a new one would win everywhere with a tenth of the chance.
# Sharpening makes the loss care which name comes first.
FIRST_LOOK = Balance(4.0, 3.0, 0.1)
# The colour head has been taught and rehearsed by then, so the namer need only stop contradicting it.
SECOND_LOOK = {"name": Balance(0.7, 1.0, 1.0), "color": Balance(0.3, 0.01, 3.0)}


class WordVectors(nn.Module):
    """Unit vectors, (words, dim), of which the `taught` rows move. The first `known` were there before."""

    start: Tensor
    taught: Tensor

    def __init__(self, vectors: Tensor, taught: list[int], known: int) -> None:
        super().__init__()
        self.known = known
        self.register_buffer("start", vectors, persistent=False)
        self.register_buffer("taught", torch.tensor(taught, dtype=torch.long), persistent=False)
        self.shift = nn.Parameter(torch.zeros(len(taught), vectors.shape[1]))

    def forward(self) -> Tensor:
        """All the vectors."""
        return self.start.index_copy(0, self.taught, normalize(self.start[self.taught] + self.shift))


class WordTraining(LessonTraining):
    """An object's logit for a word is its row of "vectors" times the word's, plus any "offset"."""

    def __init__(self, network: WordVectors, schedule: Schedule, balance: Balance) -> None:
        super().__init__(network, schedule)
        self.balance = balance

    def losses(self, batch: list[Table]) -> dict[str, Tensor]:
        (taught, rehearsed), words = batch, self.network()
        earlier = self._logits(rehearsed, self.network.start)
        earlier[:, self.network.known :] = -torch.inf
        moved = drift(self._logits(rehearsed, words).softmax(1), earlier.softmax(1))
        return {
            "word": cross_entropy(self._logits(taught, words), taught["label"]),
            "drift": self.balance.rehearsal * masked_mean(moved, rehearsed["weight"]),
            "shift": self.balance.stiffness * self.network.shift.square().sum(1).mean(),
        }

    def _logits(self, table: Table, words: Tensor) -> Tensor:
        return (table["vectors"] @ words.T + table.get("offset", 0)) * self.balance.sharpness

"""What the stages of fine-tuning share: learn a few rows, while answering all others as before."""

from collections.abc import Iterator, Sequence
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.functional import normalize

from eqamx_ros.training.recipe import Schedule
from eqamx_ros.training.stage import StageTraining, Table, batches

_RETAINED_EACH = 2  # rows that are retained, for each that is taught


class LessonTraining(StageTraining):
    """A batch begins with a table of taught rows, and one of retained rows with their earlier outputs."""

    weight_decay = 0.0  # it would pull towards zero, not towards what the model knew

    def __init__(self, network: nn.Module, schedule: Schedule) -> None:
        super().__init__(network, schedule.lr, schedule.steps)

    def on_train_batch_start(self, *_: object) -> None:
        self.eval()  # dropout would count as forgetting

    def on_before_optimizer_step(self, _: object) -> None:
        nn.utils.clip_grad_norm_(self.parameters(), 1.0)  # one wrong label must not throw the weights far


class TextVectors(nn.Module):
    """Unit vectors (words, dim) in a frozen encoder's text space, of which the `taught` rows move."""

    start: Tensor
    taught: Tensor

    def __init__(self, vectors: Tensor, taught: Sequence[int]) -> None:
        super().__init__()
        self.register_buffer("start", vectors.cpu().clone(), persistent=False)
        self.register_buffer("taught", torch.tensor(taught, dtype=torch.long), persistent=False)
        self.shift = nn.Parameter(torch.zeros(len(taught), vectors.shape[1]))

    def forward(self) -> Tensor:
        """All the vectors."""
        return self.start.index_copy(0, self.taught, normalize(self.start[self.taught] + self.shift))

    def strain(self) -> Tensor:
        """The mean squared distance that a taught vector has moved."""
        return self.shift.square().sum(1).mean()


def lesson_batches(taught: Table, retained: Table, schedule: Schedule) -> Iterator[list[Table]]:
    """Endless batches for a `LessonTraining`."""
    return batches((taught, schedule.batch), (retained, _RETAINED_EACH * schedule.batch))


def on_cpu(tensors: Any) -> Any:
    """A tensor, or named tuples of them to any depth."""
    return tensors.cpu() if isinstance(tensors, Tensor) else type(tensors)(*map(on_cpu, tensors))


def surprise(chances: Tensor, wanted: Tensor) -> Tensor:
    """For each row, the negative log of the chance of any of the wanted columns."""
    return -((chances * wanted).sum(-1) + 1e-6).log()


def drift(chances: Tensor, earlier: Tensor) -> Tensor:
    """For each row, the Kullback-Leibler divergence from the earlier distribution."""
    return (torch.xlogy(earlier, earlier) - earlier * (chances + 1e-9).log()).sum(-1)

"""What the stages of fine-tuning share: learn a few rows, while answering all others as before."""

from collections.abc import Iterable, Iterator

import torch
from torch import Tensor, nn

from eqamx_ros.training.recipe import Schedule
from eqamx_ros.training.stage import StageTraining, Table, batches

_INPUT = "input "
_REHEARSED_EACH = 2  # rows that are rehearsed, for each that is taught


class LessonTraining(StageTraining):
    """A batch is a table of taught rows, then one of rehearsed rows with the model's earlier outputs."""

    weight_decay = 0.0  # it would pull towards zero, not towards what the model knew

    def __init__(self, network: nn.Module, schedule: Schedule) -> None:
        super().__init__(network, schedule.lr, schedule.steps)

    def on_train_batch_start(self, *_: object) -> None:
        self.network.eval()  # dropout would count as forgetting

    def on_before_optimizer_step(self, _: object) -> None:
        nn.utils.clip_grad_norm_(self.parameters(), 1.0)  # one wrong label must not throw the weights far


def lesson_batches(taught: Table, rehearsed: Table, schedule: Schedule) -> Iterator[list[Table]]:
    """Endless batches for a `LessonTraining`."""
    return batches((taught, schedule.batch), (rehearsed, _REHEARSED_EACH * schedule.batch))


def input_columns(inputs: Iterable[Tensor]) -> Table:
    """A part's arguments as columns of a table."""
    return {f"{_INPUT}{at}": tensor for at, tensor in enumerate(inputs)}


def inputs_of(table: Table) -> list[Tensor]:
    """The arguments again."""
    return [column for key, column in table.items() if key.startswith(_INPUT)]


def surprise(chances: Tensor, wanted: Tensor) -> Tensor:
    """For each row, the negative log of the chance of any of the wanted columns."""
    return -((chances * wanted).sum(-1) + 1e-6).log()


def drift(chances: Tensor, earlier: Tensor) -> Tensor:
    """For each row, the Kullback-Leibler divergence from the earlier distribution."""
    return (torch.xlogy(earlier, earlier) - earlier * (chances + 1e-9).log()).sum(-1)

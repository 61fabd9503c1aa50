"""What every training stage shares: the optimizer, the logging and the drawing of batches."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import torch
from lightning import LightningModule
from torch import Tensor, nn
from torch.nn import functional

Table = dict[str, Tensor]  # columns of equal length


class StageTraining(LightningModule):
    """Trains one network with AdamW over one cycle. A stage supplies `losses`."""

    weight_decay = 0.02

    def __init__(self, network: nn.Module, lr: float, steps: int) -> None:
        super().__init__()
        self.network: Any = network
        self.lr, self.steps = lr, steps

    def losses(self, batch: Any) -> dict[str, Tensor]:
        """The batch's scalar loss terms by name. They are logged, and their sum is minimised."""
        raise NotImplementedError

    def training_step(self, batch: Any) -> Tensor:
        losses = self.losses(batch)
        self.log_dict(losses)
        return torch.stack(list(losses.values())).sum()

    def configure_optimizers(self) -> Any:
        optimizer = torch.optim.AdamW(self.parameters(), self.lr, weight_decay=self.weight_decay, fused=True)
        # The schedule divides by the length of its warm-up, so a run of a few steps gets a longer one.
        schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, self.lr, max(self.steps, 20), pct_start=0.1)
        return {"optimizer": optimizer, "lr_scheduler": {"scheduler": schedule, "interval": "step"}}


def stack(rows: Sequence[Mapping[str, Any]]) -> Table:
    """Rows of arrays or numbers as a table. Floats become float32."""
    table = {key: torch.stack([torch.as_tensor(row[key]) for row in rows]) for key in rows[0]}
    return {key: column.float() if column.dtype == torch.float64 else column for key, column in table.items()}


def draw(table: Table, size: int) -> Table:
    """`size` rows of a table, drawn with replacement, with float16 columns as float32."""
    rows = torch.randint(len(next(iter(table.values()))), (size,))
    drawn = {key: column[rows] for key, column in table.items()}
    return {key: column.float() if column.dtype == torch.float16 else column for key, column in drawn.items()}


def batches(*sources: tuple[Table, int]) -> Iterator[list[Table]]:
    """Endless batches. Each holds one draw from each source, which is a table and a number of rows."""
    while True:
        yield [draw(table, size) for table, size in sources]


def masked_mean(values: Tensor, mask: Tensor) -> Tensor:
    """The mean of `values`, weighted by a `mask` that broadcasts to them; zero if the mask is empty."""
    return (values * mask).sum() / mask.expand_as(values).sum().clamp_min(1)


def binary_loss(logits: Tensor, labels: Tensor) -> Tensor:
    """The mean cross entropy over the labels that are 0 or 1. A negative label is unknown."""
    errors = functional.binary_cross_entropy_with_logits(
        logits, labels.clamp_min(0).float(), reduction="none"
    )
    return masked_mean(errors, labels >= 0)


def fields_of(kind: Any, table: Table) -> Any:
    """A named tuple of that `kind`, from the table's columns of its fields' names."""
    return kind(*(table[name] for name in kind._fields))


def joined(tables: Sequence[Table]) -> Table:
    """The rows of several tables with the same columns."""
    return {key: torch.cat([table[key] for table in tables]) for key in tables[0]}

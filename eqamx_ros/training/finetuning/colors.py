"""Teach the colour head. The codes stay as they are, for the matcher reads them."""

from collections.abc import Sequence

from torch import Tensor
from torch.nn.functional import cross_entropy

from eqamx_ros.core.terms import COLORS
from eqamx_ros.inference.parts import Parts
from eqamx_ros.training.finetuning.examples import Example
from eqamx_ros.training.finetuning.lesson_training import LessonTraining, drift, input_columns, inputs_of
from eqamx_ros.training.finetuning.object_tables import object_tables
from eqamx_ros.training.stage import Table, masked_mean

_REHEARSAL = 0.3  # weight against the lessons: light, for unlabelled things of a taught colour are rehearsed


class ColorTraining(LessonTraining):
    """Trains `Appearance.color_head`."""

    def losses(self, batch: list[Table]) -> dict[str, Tensor]:
        taught, rehearsed = (self.network.fuse(*inputs_of(table))[0] + table["offset"] for table in batch)
        moved = drift(rehearsed.softmax(1), batch[1]["earlier"])
        return {
            "color": cross_entropy(taught, batch[0]["label"]),
            "drift": _REHEARSAL * masked_mean(moved, batch[1]["weight"]),
        }

    def on_fit_start(self) -> None:
        self.network.requires_grad_(False).color_head.requires_grad_(True)


def color_tables(parts: Parts, examples: Sequence[Example]) -> tuple[Table, Table]:
    """The taught and the rehearsed objects. "offset" is all that the engine adds to the head's logits."""

    def columns(example: Example, numbers: Tensor) -> Table:
        inputs = [tensor[numbers] for tensor in example.fusion_inputs]
        earlier = example.scene.inventory.colors[numbers]
        offset = earlier.clamp_min(1e-30).log() - parts.fuse(*inputs)[0]
        return input_columns(inputs) | {"earlier": earlier, "offset": offset}

    return object_tables(examples, "color", COLORS, columns)

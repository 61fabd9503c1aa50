"""Give programs a few fixed shapes, for CUDA graphs and for `torch.export`."""

from torch import Tensor
from torch.nn import functional

from eqamx_ros.core.program import MAX_GIVEN, MAX_NAMES, MAX_STEPS, Op
from eqamx_ros.model.executor import Steps
from eqamx_ros.model.network import ProgramTensors
from eqamx_ros.model.words import Words

# A program is padded to the least of these. On a GPU an idle step costs as much as any other.
STEP_COUNTS = (4, 10, MAX_STEPS)
_IDLE_STEP = {"op": int(Op.THINGS), "gain": 1}  # its other fields are 0


def padded(program: ProgramTensors, least_steps: int = 0) -> ProgramTensors:
    """`program` padded with idle steps, names and sets, so that a few graphs serve all programs."""
    count = next(each for each in STEP_COUNTS if each >= max(len(program.steps.op), least_steps))
    steps = (
        _rows(column, count, _IDLE_STEP.get(name, 0)) for name, column in program.steps._asdict().items()
    )
    return program._replace(
        steps=Steps(*steps),
        names=Words(*(_rows(column, MAX_NAMES) for column in program.names)),
        given=_rows(program.given, MAX_GIVEN),
    )


def _rows(table: Tensor, count: int, filling: int = 0) -> Tensor:
    return functional.pad(table, [0, 0] * (table.dim() - 1) + [0, count - len(table)], value=filling)

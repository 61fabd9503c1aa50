"""The settings of a paper's model and of its training."""

import math
from dataclasses import dataclass
from pathlib import Path

from eqamx_ros.core.errors import InputError
from eqamx_ros.core.resources import resource
from eqamx_ros.core.terms import PAPER_TASKS, VIEWS
from eqamx_ros.paper import JOINT_KINDS
from eqamx_ros.paper.backbones.base import Scale
from eqamx_ros.training.recipe import read_settings

_POSITIVE = ("embedding", "codes", "task_weight", "epochs", "batch", "lr", "first_cycle", "cycle_growth")
_SHARES = ("held_out", "dropout")


@dataclass(frozen=True)
class PaperRecipe:
    """See config/train_small.yaml."""

    kind: str
    seed: int
    tasks: list[str]
    views: list[str]
    held_out: float
    weights: dict[str, str]
    frozen: bool
    columns: int
    rows: int
    regions: int
    layers: int
    spots: int
    more_questions: int
    embedding: int
    codebooks: int
    codes: int
    beta: float
    vq_weight: float
    task_weight: float
    dropout: float
    epochs: int
    epoch_steps: int
    batch: int
    lr: float
    weight_decay: float
    first_cycle: int
    cycle_growth: int

    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            if type(value) in (int, float):
                _check_number(name, value)
        _check_choice("tasks", self.tasks, [str(task) for task in PAPER_TASKS], needed=True)
        _check_choice("views", self.views, list(VIEWS), needed=self.kind in JOINT_KINDS)
        if self.codebooks and self.embedding % self.codebooks:
            raise InputError(
                f"{self.codebooks} codebooks do not divide an embedding of {self.embedding}; change either"
            )

    @property
    def scale(self) -> Scale:
        """How much the backbone computes."""
        return Scale(self.columns, self.rows, self.regions, self.layers, self.spots if self.frozen else 0)

    def steps_per_epoch(self, questions: int) -> int:
        """The last batch may be a short one."""
        return max(math.ceil(questions / self.batch), self.epoch_steps)


def read_paper_recipe(kind: str, path: Path | None = None) -> PaperRecipe:
    """The small recipe, with whatever the file at `path` sets in its place."""
    settings = read_settings(resource("config") / "train_small.yaml", path)
    return PaperRecipe(kind=kind, **settings | {key: settings[key][kind] for key in ("weights", "embedding")})


def _check_number(name: str, value: float) -> None:
    if name in _SHARES and not 0 <= value < 1:
        raise InputError(f"the recipe sets {name} to {value}; give a share from 0 to below 1")
    if not 0 <= value < math.inf or (name in _POSITIVE and not value):
        wanted = "a positive number" if name in _POSITIVE else "zero or more"
        raise InputError(f"the recipe sets {name} to {value}; give {wanted}")


def _check_choice(name: str, chosen: list[str], choices: list[str], needed: bool) -> None:
    if any(item not in choices or chosen.count(item) > 1 for item in chosen) or (needed and not chosen):
        raise InputError(f"the recipe sets {name} to {chosen}; list some of {', '.join(choices)}, each once")

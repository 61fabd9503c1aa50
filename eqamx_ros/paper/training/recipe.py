"""The settings of a paper's model and of its training."""

import math
from dataclasses import dataclass
from pathlib import Path

from pydantic import NonNegativeInt, PositiveInt

from eqamx_ros.core.errors import InputError
from eqamx_ros.core.resources import resource
from eqamx_ros.core.terms import PAPER_TASKS, VIEWS
from eqamx_ros.paper import JOINT_KINDS
from eqamx_ros.paper.backbones.base import Scale
from eqamx_ros.training.recipe import NonNegative, Positive, Share, read_settings, validated


@dataclass(frozen=True)
class PaperRecipe:
    """The settings of a paper model's training. config/train_small.yaml explains each."""

    kind: str
    seed: NonNegativeInt
    tasks: list[str]
    views: list[str]
    held_out: Share
    weights: dict[str, str]
    frozen: bool
    columns: NonNegativeInt
    rows: NonNegativeInt
    regions: NonNegativeInt
    layers: NonNegativeInt
    spots: NonNegativeInt
    more_questions: NonNegativeInt
    embedding: PositiveInt
    codebooks: NonNegativeInt
    codes: PositiveInt
    beta: NonNegative
    vq_weight: NonNegative
    task_weight: Positive
    dropout: Share
    epochs: PositiveInt
    epoch_steps: NonNegativeInt
    batch: PositiveInt
    lr: Positive
    weight_decay: NonNegative
    first_cycle: PositiveInt
    cycle_growth: PositiveInt

    @property
    def scale(self) -> Scale:
        """How much the backbone computes."""
        return Scale(self.columns, self.rows, self.regions, self.layers, self.spots if self.frozen else 0)

    def steps_per_epoch(self, questions: int) -> int:
        """How many batches an epoch over so many `questions` has. The last may be a short one."""
        return max(math.ceil(questions / self.batch), self.epoch_steps)


def read_paper_recipe(kind: str, path: Path | None = None) -> PaperRecipe:
    """The small recipe, with whatever the file at `path` sets in its place."""
    settings = read_settings(resource("config") / "train_small.yaml", path)
    own = {key: settings[key][kind] for key in ("weights", "embedding")}
    recipe = validated(PaperRecipe, settings | own | {"kind": kind}, path)
    _check_choice("tasks", recipe.tasks, [str(task) for task in PAPER_TASKS], needed=True)
    _check_choice("views", recipe.views, list(VIEWS), needed=kind in JOINT_KINDS)
    if recipe.codebooks and recipe.embedding % recipe.codebooks:
        raise InputError(
            f"{recipe.codebooks} codebooks do not divide an embedding of {recipe.embedding}; change either"
        )
    return recipe


def _check_choice(name: str, chosen: list[str], choices: list[str], needed: bool) -> None:
    if any(item not in choices or chosen.count(item) > 1 for item in chosen) or (needed and not chosen):
        raise InputError(f"the recipe sets {name} to {chosen}; list some of {', '.join(choices)}, each once")

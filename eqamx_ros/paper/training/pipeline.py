"""Train one of the paper's models into a run's folder."""

import math
import sys
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import torch
from lightning import seed_everything
from safetensors.torch import save

from eqamx_ros.core.errors import InputError
from eqamx_ros.core.files import write_atomically
from eqamx_ros.data.questions import QuestionLine
from eqamx_ros.model.config import CONFIG, ModelConfig
from eqamx_ros.paper import TUNED_BACKBONE
from eqamx_ros.paper.backbones.loading import choose_weights, fingerprint
from eqamx_ros.paper.training.export import CALIBRATED
from eqamx_ros.paper.training.features import Features, by_scene, read_split
from eqamx_ros.paper.training.learning import (
    FrozenLearning,
    PooledLearning,
    WholeLearning,
    answers_of,
    epochs,
    labels_of,
    network_options,
)
from eqamx_ros.paper.training.perception import Perception, perceive
from eqamx_ros.paper.training.recipe import PaperRecipe
from eqamx_ros.paper.training.scenes import read_records, suited_to, with_more_questions
from eqamx_ros.paper.vq_fusion import PaperNetwork
from eqamx_ros.training.recipe import Schedule
from eqamx_ros.training.run import Run, stage_weights
from eqamx_ros.training.stage import Table

FUSION = "fusion"  # the one stage that trains


@dataclass(frozen=True)
class _Plan:
    """All that has to be the same for a run to resume."""

    seed: int
    stages: dict[str, Schedule]
    recipe: PaperRecipe
    questions: int
    answers: dict[str, list[str]]


class PaperPipeline:
    """Starts a run, or continues the one in `out`."""

    def __init__(
        self,
        data: Path,
        out: Path,
        recipe: PaperRecipe,
        max_steps: int | None,
        device: torch.device,
        encoders: Path | None,
        devices: int = 1,
        nodes: int = 1,
    ) -> None:
        self._taught, self._held_out = _divide(data, recipe, max_steps)
        self._recipe = recipe = suited_to(recipe, self._taught)
        if recipe.spots:
            self._taught, self._held_out = (
                with_more_questions(part, recipe.more_questions) for part in (self._taught, self._held_out)
            )
        self._answers = answers_of(self._taught, recipe.tasks)
        steps = recipe.epochs * recipe.steps_per_epoch(len(self._taught))
        stages = {FUSION: Schedule(min(steps, max_steps or steps), recipe.batch, recipe.lr)}
        plan = _Plan(recipe.seed, stages, recipe, len(self._taught), self._answers)
        # A run keeps the weights that it started from, even if the published ones have since come in reach.
        earlier = ModelConfig.read(out) if (out / CONFIG).is_file() else None
        weights = earlier.encoders if earlier else choose_weights(recipe.kind, recipe.weights, encoders)
        self._run = Run(out, plan, device, devices, nodes)
        device = self._run.ranks.device
        self._features = Features(recipe.kind, weights, recipe.scale, out / "features", device, encoders)

    def train(self) -> None:
        """Embed, learn and calibrate."""
        recipe, run, backbone = self._recipe, self._run, self._features.backbone
        questions, cut = self._taught + self._held_out, len(self._taught)
        table, perception = labels_of(questions, self._answers), None
        if recipe.spots:
            features = self._features.by_word(questions, recipe.views, run.ranks)
            records = read_records(self._taught) or []
            perception = perceive(questions, features, recipe.views, records, recipe, backbone.reach)
            table |= perception.columns
        elif recipe.frozen:
            table["visual"], table["verbal"] = self._features.embed(questions, recipe.views, run.ranks)
        else:
            table["question"] = torch.arange(len(questions))
        lessons, held_out = (
            {key: column[part] for key, column in table.items()} for part in (slice(cut), slice(cut, None))
        )
        learning, options = self._learning(lessons, perception)
        run.ranks.once(lambda: self._describe(options).write(run.folder))
        share = math.ceil(recipe.batch / run.ranks.count)
        run.stage(FUSION, learning, lambda _: (learning, epochs(lessons, share)))
        run.ranks.once(lambda: self._finish(learning, held_out))

    def _describe(self, network: dict[str, Any]) -> ModelConfig:
        options = {
            "network": network,
            "scale": asdict(self._recipe.scale),
            "views": self._recipe.views,
            "frozen": self._recipe.frozen,
            "fingerprint": fingerprint(self._features.backbone),
        }
        return ModelConfig(self._recipe.kind, dict(self._features.weights), options)

    def _learning(
        self, lessons: Table, perception: Perception | None
    ) -> tuple[FrozenLearning, dict[str, Any]]:
        """With the arguments of its network."""
        recipe, backbone = self._recipe, self._features.backbone
        seed_everything(recipe.seed, verbose=False)
        if perception:
            pooled = PooledLearning(recipe, self._answers, lessons, perception)
            return pooled, pooled.options
        options = network_options(recipe, backbone.visual_dim, backbone.verbal_dim, self._answers)
        network = PaperNetwork(**options)
        if recipe.frozen:
            return FrozenLearning(network, recipe, lessons), options
        return WholeLearning(network, recipe, lessons, backbone, self._taught + self._held_out), options

    def _finish(self, learning: FrozenLearning, held_out: Table) -> None:
        if self._held_out:
            learning.to(self._run.ranks.device).calibrate(held_out)
        learning.cpu()
        if not self._recipe.frozen:
            write_atomically(self._run.folder / TUNED_BACKBONE, save(self._features.backbone.state_dict()))
        write_atomically(stage_weights(self._run.folder, CALIBRATED), save(learning.network.state_dict()))


def _divide(
    data: Path, recipe: PaperRecipe, max_steps: int | None
) -> tuple[list[QuestionLine], list[QuestionLine]]:
    """The questions to learn from, no more than the steps can draw, and those of the held-out scenes."""
    questions = [question for question in read_split(data, "train") if question.expected.task in recipe.tasks]
    if not questions:
        raise InputError(
            f"{data} has no {' or '.join(recipe.tasks)} question to train on; generate more scenes"
        )
    scenes = by_scene(questions[: max_steps * recipe.batch] if max_steps else questions)
    cut = len(scenes) - int(recipe.held_out * len(scenes))
    taught = [question for scene in scenes[:cut] for question in scene]
    tasks = {question.expected.task for question in taught}
    if missing := [task for task in recipe.tasks if task not in tasks]:
        print(
            f"Notice: no {', '.join(missing)} question is trained on, so none is answered.", file=sys.stderr
        )
    return taught, [
        question for scene in scenes[cut:] for question in scene if question.expected.task in tasks
    ]

"""Train many small models on one backbone's cached features, and keep what each got right."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import torch

from eqamx_ros.core.boxes import Floats
from eqamx_ros.core.files import write_atomically
from eqamx_ros.core.terms import PAPER_TASKS, VIEWS
from eqamx_ros.data.questions import QuestionLine
from eqamx_ros.paper.training.features import Features, by_scene
from eqamx_ros.paper.training.learning import (
    FrozenLearning,
    PooledLearning,
    answers_of,
    epochs,
    labels_of,
    network_options,
)
from eqamx_ros.paper.training.perception import Perception, perceive
from eqamx_ros.paper.training.recipe import PaperRecipe
from eqamx_ros.paper.training.scenes import read_records
from eqamx_ros.paper.vq_fusion import PaperNetwork
from eqamx_ros.training.stage import Table

CAMERAS = {"all": list(VIEWS), "ego": ["ego"], "exo": ["exo"], "none": []}
EACH_ALONE = tuple((str(task),) for task in PAPER_TASKS)
ALL_EIGHT = (tuple(map(str, PAPER_TASKS)),)
Groups = Sequence[Sequence[str]]  # of tasks; each has a model of its own


@dataclass(frozen=True)
class TrialResult:
    """What a trial's models got right. There is one for each seed and each group of tasks."""

    right: dict[str, Floats]  # by the cameras of the test: (seeds, questions), NaN where not asked
    codes_in_use: float  # in a codebook at the end of training, on average


class Trials:
    """Trains and tests models on one backbone's features. A finished trial is read back from `folder`."""

    def __init__(
        self,
        recipe: PaperRecipe,
        features: Features,
        train: list[QuestionLine],
        test: list[QuestionLine],
        seeds: Sequence[int],
        groups: Groups,
        folder: Path,
    ) -> None:
        self.recipe, self.features, self.train, self.test, self.seeds = recipe, features, train, test, seeds
        self.groups, self._folder, self._questions = groups, folder, train + test
        self._perceptions: dict[tuple[str, ...], Perception] = {}
        lines = [(item.scene, item.text, item.expected.answers) for item in self._questions]
        self._identity = hashlib.sha256(repr((features.identity, len(train), lines)).encode())

    def run(
        self,
        groups: Groups = (),
        situation: str = "",
        scenes: int | None = None,
        **changes: Any,
    ) -> TrialResult:
        """Train with `changes` to the recipe, on the first `scenes` of a `situation`, and test on it."""
        fitting = [item for item in self.train if situation in ("", item.expected.situation)]
        chosen = {id(item) for scene in by_scene(fitting)[:scenes] for item in scene}
        right = {name: np.full((len(self.seeds), len(self.test)), np.nan) for name in CAMERAS}
        usage = []
        for group in groups or self.groups:
            taught = [at for at, q in enumerate(self.train) if id(q) in chosen and q.expected.task in group]
            tasks = [task for task in group if any(self.train[at].expected.task == task for at in taught)]
            asked = [
                at
                for at, item in enumerate(self.test)
                if item.expected.task in tasks and situation in ("", item.expected.situation)
            ]
            for row, seed in enumerate(self.seeds if asked else ()):
                result = self._trial(replace(self.recipe, seed=seed, tasks=tasks, **changes), taught, asked)
                usage.append(result["codes_in_use"])
                for name in CAMERAS:
                    right[name][row, asked] = result["right"][name]
        return TrialResult(right, float(np.mean(usage or [0])))

    def _trial(self, recipe: PaperRecipe, taught: list[int], asked: list[int]) -> dict[str, Any]:
        digest = self._identity.copy()
        digest.update(repr((recipe, taught, asked)).encode())
        path = self._folder / f"{recipe.kind}-{digest.hexdigest()[:24]}.json"
        try:
            return json.loads(path.read_bytes())
        except (OSError, ValueError):
            result = self._train_and_test(recipe, taught, [len(self.train) + at for at in asked])
        write_atomically(path, json.dumps(result))
        return result

    def _train_and_test(self, recipe: PaperRecipe, taught: list[int], asked: list[int]) -> dict[str, Any]:
        answers = answers_of([self._questions[at] for at in taught], recipe.tasks)
        perception = self._perception(recipe.views or list(VIEWS)) if recipe.spots else None
        columns = perception.columns if perception else self._embeddings
        lessons = self._table(columns, taught, answers, recipe.views)
        torch.manual_seed(recipe.seed)
        if perception:
            learning: FrozenLearning = PooledLearning(recipe, answers, lessons, perception)
        else:
            dims = lessons["visual"].shape[-1], lessons["verbal"].shape[-1]
            learning = FrozenLearning(
                PaperNetwork(**network_options(recipe, *dims, answers)), recipe, lessons
            )
        _fit(learning, lessons)
        right = {}
        for name, views in CAMERAS.items():
            table, verdicts = self._table(columns, asked, answers, views), {}
            for number, (logits, names) in enumerate(
                zip(learning.predict(table), answers.values(), strict=True)
            ):
                rows = torch.tensor(asked)[table["task"] == number].tolist()
                for at, choice in zip(rows, logits.argmax(1).tolist(), strict=True):
                    verdicts[at] = int(names[choice] in self._questions[at].expected.answers)
            right[name] = [verdicts[at] for at in asked]
        return {"right": right, "codes_in_use": learning.network.adapter.perplexity()}

    def _table(
        self, columns: Table, rows: list[int], answers: dict[str, list[str]], views: Sequence[str]
    ) -> Table:
        visual = columns["visual"][rows][:, [VIEWS.index(view) for view in views]]
        table = labels_of([self._questions[at] for at in rows], answers)
        return table | {"visual": visual, "verbal": columns["verbal"][rows]}

    @cached_property
    def _embeddings(self) -> Table:
        splits = [self.features.embed(split, VIEWS) for split in (self.train, self.test)]
        return dict(zip(("visual", "verbal"), map(torch.cat, zip(*splits, strict=True)), strict=True))

    def _perception(self, views: list[str]) -> Perception:
        """The scenes' spots and words, by probes that learnt from `views` alone, for any seed or task."""
        if tuple(views) not in self._perceptions:
            features, records = self.features.by_word(self._questions, VIEWS), read_records(self.train) or []
            recipe, reach = replace(self.recipe, views=views), self.features.backbone.reach
            self._perceptions[tuple(views)] = perceive(
                self._questions, features, VIEWS, records, recipe, reach
            )
        return self._perceptions[tuple(views)]


def _fit(learning: FrozenLearning, lessons: Table) -> None:
    """What `eqamx train` does, without a Trainer, whose logs and set-up would outweigh so short a run."""
    recipe, setup = learning.recipe, learning.configure_optimizers()
    for batch in islice(epochs(lessons, recipe.batch), recipe.epochs * learning.steps_per_epoch):
        setup["optimizer"].zero_grad()
        torch.stack(list(learning.losses(batch).values())).sum().backward()
        setup["optimizer"].step()
        setup["lr_scheduler"]["scheduler"].step()

"""Run all the experiments at the scale that config/experiments.yaml sets."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import torch
from pydantic import NonNegativeInt, PositiveInt

from eqamx_ros.core.errors import InputError
from eqamx_ros.core.files import write_atomically
from eqamx_ros.core.resources import resource
from eqamx_ros.core.terms import VIEWS
from eqamx_ros.data.questions import QuestionLine
from eqamx_ros.model.config import PAPER_KINDS
from eqamx_ros.paper.backbones.loading import choose_weights
from eqamx_ros.paper.experiments import published, tables
from eqamx_ros.paper.experiments.grounded import compute_verdicts, read_verdicts
from eqamx_ros.paper.experiments.trials import ALL_EIGHT, EACH_ALONE, Trials
from eqamx_ros.paper.experiments.writing import write_results
from eqamx_ros.paper.training.features import Features, by_scene, read_split
from eqamx_ros.paper.training.recipe import PaperRecipe, read_paper_recipe
from eqamx_ros.paper.training.scenes import suited_to, with_more_questions
from eqamx_ros.training.recipe import read_settings, validated

_TRIALS = "trials"
_PARTS = ("comparison", "ablations")


class Experiments:
    """The paper's experiments. Features and trials are kept in `out`, so a second run does only the rest."""

    def __init__(
        self,
        data: Path,
        out: Path,
        config: Path | None,
        recipe: Path | None,
        device: torch.device,
        encoders: Path | None,
    ) -> None:
        self._out, self._device, self._encoders = out, device, encoders
        self._settings = _read_scale(config)
        recipes = {kind: _recipe(kind, recipe, self._settings["backbones"][kind]) for kind in PAPER_KINDS}
        self._scenes = {split: by_scene(read_split(data, split)) for split in ("train", "test")}
        if out.exists() and not (out / _TRIALS).is_dir() and (not out.is_dir() or any(out.iterdir())):
            raise InputError(f"{out} already exists and holds no experiments; choose another --out")
        taught = self._questions("train", max(self._settings[part]["train"] for part in _PARTS))
        spots = suited_to(recipes["clip"], taught).spots
        self._recipes = {kind: replace(recipe, spots=spots) for kind, recipe in recipes.items()}
        if spots:
            self._scenes["train"] = by_scene(with_more_questions(taught, recipes["clip"].more_questions))

    def run(self, grounded: Path | bool) -> None:
        """Write every table. `grounded` is a run of `eqamx eval`, or whether to ask the shipped model."""
        most = max(self._settings[part]["test"] for part in _PARTS)
        asked, folder = self._questions("test", most), self._out / _TRIALS
        verdicts = read_verdicts(grounded, asked) if isinstance(grounded, Path) else None
        write_atomically(folder / "README", "Delete this folder to train every model again.\n")
        features = {kind: self._features(recipe) for kind, recipe in self._recipes.items()}
        if grounded is True:
            verdicts = compute_verdicts(asked, folder, device=str(self._device), encoders=self._encoders)
        print("Comparing the backbones", flush=True)
        results = tables.backbones(
            {k: self._trials(k, features[k], "comparison") for k in PAPER_KINDS}, verdicts
        )
        write_results(results + self._ablations(features["clip"], verdicts), self._out)

    def _ablations(self, clip: Features, verdicts: list[bool] | None) -> list[tables.ResultTable]:
        print("Comparing gestures", flush=True)
        results = tables.gestures(tables.Comparison(self._trials("clip", clip, "ablations"), verdicts))
        large = self._trials("clip", clip, "ablations", epochs=self._settings["large_epochs"])
        for ablation in (tables.codebooks, tables.views, tables.tasks):
            print(f"Comparing {ablation.__name__}", flush=True)
            results += ablation(tables.Comparison(large, verdicts))
        return results

    def _features(self, recipe: PaperRecipe) -> Features:
        weights = choose_weights(recipe.kind, recipe.weights, self._encoders)
        return Features(
            recipe.kind, weights, recipe.scale, self._out / "features", self._device, self._encoders
        )

    def _trials(self, kind: str, features: Features, part: str, **changes: Any) -> Trials:
        train, test = (self._questions(split, self._settings[part][split]) for split in ("train", "test"))
        recipe = replace(self._recipes[kind], **changes)
        groups = EACH_ALONE if self._settings["each_task_alone"] else ALL_EIGHT
        return Trials(recipe, features, train, test, self._settings["seeds"], groups, self._out / _TRIALS)

    def _questions(self, split: str, scenes: int) -> list[QuestionLine]:
        return [question for scene in self._scenes[split][:scenes] for question in scene]


def _read_scale(path: Path | None) -> dict[str, Any]:
    settings = read_settings(resource("config") / "experiments.yaml", path)
    seeds = settings["seeds"]
    if not seeds or any(type(seed) is not int or seed < 0 or seeds.count(seed) > 1 for seed in seeds):
        raise InputError(f"{path} sets seeds to {seeds}; list different whole numbers, such as [1, 2, 3]")
    counts = dict[str, PositiveInt]
    limits: dict[str, Any] = {"comparison": counts, "ablations": counts, "large_epochs": PositiveInt}
    for key, limit in (limits | {"backbones": dict[str, dict[str, NonNegativeInt]]}).items():
        validated(limit, settings[key], path, key)
    return settings


def _recipe(kind: str, path: Path | None, scale: dict[str, Any]) -> PaperRecipe:
    recipe = read_paper_recipe(kind, path)
    if not recipe.frozen or not recipe.codebooks or any(recipe.embedding % n for n in published.CODEBOOKS):
        raise InputError(
            f"{path} does not suit the experiments; they need frozen: true, some codebooks, "
            f"and embeddings that {max(published.CODEBOOKS)} codebooks divide"
        )
    return replace(recipe, views=list(VIEWS), **scale)

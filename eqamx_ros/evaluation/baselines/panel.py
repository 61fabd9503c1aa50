"""Score baselines, an ablation and other models in the pass that scores the model."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import torch
from torch import Tensor
from torch.utils._pytree import tree_map

from eqamx_ros.core.answer import Answer
from eqamx_ros.core.errors import InputError
from eqamx_ros.core.images import Rgb
from eqamx_ros.engine.engine import Engine
from eqamx_ros.engine.scene import BlindScene, Scene
from eqamx_ros.engine.scene_cache import as_views
from eqamx_ros.engine.tracking import Tracks
from eqamx_ros.evaluation.baselines.rules import RuleBaseline
from eqamx_ros.evaluation.baselines.view_matching import ViewMatching
from eqamx_ros.evaluation.metrics import Metrics, summarize
from eqamx_ros.evaluation.predictions import Prediction
from eqamx_ros.evaluation.scoring import SceneQuestions, Scorable, predict
from eqamx_ros.model.encoders.cache import EncoderCache
from eqamx_ros.model.torchscript import unprofiled

QUESTION_ONLY, RULES, SHUFFLED = "question only", "parser and geometry", "codes shuffled"
_KEPT = ("macro_accuracy", "tasks", "accuracy", "grounding", "ambiguity")


@dataclass(frozen=True)
class _Combination:
    """A `Scorable` made of any `observe` and any `ask`."""

    observe: Callable[[Mapping[str, Rgb]], Any]
    ask: Callable[[Any, str], Answer]


class BaselinePanel:
    """Scores `engine` together with the baselines, if `baselines` is set, and the `others` by name.

    Grounded models share their frozen features, which are also kept in the folder `cache` if there is one.
    """

    def __init__(
        self, engine: Scorable, baselines: bool, others: Mapping[str, Scorable], cache: Path | None
    ) -> None:
        self._engine, self._baselines = engine, baselines
        self._scene: Any = None  # what the engine observed last
        self._others: dict[str, Any] = {}
        if baselines:
            if not isinstance(engine, Engine):
                raise InputError(
                    "--baselines needs a grounded model, such as the shipped one; give another --model"
                )
            self._others[RULES] = _Combination(lambda _: self._scene, RuleBaseline(engine).ask)
            self._others[SHUFFLED] = _Combination(
                lambda _: shuffle_codes(engine.network, self._scene), engine.ask
            )
        self._others |= others
        if others or cache:
            features = EncoderCache(cache)
            for model in (engine, *others.values()):
                if isinstance(model, Engine):  # a paper's model has encoders of its own
                    model.encoders.use_cache(features)
        self._scenes: list[SceneQuestions] = []
        self._predictions: dict[str, list[Prediction]] = defaultdict(list)
        self._matching = ViewMatching()

    def predict(self, scenes: Iterable[SceneQuestions]) -> Iterator[tuple[Prediction, Mapping[str, Rgb]]]:
        """The engine's predictions, as `scoring.predict` gives them. The others' are kept for `metrics`."""
        watched: Any = _Combination(self._observe, self._engine.ask)
        for scene in scenes:
            yield from predict(watched, [scene])
            self._scenes.append(scene)
            for name, other in self._others.items():
                self._predictions[name] += (prediction for prediction, _ in predict(other, [scene]))
            if self._baselines and isinstance(self._scene, Scene):
                self._matching.add(self._scene, scene.images)

    def metrics(self, predictions: Sequence[Prediction]) -> Metrics:
        """The keys `alongside` and `view_matching` of `metrics.json`. `predictions` are the engine's."""
        blind = {}
        if self._baselines:
            from eqamx_ros.evaluation.baselines.question_only import guess_blind  # slow to import

            blind[QUESTION_ONLY] = guess_blind(self._scenes)
        alongside = {}
        for name, theirs in (blind | self._predictions).items():
            # Where no task is labelled, all count a question under the task that the engine took it for.
            pairs = zip(theirs, predictions, strict=True)
            whole = summarize([replace(a, expected=replace(a.expected, task=b.task)) for a, b in pairs])
            alongside[name] = {key: whole[key] for key in _KEPT}
        found = {"alongside": alongside, "view_matching": self._matching.metrics()}
        return {key: value for key, value in found.items() if value}

    def _observe(self, images: Mapping[str, Rgb]) -> Any:
        self._scene = self._engine.observe(images)
        return self._scene


@torch.no_grad()
def shuffle_codes(network: Any, scene: Scene | BlindScene) -> Scene | BlindScene:
    """The scene with each box given the codes of a random box of its view, and the views fused anew."""
    if isinstance(scene, BlindScene):
        return scene
    views = as_views({view: poses[0] for view, poses in scene.poses.items()})
    with unprofiled():
        views = tree_map(lambda tensor: tensor.to(network.words.detector.device), views)
        codes = network.encode(views.detections)
        order = torch.randperm(codes.shape[1], generator=torch.Generator().manual_seed(0))
        tracks = Tracks(ids=tuple(range(len(scene.members))))
        return Scene.of(
            scene.frames,
            scene.poses,
            tree_map(Tensor.cpu, network.fuse(views, codes[:, order])),
            scene.blind,
            tracks,
            scene.segmenter,
        )

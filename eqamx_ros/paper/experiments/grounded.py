"""What the grounded model gets right of the same questions."""

import hashlib
import json
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

from tqdm import tqdm

from eqamx_ros.core.errors import InputError
from eqamx_ros.core.files import write_atomically
from eqamx_ros.core.resources import resource
from eqamx_ros.core.terms import VIEWS
from eqamx_ros.data.questions import QuestionLine
from eqamx_ros.engine.engine import Engine
from eqamx_ros.evaluation.results import read_run
from eqamx_ros.evaluation.scoring import SceneQuestions, predict
from eqamx_ros.model.config import ModelConfig
from eqamx_ros.paper.training.features import by_scene


def read_verdicts(run: Path, questions: Sequence[QuestionLine]) -> list[bool]:
    """Whether the grounded model got each question right, from the folder of `eqamx eval` or a file in it."""
    folder = run.parent if run.is_file() else run
    right = {
        (record["scene"], record["question"]): bool(record["right"])
        for record in read_run(folder).records
        if not record["aside"] and len(record["cameras"]) == len(VIEWS)
    }
    for question in questions:
        if (question.scene, question.text) not in right:
            raise InputError(
                f"{folder} has no answer from all three views to {question.source}; "
                "run `eqamx eval` on the whole test split of this dataset"
            )
    return [right[question.scene, question.text] for question in questions]


def compute_verdicts(questions: Sequence[QuestionLine], folder: Path, **options: Any) -> list[bool]:
    """Ask the shipped model, keeping each scene's verdicts in `folder`. `options` go to `Engine.load`."""
    engine, model = cache(lambda: Engine.load(**options)), ModelConfig.read(resource("models")).checksums
    verdicts = []
    for scene in tqdm(by_scene(questions), "The grounded model", leave=False, disable=None):
        key = repr((model, [(item.scene, item.text, item.expected) for item in scene]))
        path = folder / f"grounded-{hashlib.sha256(key.encode()).hexdigest()[:24]}.json"
        if not path.is_file():
            asked = SceneQuestions(scene[0].scene, scene[0].images, [(item, False) for item in scene])
            write_atomically(path, json.dumps([bool(item.right) for item, _ in predict(engine(), [asked])]))
        verdicts += json.loads(path.read_bytes())
    return verdicts

"""Keep some scenes from training, and show what training did to them."""

import random
from collections.abc import Mapping, Sequence
from dataclasses import replace

from eqamx_ros.core.errors import InputError
from eqamx_ros.evaluation.accuracy import share
from eqamx_ros.evaluation.figures import FigureTable, fraction
from eqamx_ros.evaluation.predictions import Prediction
from eqamx_ros.evaluation.scoring import SceneQuestions


def divide(
    scenes: Sequence[SceneQuestions], held_out: float, seed: int
) -> tuple[list[SceneQuestions], list[SceneQuestions]]:
    """The labelled lines to teach, and those to check by. A `scene`, or a set of pictures, is not split."""
    if not 0 <= held_out < 1:
        raise InputError(
            f"--held-out {held_out:g} is no share of the scenes; give 0 or more, and less than 1"
        )
    labelled = [
        replace(s, questions=[pair for pair in s.questions if pair[0].expected.status]) for s in scenes
    ]
    named = [(scene.questions[0][0].scene or scene.name, scene) for scene in labelled if scene.questions]
    if not named:
        raise InputError('no line has a label to learn from; give each an "answer", a "box" or a "status"')
    names = list(dict.fromkeys(name for name, _ in named))
    kept = set(random.Random(seed).sample(names, min(round(held_out * len(names)), len(names) - 1)))
    return [s for name, s in named if name not in kept], [s for name, s in named if name in kept]


def change_table(
    before: Mapping[str, Sequence[Prediction]], after: Mapping[str, Sequence[Prediction]]
) -> FigureTable:
    """For each set of lines, how many answers and how many boxes are right."""
    rows = []
    for lines in before:
        for title, verdict in (("answers", "right"), ("boxes", "grounded")):
            old, new = (share(getattr(item, verdict) for item in run[lines]) for run in (before, after))
            rows += [[f"{lines}: {title}", fraction(old), fraction(new)]] * bool(old["total"])
    return FigureTable(["Right", "Before", "After"], rows)

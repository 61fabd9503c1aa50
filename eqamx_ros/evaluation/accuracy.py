"""Plain and macro accuracy, with intervals from resampling whole scenes."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from eqamx_ros.evaluation.predictions import Prediction

MIN_OCCURRENCES = 5  # the recall of a rarer answer is mostly noise
_RESAMPLES = 1000


def share(verdicts: Iterable[bool | None]) -> dict[str, Any]:
    """The `count` of true verdicts, the `total` that are not None, and their ratio `share`, or None."""
    decided = [bool(verdict) for verdict in verdicts if verdict is not None]
    return {
        "share": sum(decided) / len(decided) if decided else None,
        "count": sum(decided),
        "total": len(decided),
    }


def task_accuracy(predictions: Sequence[Prediction]) -> dict[str, Any]:
    """One task's macro accuracy with its interval, and its plain accuracy.

    Macro accuracy is the mean recall over the answers that occur often enough, or the plain one if none does.
    """
    occurrences = Counter(item.wanted for item in predictions if item.expected.answers)
    frequent = {answer for answer, count in occurrences.items() if count >= MIN_OCCURRENCES}
    counted = [item for item in predictions if item.wanted in frequent] or predictions
    mean, interval = mean_with_interval(
        [bool(item.right) for item in counted],
        [item.scene for item in counted],
        [item.wanted for item in counted] if frequent else None,
    )
    return {
        "macro_accuracy": mean,
        "interval": interval,
        "answers_averaged": len(frequent),
        "accuracy": share(item.right for item in predictions),
    }


def mean_with_interval(
    values: Sequence[float], scenes: Sequence[str], classes: Sequence[str] | None = None
) -> tuple[float, list[float] | None]:
    """The mean of `values`, and its 95% percentile bootstrap interval (None for one scene).

    `scenes` and `classes` label each value. With `classes`, it is the mean of the classes' means. Scenes are
    drawn whole, because questions about one scene fail together.
    """
    numbers = np.asarray(values, dtype=float)
    scene_of = np.unique(scenes, return_inverse=True)[1]
    class_of = np.unique(classes or [""] * len(values), return_inverse=True)[1]

    def mean(weights: np.ndarray) -> float:
        totals = np.bincount(class_of, weights)
        return float((np.bincount(class_of, weights * numbers)[totals > 0] / totals[totals > 0]).mean())

    count, random = int(scene_of.max()) + 1, np.random.default_rng(0)
    if count == 1:
        return mean(np.ones_like(numbers)), None
    draws = (np.bincount(random.integers(count, size=count), minlength=count) for _ in range(_RESAMPLES))
    means = [mean(draw[scene_of]) for draw in draws]
    return mean(np.ones_like(numbers)), np.percentile(means, [2.5, 97.5]).tolist()

"""Macro accuracy over several seeds, with intervals that carry over to means and paired differences."""

import zlib
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from eqamx_ros.core.boxes import Floats
from eqamx_ros.core.terms import PAPER_TASKS
from eqamx_ros.data.questions import QuestionLine
from eqamx_ros.evaluation.accuracy import MIN_OCCURRENCES

MEAN = "Mean"
COLUMNS = (*map(str, PAPER_TASKS), MEAN)
_RESAMPLES = 2000


@dataclass(frozen=True)
class Estimate:
    """A figure in percent, and what it was in each resample of the scenes and the seeds."""

    value: float
    resamples: Floats | None = None

    def __sub__(self, other: "Estimate") -> "Estimate":
        paired = (
            None if self.resamples is None or other.resamples is None else self.resamples - other.resamples
        )
        return Estimate(self.value - other.value, paired)

    @property
    def interval(self) -> tuple[float, float] | None:
        """The middle 95% of the resamples that held a question."""
        if self.resamples is None:
            return None
        low, high = np.nanpercentile(self.resamples, [2.5, 97.5])
        return float(low), float(high)


Scores = dict[str, Estimate]  # by column


def with_mean(scores: Scores) -> Scores:
    """The scores with their mean, which is added only if all eight tasks are there, so that rows compare."""
    if len(scores) < len(PAPER_TASKS):
        return scores
    resamples = [score.resamples for score in scores.values() if score.resamples is not None]
    value = float(np.mean([score.value for score in scores.values()]))
    return scores | {MEAN: Estimate(value, np.mean(resamples, 0) if resamples else None)}


def difference(first: Scores, second: Scores) -> Scores:
    """`first` less `second`. It is paired if both came from one `Scorer`."""
    return {column: first[column] - second[column] for column in first if column in second}


class Scorer:
    """Scores trials, on the same resamples of the scenes for every row of a table."""

    def __init__(self, questions: Sequence[QuestionLine]) -> None:
        self._expected = [question.expected for question in questions]
        self._scene = np.unique([str(question.images) for question in questions], return_inverse=True)[1]
        scenes = int(self._scene.max()) + 1
        drawn = np.random.default_rng(0).multinomial(scenes, np.full(scenes, 1 / scenes), _RESAMPLES)
        self._weights = np.vstack([np.ones(scenes), drawn])  # the first row is the test set itself

    def score(self, right: Floats) -> Scores:
        """Each task's estimate from `right` (seeds, questions), which is NaN where not asked."""
        scores = {}
        for task in map(str, PAPER_TASKS):
            rows = [at for at, item in enumerate(self._expected) if item.task == task and right[0, at] >= 0]
            if rows:
                scores[task] = self._macro(right, rows)
        return with_mean(scores)

    def _macro(self, right: Floats, rows: list[int]) -> Estimate:
        counts = Counter(self._expected[row].answers[0] for row in rows)
        frequent = [row for row in rows if counts[self._expected[row].answers[0]] >= MIN_OCCURRENCES]
        # As in `eqamx eval`, unless the test set is so small that a few answers would stand for them all.
        rows = frequent if 2 * len(frequent) >= len(rows) else rows
        verdicts = right[:, rows]
        class_of = np.unique([self._expected[row].answers[0] for row in rows], return_inverse=True)[1]
        members = np.eye(class_of.max() + 1)[class_of]  # (questions, classes)
        weights = self._weights[:, self._scene[rows]]  # (resamples, questions)
        # Each row draws its own seeds: two models that share a seed's number share little else.
        seeds, random = len(right), np.random.default_rng(zlib.crc32(verdicts.tobytes()))
        shares = np.vstack([np.ones(seeds), random.multinomial(seeds, np.full(seeds, 1 / seeds), _RESAMPLES)])
        totals, hits = weights @ members, (weights * (shares @ verdicts / seeds)) @ members
        with np.errstate(invalid="ignore"):
            means = 100 * (hits / totals.clip(1)).sum(1) / (totals > 0).sum(1)
        return Estimate(float(means[0]), means[1:])

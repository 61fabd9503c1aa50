"""Everything that `metrics.json` holds."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np

from eqamx_ros.core.terms import Status, Task
from eqamx_ros.evaluation.accuracy import MIN_OCCURRENCES, mean_with_interval, share, task_accuracy
from eqamx_ros.evaluation.predictions import Prediction

Metrics = dict[str, Any]

SURE = 0.8  # the confidence from which a robot is taken to act on an answer
_CALIBRATION_BINS = 10
_CONFUSIONS = 20
_BREAKDOWNS: dict[str, Callable[[Prediction], str]] = {
    "situation": lambda item: item.expected.situation,
    "environment": lambda item: item.expected.environment,
    "cameras": lambda item: "+".join(item.cameras),
}


def summarize(predictions: Sequence[Prediction]) -> Metrics:
    """The metrics of a run. docs/evaluation.md defines each."""
    labelled = [item for item in predictions if item.right is not None]
    scored = [item for item in labelled if not item.aside]
    answerable = [item for item in scored if item.expected.status != Status.AMBIGUOUS]
    guessed = [item for item in scored if item.expected.status == Status.ANSWERED]
    answered = [item for item in scored if item.answer.status == Status.ANSWERED]
    tasks = _by_task(answerable)
    return {
        "macro_accuracy": {task: result["macro_accuracy"] for task, result in tasks.items()},
        "questions": len(predictions),
        "scenes": len({item.scene for item in predictions}),
        "accuracy": _accuracy(scored),
        "sure": share(map(_is_sure, answered)),
        "wrong_when_sure": share(not item.right for item in answered if _is_sure(item)),
        "grounding": share(item.grounded for item in scored),
        "best_guess": share(item.guess_right for item in guessed),
        "abstentions": share(item.answer.status != Status.ANSWERED for item in guessed),
        "ambiguity": _ambiguity(labelled),
        "referent_in_several_views": share(
            len({seen.view for seen in item.referent}) > 1
            for item in predictions
            if len(item.cameras) > 1 and item.referent
        ),
        "tasks": tasks,
        "breakdowns": {name: _breakdown(scored, key) for name, key in _BREAKDOWNS.items()},
        "calibration": _calibration(guessed),
        "confusions": _confusions(scored),
        "statuses": dict(Counter(str(item.answer.status) for item in predictions).most_common()),
        "latency": _seconds(item.latency for item in predictions),
        "perception": _seconds(item.perception for item in predictions),
        "notes": _notes(tasks, len(predictions) - len(labelled)),
    }


def _is_sure(item: Prediction) -> bool:
    return item.answer.confidence >= SURE


def _groups(
    predictions: Sequence[Prediction], key: Callable[[Prediction], str]
) -> dict[str, list[Prediction]]:
    groups = defaultdict(list)
    for item in predictions:
        groups[key(item)].append(item)
    return {name: groups[name] for name in sorted(groups) if name}


def _by_task(predictions: Sequence[Prediction]) -> Metrics:
    groups = _groups(predictions, lambda item: item.task)
    order = dict.fromkeys([*map(str, Task), *groups])
    return {task: task_accuracy(groups[task]) for task in order if task in groups}


def _accuracy(scored: Sequence[Prediction]) -> Metrics:
    verdicts = [bool(item.right) for item in scored]
    interval = mean_with_interval(verdicts, [item.scene for item in scored])[1] if scored else None
    return share(verdicts) | {"interval": interval}


def _ambiguity(labelled: Sequence[Prediction]) -> Metrics:
    """The share of questions that are labelled ambiguous, and how often the model says so of each kind."""
    pairs = [
        (item.expected.status == Status.AMBIGUOUS, item.answer.status == Status.AMBIGUOUS)
        for item in labelled
    ]
    return {
        "marked": share(marked for marked, _ in pairs),
        "said_when_marked": share(said for marked, said in pairs if marked),
        "said_when_not_marked": share(said for marked, said in pairs if not marked),
    }


def _breakdown(scored: Sequence[Prediction], key: Callable[[Prediction], str]) -> Metrics:
    return {
        name: {
            "accuracy": share(item.right for item in group),
            "grounding": share(item.grounded for item in group),
            "tasks": {
                task: share(item.right for item in part)
                for task, part in _groups(group, lambda item: item.task).items()
            },
        }
        for name, group in _groups(scored, key).items()
    }


def _calibration(guessed: Sequence[Prediction]) -> Metrics:
    """The expected calibration error of `confidence`, and its bins.

    Confidence is the probability that the value is right, so best guesses count, and lines with only a box do
    not.
    """
    valued = [item for item in guessed if item.expected.answers and item.answer.value]
    confidence = np.array([item.answer.confidence for item in valued], dtype=float)
    right = np.array([item.guess_right for item in valued], dtype=float)
    bin_of = np.clip((confidence * _CALIBRATION_BINS).astype(int), 0, _CALIBRATION_BINS - 1)
    bins = [
        {
            "confidence": float(confidence[mask].mean()),
            "accuracy": float(right[mask].mean()),
            "total": int(mask.sum()),
        }
        for mask in (bin_of == index for index in np.unique(bin_of))
    ]
    gaps = sum(abs(item["confidence"] - item["accuracy"]) * item["total"] for item in bins)
    return {"expected_error": gaps / len(valued) if valued else None, "total": len(valued), "bins": bins}


def _confusions(scored: Sequence[Prediction]) -> list[Metrics]:
    """The commonest pairs of an expected and a given answer, by task."""

    def pair(item: Prediction) -> tuple[str, str]:
        if item.box_decides and item.value_right is not False:
            return "the labelled box", "another box" if item.answer.status == Status.ANSWERED else item.said
        return item.wanted, item.said

    counts = Counter((item.task, *pair(item)) for item in scored if not item.right)
    return [
        {"task": task, "expected": wanted, "answered": said, "count": count}
        for (task, wanted, said), count in counts.most_common(_CONFUSIONS)
    ]


def _seconds(durations: Iterable[float | None]) -> Metrics | None:
    known = [duration for duration in durations if duration is not None]
    if not known:
        return None
    return dict(zip(("median", "p95", "max"), np.percentile(known, [50, 95, 100]).tolist(), strict=True))


def _notes(tasks: Metrics, unlabelled: int) -> list[str]:
    notes = []
    if plain := [task for task, result in tasks.items() if not result["answers_averaged"]]:
        notes.append(
            f"No answer occurs {MIN_OCCURRENCES} times in {', '.join(plain)}, "
            "so plain accuracy stands in for macro accuracy there."
        )
    if unlabelled:
        notes.append(f"Questions with no expected answer, which are not scored: {unlabelled}.")
    return notes

"""What changed between two runs, question by question."""

from collections import Counter
from dataclasses import dataclass

from eqamx_ros.core.errors import InputError
from eqamx_ros.evaluation.accuracy import mean_with_interval
from eqamx_ros.evaluation.figures import FigureTable, headline, percent, span
from eqamx_ros.evaluation.results import EvalRun


@dataclass(frozen=True)
class RunComparison:
    """Two runs and their differences. A question is a pair of indices into their `records`."""

    old: EvalRun
    new: EvalRun
    broken: list[tuple[int, int]]
    fixed: list[tuple[int, int]]
    verdict: str
    tables: list[FigureTable]


def compare_runs(old: EvalRun, new: EvalRun) -> RunComparison:
    """Pair the questions that both runs asked, and find those that were fixed and broken."""
    before, after = _indices(old), _indices(new)
    shared = [(before[key], index) for key, index in after.items() if key in before]
    if not shared:
        raise InputError("the two runs share no question; compare runs of the same questions or the same bag")
    changes = {
        (first, second): new.records[second]["right"] - old.records[first]["right"]
        for first, second in shared
        if None not in (old.records[first]["right"], new.records[second]["right"])
        and not new.records[second]["aside"]
    }
    broken, fixed = ([pair for pair, change in changes.items() if change == sign] for sign in (-1, 1))
    if changes:
        scenes = [new.records[second]["scene"] for _, second in changes]
        verdict = _verdict(list(changes.values()), scenes)
    else:
        verdict = "No question has an expected answer in both runs, so neither can be called better."
    return RunComparison(old, new, broken, fixed, verdict, [_tasks(old, new), _headlines(old, new)])


def _indices(run: EvalRun) -> dict[tuple[str, str, int], int]:
    """Each record's index by its scene or time, its words, and how often they were said there before."""
    repeats: Counter[tuple[str, str]] = Counter()
    indices = {}
    for index, record in enumerate(run.records):
        key = (record["scene"] if record["time"] is None else f"{record['time']:.1f}", record["question"])
        indices[(*key, repeats[key])] = index
        repeats[key] += 1
    return indices


def _verdict(changes: list[int], scenes: list[str]) -> str:
    mean, interval = mean_with_interval(changes, scenes)
    fixed, broken = changes.count(1), changes.count(-1)
    counts = f"Of {len(changes)} shared questions, the new run fixes {fixed} and breaks {broken}"
    if interval is None or not any(changes):
        return f"{counts}."
    meaning = "better" if interval[0] > 0 else "worse" if interval[1] < 0 else "not clearly better or worse"
    return f"{counts}: {100 * mean:+.1f} points (95% interval {span(interval)}). It is {meaning}."


def _tasks(old: EvalRun, new: EvalRun) -> FigureTable:
    before, after = old.metrics["macro_accuracy"], new.metrics["macro_accuracy"]
    rows = []
    for task in before | after:
        change = f"{100 * (after[task] - before[task]):+.1f}" if task in before and task in after else "-"
        rows.append([task, percent(before.get(task)), percent(after.get(task)), change])
    return FigureTable(["Macro accuracy", "Old", "New", "Points"], rows)


def _headlines(old: EvalRun, new: EvalRun) -> FigureTable:
    before, after = headline(old.metrics), headline(new.metrics)
    rows = [[name, before.get(name, "-"), after.get(name, "-")] for name in before | after]
    return FigureTable(["Whole run", "Old", "New"], rows)

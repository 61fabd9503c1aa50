"""Which models each of the paper's tables compares."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from eqamx_ros.core.terms import PAPER_TASKS
from eqamx_ros.paper import JOINT_KINDS
from eqamx_ros.paper.experiments import published
from eqamx_ros.paper.experiments.estimates import Estimate, Scorer, Scores, difference, with_mean
from eqamx_ros.paper.experiments.trials import CAMERAS, Trials
from eqamx_ros.paper.training.features import by_scene
from eqamx_ros.paper.training.learning import answers_of

CHANCE = "Chance"
_GROUNDED = "Grounded model"
_NAMES = {"dual_encoder": "Dual Encoder", "clip": "CLIP", "visualbert": "VisualBERT", "vilt": "ViLT"}
_SITUATIONS = {"no_human": "no person", "gaze": "gaze", "point": "pointing", "both": "gaze and pointing"}
_TASKS = [str(task) for task in PAPER_TASKS]


@dataclass(frozen=True)
class Row:
    """Our figures, and the paper's for the same setting on its own data."""

    label: str
    ours: Scores
    paper: Scores = field(default_factory=dict)


@dataclass(frozen=True)
class ResultTable:
    """`name` is that of its plot. With `gains`, the figures are differences."""

    name: str
    title: str
    notes: list[str]
    rows: list[Row]
    gains: bool = False


class Comparison:
    """Scores trials on their test questions, beside chance and the `grounded` model's verdicts on them."""

    def __init__(self, trials: Trials, grounded: Sequence[bool] | None) -> None:
        self.trials, self.scorer = trials, Scorer(trials.test)
        self.grounded = None if grounded is None else np.array([grounded[: len(trials.test)]], float)

    def row(self, label: str, paper: published.Figures, cameras: str = "all", **trial: Any) -> Row:
        """Train, or read back, and score."""
        return Row(label, self.scorer.score(self.trials.run(**trial).right[cameras]), _scores(paper))

    def chance(self) -> Row:
        """A uniform guess among a task's answers."""
        answers = answers_of(self.trials.train, _TASKS)
        return Row(CHANCE, _scores({task: 100 / len(names) for task, names in answers.items()}))

    def yardsticks(self) -> list[Row]:
        """The rows that end a table."""
        grounded = [] if self.grounded is None else [Row(_GROUNDED, self.scorer.score(self.grounded))]
        return [*grounded, self.chance()]


def backbones(by_kind: Mapping[str, Trials], grounded: Sequence[bool] | None) -> list[ResultTable]:
    """Table 3, and its differences."""
    rows, gains, notes = [], [], []
    for kind, trials in by_kind.items():
        comparison, (without, with_vq) = Comparison(trials, grounded), published.BACKBONES[kind]
        plain = comparison.row(_NAMES[kind], without, codebooks=0)
        quantized = comparison.row(f"{_NAMES[kind]} with VQ", with_vq)
        rows += [plain, quantized]
        gains.append(_gain(_NAMES[kind], quantized, plain))
        notes.append(
            f"{_origin(trials)} Codes in use: {trials.run().codes_in_use:.0f} of {trials.recipe.codes}."
        )
    notes.append(f"{_extent(trials)} The paper's figures with VQ are the best of four numbers of codebooks.")
    return [
        ResultTable("backbones", "Table 3: with and without VQ", notes, rows + comparison.yardsticks()),
        ResultTable("backbones-gain", "Table 3: what VQ adds", notes, gains, gains=True),
    ]


def gestures(comparison: Comparison) -> list[ResultTable]:
    """Table 4."""
    trials, rows = comparison.trials, []
    counts = [len(by_scene([q for q in trials.train if q.expected.situation == s])) for s in _SITUATIONS]
    scenes = min(filter(None, counts), default=0)
    for situation, label in _SITUATIONS.items():
        right = trials.run(situation=situation, scenes=scenes).right["all"]
        ours = comparison.scorer.score(right)
        rows.append(Row(f"CLIP with VQ, {label}", ours, _scores(published.GESTURES[situation])))
        if comparison.grounded is not None:
            same = np.where(np.isnan(right[:1]), np.nan, comparison.grounded)
            rows.append(Row(f"{_GROUNDED}, {label}", comparison.scorer.score(same)))
    notes = [
        _origin(trials),
        f"CLIP is trained for {trials.recipe.epochs} epochs on {scenes} scenes of each situation, the most "
        f"that all have, with {len(trials.seeds)} seeds, and tested on that situation's test scenes.",
    ]
    return [ResultTable("gestures", "Table 4: gestures", notes, [*rows, comparison.chance()])]


def codebooks(comparison: Comparison) -> list[ResultTable]:
    """Table 5, and its differences."""
    trials = comparison.trials
    plain = comparison.row("No VQ", published.CLIP_WITHOUT_VQ, codebooks=0)
    rows = [comparison.row(f"{n} codebooks", paper, codebooks=n) for n, paper in published.CODEBOOKS.items()]
    best = {task: max(row.ours[task].value for row in rows) for task in _TASKS if task in plain.ours}
    picked = Row("The best of the four, picked on the test set", _scores(best), _scores(published.CLIP))
    used = ", ".join(f"{trials.run(codebooks=n).codes_in_use:.0f}" for n in published.CODEBOOKS)
    notes = [_origin(trials), _extent(trials, False), f"Codes in use: {used} of {trials.recipe.codes}."]
    gains = [_gain(row.label, row, plain) for row in (*rows, picked)]
    return [
        ResultTable("codebooks", "Table 5: codebooks", notes, [plain, *rows, *comparison.yardsticks()]),
        ResultTable("codebooks-gain", "Table 5: what VQ adds", notes[:2], gains, gains=True),
    ]


def views(comparison: Comparison) -> list[ResultTable]:
    """Table 6, and its differences."""
    rows = [
        comparison.row(
            "Words alone" if train == "none" else f"Trained on {train}, tested on {test}",
            paper,
            test,
            views=CAMERAS[train],
        )
        for (train, test), paper in published.VIEWS.items()
    ]
    notes = [_origin(comparison.trials), _extent(comparison.trials), "The paper reads words alone with BERT."]
    gains = [_gain(row.label, row, rows[0]) for row in rows[1:]]
    return [
        ResultTable("views", "Table 6: words alone, and camera views", notes, rows + comparison.yardsticks()),
        ResultTable("views-gain", "Table 6: what pictures add to the words", notes, gains, gains=True),
    ]


def tasks(comparison: Comparison) -> list[ResultTable]:
    """Table 7."""
    rows = [comparison.row("Each task alone", published.CLIP)]
    rows += [
        comparison.row(" + ".join(paper), paper, groups=[list(paper)]) for paper in published.TASK_GROUPS
    ]
    rows.append(comparison.row("All eight", {}, groups=[_TASKS]))
    notes = [_origin(comparison.trials), _extent(comparison.trials)]
    return [ResultTable("tasks", "Table 7: one task against many", notes, rows + comparison.yardsticks())]


def _scores(figures: published.Figures) -> Scores:
    return with_mean({task: Estimate(figure) for task, figure in figures.items()})


def _gain(label: str, row: Row, base: Row) -> Row:
    return Row(label, difference(row.ours, base.ours), difference(row.paper, base.paper))


def _origin(trials: Trials) -> str:
    recipe, (width, height) = trials.recipe, trials.features.backbone.picture_size
    weights = " and ".join(f"`{name}`" for name in dict.fromkeys(trials.features.weights.values()))
    stand_in = ", in place of its published weights" if trials.features.substituted else ""
    cut = f", cut to its first {recipe.layers} layers" if recipe.layers and recipe.kind in JOINT_KINDS else ""
    return f"{_NAMES[recipe.kind]} is {weights}{stand_in}: frozen{cut}, on pictures of {width}x{height}."


def _extent(trials: Trials, codebooks: bool = True) -> str:
    train, test = (
        f"{len(by_scene(part))} scenes ({len(part):,} questions)" for part in (trials.train, trials.test)
    )
    setting = f" VQ has {trials.recipe.codebooks} codebooks." if codebooks else ""
    effort = f"for {trials.recipe.epochs} epochs with {len(trials.seeds)} seeds"
    return f"Trained on {train} {effort}, and tested on {test}.{setting}"

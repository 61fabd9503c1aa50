"""Which models each of the paper's tables compares."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from eqamx_ros.core.terms import PAPER_TASKS
from eqamx_ros.paper import JOINT_KINDS
from eqamx_ros.paper.experiments import published
from eqamx_ros.paper.experiments.estimates import Estimate, Scorer, Scores, difference, with_mean
from eqamx_ros.paper.experiments.trials import ALL_EIGHT, CAMERAS, EACH_ALONE, Trials
from eqamx_ros.paper.training.features import by_scene
from eqamx_ros.paper.training.learning import answers_of

CHANCE = "Chance"
_GROUNDED = "Grounded model"
_NAMES = {"dual_encoder": "Dual Encoder", "clip": "CLIP", "visualbert": "VisualBERT", "vilt": "ViLT"}
_SITUATIONS = {"no_human": "no person", "gaze": "gaze", "point": "pointing", "both": "gaze and pointing"}
_TASKS = [str(task) for task in PAPER_TASKS]


@dataclass(frozen=True)
class TableRow:
    """Our figures, and the paper's for the same setting on its own data."""

    label: str
    ours: Scores
    paper: Scores = field(default_factory=dict)


@dataclass(frozen=True)
class ResultTable:
    """One table of results, whose plot has this `name`. With `gains`, the figures are differences."""

    name: str
    title: str
    notes: list[str]
    rows: list[TableRow]
    gains: bool = False


class Comparison:
    """Scores trials on their test questions, beside chance and the `grounded` model's verdicts on them."""

    def __init__(self, trials: Trials, grounded: Sequence[bool] | None) -> None:
        self.trials, self.scorer = trials, Scorer(trials.test)
        self.grounded = None if grounded is None else np.array([grounded[: len(trials.test)]], float)

    def row(self, label: str, paper: published.Figures, cameras: str = "all", **trial: Any) -> TableRow:
        """Train, or read back, and score."""
        return TableRow(label, self.scorer.score(self.trials.run(**trial).right[cameras]), _scores(paper))

    def chance(self) -> TableRow:
        """A uniform guess among a task's answers."""
        answers = answers_of(self.trials.train, _TASKS)
        return TableRow(CHANCE, _scores({task: 100 / len(names) for task, names in answers.items()}))

    def yardsticks(self) -> list[TableRow]:
        """The rows that end a table."""
        grounded = [] if self.grounded is None else [TableRow(_GROUNDED, self.scorer.score(self.grounded))]
        return [*grounded, self.chance()]


def backbones(by_kind: Mapping[str, Trials], grounded: Sequence[bool] | None) -> list[ResultTable]:
    """Table 3, and its differences."""
    rows, gains, seen, notes, used = [], [], [], [], []
    # A joint backbone reads no word without a picture, so the Dual Encoder's BERT stands in.
    blind = {
        kind: Comparison(by_kind[kind], None).row(f"Words alone, by {reader}", {}, "none", views=[])
        for kind, reader in (("dual_encoder", "BERT"), ("clip", "CLIP"))
    }
    for kind, trials in by_kind.items():
        comparison, (without, with_vq) = Comparison(trials, grounded), published.BACKBONES[kind]
        plain = comparison.row(_NAMES[kind], without, codebooks=0)
        quantized = comparison.row(f"{_NAMES[kind]} with VQ", with_vq)
        rows += [plain, quantized]
        gains.append(_gain(_NAMES[kind], quantized, plain))
        seen += [_gain(row.label, row, blind.get(kind, blind["dual_encoder"])) for row in (plain, quantized)]
        notes.append(_origin(trials))
        used.append(f"{trials.run().codes_in_use:.0f} ({_NAMES[kind]})")
    notes += [*_extent(trials), "The paper's figures with VQ are the best of four numbers of codebooks."]
    notes.append(f"Codes in use, of {trials.recipe.codes}: {', '.join(used)}.")
    if grounded is not None:
        notes.append(
            "The grounded model works out the task, and has its own training data. Asking back is wrong."
        )
    rows += blind.values()
    against = [*notes, "CLIP is set against its own words alone, and the others against BERT's."]
    return [
        ResultTable("backbones", "Table 3: with and without VQ", notes, rows + comparison.yardsticks()),
        ResultTable("backbones-gain", "Table 3: what VQ adds", notes, gains, gains=True),
        ResultTable("backbones-sight", "Table 3: what pictures add to the words", against, seen, gains=True),
    ]


def gestures(comparison: Comparison) -> list[ResultTable]:
    """Table 4."""
    trials, rows = comparison.trials, []
    counts = [len(by_scene([q for q in trials.train if q.expected.situation == s])) for s in _SITUATIONS]
    scenes = min(filter(None, counts), default=0)
    steps = trials.recipe.steps_per_epoch(len(trials.train) // len(trials.groups))  # as many as on all scenes
    for situation, label in _SITUATIONS.items():
        right = trials.run(situation=situation, scenes=scenes, epoch_steps=steps).right["all"]
        ours = comparison.scorer.score(right)
        rows.append(TableRow(f"CLIP with VQ, {label}", ours, _scores(published.GESTURES[situation])))
        if comparison.grounded is not None:
            same = np.where(np.isnan(right[:1]), np.nan, comparison.grounded)
            rows.append(TableRow(f"{_GROUNDED}, {label}", comparison.scorer.score(same)))
    notes = [
        _origin(trials),
        f"CLIP is trained for {trials.recipe.epochs * steps} steps on {scenes} scenes of each situation, "
        "the most that all have, and tested on that situation's test scenes.",
    ]
    if trials.recipe.spots:
        notes.append("Its probes, which know nothing of gestures, are fitted on all the training scenes.")
    return [ResultTable("gestures", "Table 4: gestures", notes, [*rows, comparison.chance()])]


def codebooks(comparison: Comparison) -> list[ResultTable]:
    """Table 5, and its differences."""
    trials = comparison.trials
    plain = comparison.row("No VQ", published.CLIP_WITHOUT_VQ, codebooks=0)
    rows = [comparison.row(f"{n} codebooks", paper, codebooks=n) for n, paper in published.CODEBOOKS.items()]
    best = {task: max(row.ours[task].value for row in rows) for task in _TASKS if task in plain.ours}
    picked = TableRow("The best of the four, picked on the test set", _scores(best), _scores(published.CLIP))
    used = ", ".join(f"{trials.run(codebooks=n).codes_in_use:.0f}" for n in published.CODEBOOKS)
    notes = [_origin(trials), *_extent(trials), f"Codes in use: {used} of {trials.recipe.codes}."]
    gains = [_gain(row.label, row, plain) for row in (*rows, picked)]
    return [
        ResultTable("codebooks", "Table 5: codebooks", notes, [plain, *rows, *comparison.yardsticks()]),
        ResultTable("codebooks-gain", "Table 5: what VQ adds", notes[:-1], gains, gains=True),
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
    notes = [
        _origin(comparison.trials),
        *_extent(comparison.trials),
        "The paper reads words alone with BERT.",
    ]
    gains = [_gain(row.label, row, rows[0]) for row in rows[1:]]
    return [
        ResultTable("views", "Table 6: words alone, and camera views", notes, rows + comparison.yardsticks()),
        ResultTable("views-gain", "Table 6: what pictures add to the words", notes, gains, gains=True),
    ]


def tasks(comparison: Comparison) -> list[ResultTable]:
    """Table 7."""
    rows = [comparison.row("Each task alone", published.CLIP, groups=EACH_ALONE)]
    rows += [
        comparison.row(" + ".join(paper), paper, groups=[list(paper)]) for paper in published.TASK_GROUPS
    ]
    rows.append(comparison.row("All eight", {}, groups=ALL_EIGHT))
    notes = [_origin(comparison.trials), *_extent(comparison.trials)]
    return [ResultTable("tasks", "Table 7: one task against many", notes, rows + comparison.yardsticks())]


def _scores(figures: published.Figures) -> Scores:
    return with_mean({task: Estimate(figure) for task, figure in figures.items()})


def _gain(label: str, row: TableRow, base: TableRow) -> TableRow:
    return TableRow(label, difference(row.ours, base.ours), difference(row.paper, base.paper))


def _origin(trials: Trials) -> str:
    recipe, (width, height) = trials.recipe, trials.features.backbone.picture_size
    weights = " and ".join(f"`{name}`" for name in dict.fromkeys(trials.features.weights.values()))
    stand_in = ", in place of its published weights" if trials.features.substituted else ""
    cut = f", cut to its first {recipe.layers} layers" if recipe.layers and recipe.kind in JOINT_KINDS else ""
    return f"{_NAMES[recipe.kind]} is {weights}{stand_in}: frozen{cut}, on pictures of {width}x{height}."


def _extent(trials: Trials) -> list[str]:
    train, test = (
        f"{len(by_scene(part))} scenes ({len(part):,} questions)" for part in (trials.train, trials.test)
    )
    effort = f"for {trials.recipe.epochs} epochs with {len(trials.seeds)} seeds"
    models = "each task has its own model" if len(trials.groups) > 1 else "one model learns all the tasks"
    pooling = "The words pool the patches." if trials.recipe.spots else "Pictures are pooled whole."
    return [
        f"Trained on {train} {effort}, and tested on {test}. {pooling}",
        f"Unless a row says otherwise, {models}, and VQ has {trials.recipe.codebooks} codebooks.",
    ]

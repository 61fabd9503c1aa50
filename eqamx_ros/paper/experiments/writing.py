"""Write the tables as Markdown, as JSON and as plots."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from matplotlib.figure import Figure

from eqamx_ros.core.files import atomic_path, write_atomically
from eqamx_ros.paper.experiments.estimates import COLUMNS
from eqamx_ros.paper.experiments.tables import CHANCE, ResultTable, TableRow

PAGE = "paper-results.md"
_PREAMBLE = """# The paper's experiments, on generated data

Written by `eqamx experiments`. A figure is macro accuracy in percent, averaged over the seeds, ± half the
width of its 95% interval, from resampling the test scenes and the seeds. Differences are paired by scene,
and bold where the interval excludes zero. Chance is a uniform guess among a task's answers. Answers that
occur fewer than five times are left out of the mean recall, unless that would leave out most of a task's
questions. A note also holds for the tables after it.

**[In brackets] is the paper's figure. It comes from other data, and is not comparable with ours.**
"""


def write_results(tables: Sequence[ResultTable], folder: Path) -> None:
    """The page, `results.json`, and a plot for each table."""
    for table in tables:
        with atomic_path(folder / f"{table.name}.png") as partial:
            _plot(table).savefig(partial, dpi=90)
    write_atomically(
        folder / "results.json", json.dumps({t.name: _fields(t) for t in tables}, indent=1) + "\n"
    )
    parts, said = [_PREAMBLE], set[str]()
    for table in tables:
        parts.append(_markdown(table, [note for note in table.notes if note not in said]))
        said.update(table.notes)
    write_atomically(folder / PAGE, "\n".join(parts))


def _fields(table: ResultTable) -> dict[str, Any]:
    rows = {
        row.label: {
            "ours": {name: {"value": s.value, "interval": s.interval} for name, s in row.ours.items()},
            "paper_on_other_data": {name: score.value for name, score in row.paper.items()},
        }
        for row in table.rows
    }
    return {"title": table.title, "notes": table.notes, "rows": rows}


def _markdown(table: ResultTable, notes: Sequence[str]) -> str:
    lines = [["", *COLUMNS], ["---"] * (len(COLUMNS) + 1)]
    lines += [[row.label, *(_cell(row, column, table.gains) for column in COLUMNS)] for row in table.rows]
    grid = "".join(f"| {' | '.join(line)} |\n" for line in lines)
    return f"## {table.title}\n\n{grid}" + "\n" * bool(notes) + "".join(f"- {note}\n" for note in notes)


def _cell(row: TableRow, column: str, gain: bool) -> str:
    style, text = "+.1f" if gain else ".1f", ""
    if ours := row.ours.get(column):
        text = format(ours.value, style)
        if interval := ours.interval:
            text += f" ±{(interval[1] - interval[0]) / 2:.1f}"
            text = f"**{text}**" if gain and interval[0] * interval[1] > 0 else text
    return f"{text} [{row.paper[column].value:{style}}]".strip() if column in row.paper else text


def _plot(table: ResultTable) -> Figure:
    rows = [row for row in table.rows if row.label != CHANCE]
    chance = next((row.ours for row in table.rows if row.label == CHANCE), {})
    figure = Figure((14, 1.3 + 0.3 * len(rows)), layout="constrained")
    line = "no difference" if table.gains else "chance"
    figure.suptitle(
        f"{table.title}. Dots: ours, with 95% intervals. Crosses: the paper, on other data. Line: {line}."
    )
    for column, axes in zip(COLUMNS, figure.subplots(1, len(COLUMNS), sharey=True), strict=True):
        axes.set(title=column, xlabel="points" if table.gains else "%", ylim=(len(rows) - 0.5, -0.5))
        axes.set_yticks(range(len(rows)), [row.label for row in rows])
        if table.gains or column in chance:
            axes.axvline(0 if table.gains else chance[column].value, color="0.6", linewidth=1)
        for height, row in enumerate(rows):
            if ours := row.ours.get(column):
                axes.plot(ours.interval or (), [height] * len(ours.interval or ()), color="C0")
                axes.plot(ours.value, height, "o", color="C0", markersize=4)
            if paper := row.paper.get(column):
                axes.plot(paper.value, height, "x", color="C1", markersize=5)
    return figure

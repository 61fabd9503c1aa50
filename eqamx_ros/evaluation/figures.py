"""Metrics as tables of text, which the terminal and the report both show."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import rich.box
import rich.table
from rich.console import Console
from rich.text import Text

from eqamx_ros.evaluation.metrics import SURE, Metrics

_SURE_FIGURES = {
    "wrong_when_sure": f"Wrong among answers at confidence {SURE} or more",
    "sure": "Answers that sure",
}


@dataclass(frozen=True)
class FigureTable:
    """A table of text, whose first column names the rows."""

    header: Sequence[str]
    rows: Sequence[Sequence[str]]


def percent(value: float | None) -> str:
    """A share of 0 to 1 as a percentage."""
    return "-" if value is None else f"{100 * value:.1f}%"


def fraction(result: Metrics) -> str:
    """A result of `accuracy.share` as text, such as "75.0% (3/4)"."""
    return f"{percent(result['share'])} ({result['count']}/{result['total']})" if result["total"] else "-"


def span(interval: Sequence[float] | None) -> str:
    """A confidence interval of shares as percentages, such as "61.0 to 78.5"."""
    return f"{100 * interval[0]:.1f} to {100 * interval[1]:.1f}" if interval else "-"


def duration(seconds: float) -> str:
    """A time as text, in seconds or, when it is under one, in milliseconds."""
    return f"{seconds:.2f} s" if seconds >= 1 else f"{1000 * seconds:.0f} ms"


def headline(metrics: Metrics) -> dict[str, str]:
    """The figures of the whole run by name, leaving out those that its labels cannot give."""
    ambiguity, calibration = metrics["ambiguity"], metrics["calibration"]
    shares = {
        "Grounding": metrics["grounding"],
        "Best guess right": metrics["best_guess"],
        "Abstained": metrics["abstentions"],
    }
    if ambiguity["marked"]["count"]:
        shares["Marked ambiguous"] = ambiguity["marked"]
        shares["Asked which, when ambiguous"] = ambiguity["said_when_marked"]
        shares["Asked which, when not"] = ambiguity["said_when_not_marked"]
    shares["Referent in several views"] = metrics["referent_in_several_views"]
    if matching := metrics.get("view_matching"):
        shares["Things matched across views"] = matching["matched"]
        shares["Matched, when found in both"] = matching["matched_when_found"]
        shares["Different things joined"] = matching["wrongly_joined"]
    figures = {}
    if metrics["accuracy"]["total"]:
        figures["Accuracy"] = fraction(metrics["accuracy"])
        # Shown even when no answer is that sure. A stored run may have been written without them.
        figures |= {name: fraction(metrics[key]) for key, name in _SURE_FIGURES.items() if key in metrics}
    figures |= {name: fraction(result) for name, result in shares.items() if result["total"]}
    if calibration["total"]:
        figures["Calibration error"] = f"{calibration['expected_error']:.3f} ({calibration['total']} answers)"
    for name, seconds in (
        ("Median latency", metrics["latency"]),
        ("Median perception", metrics["perception"]),
    ):
        if seconds:
            figures[name] = f"{duration(seconds['median'])} (95% within {duration(seconds['p95'])})"
    return figures


def task_table(metrics: Metrics) -> FigureTable:
    """Each task's macro accuracy, interval and plain accuracy."""
    rows = [
        [task, percent(result["macro_accuracy"]), span(result["interval"]), fraction(result["accuracy"])]
        for task, result in metrics["tasks"].items()
    ]
    return FigureTable(["Task", "Macro accuracy", "95% interval", "Plain accuracy"], rows)


def alongside_table(metrics: Metrics) -> FigureTable:
    """Each task's macro accuracy, with a column for the model and one for each that was scored beside it."""
    runs = [metrics, *metrics.get("alongside", {}).values()]
    rows = [[task, *(percent(run["macro_accuracy"].get(task)) for run in runs)] for task in metrics["tasks"]]
    rows += [
        [key.capitalize(), *(percent(run[key]["share"]) for run in runs)] for key in ("accuracy", "grounding")
    ]
    return FigureTable(["", "model", *metrics.get("alongside", {})], rows if len(runs) > 1 else [])


def breakdown_tables(metrics: Metrics) -> list[FigureTable]:
    """A table for each way of grouping that gives more than one group."""
    return [
        FigureTable(
            [name.capitalize(), "Accuracy", "Grounding"],
            [
                [group, fraction(result["accuracy"]), fraction(result["grounding"])]
                for group, result in groups.items()
            ],
        )
        for name, groups in metrics["breakdowns"].items()
        if len(groups) > 1
    ]


def print_summary(metrics: Metrics, console: Console) -> None:
    """Show a run in the terminal."""
    counts = [["Questions", str(metrics["questions"])]]
    whole = FigureTable(["Whole run", ""], counts + [list(figure) for figure in headline(metrics).items()])
    print_tables([task_table(metrics), alongside_table(metrics), *breakdown_tables(metrics), whole], console)
    for note in metrics["notes"]:
        console.print(plain(note), soft_wrap=True)


def print_tables(tables: Iterable[FigureTable], console: Console) -> None:
    """Print each table that has rows."""
    for table in (table for table in tables if table.rows):
        columns = (rich.table.Column(plain(name)) for name in table.header)
        drawn = rich.table.Table(*columns, box=rich.box.SIMPLE_HEAD)
        for row in table.rows:
            drawn.add_row(*map(plain, row))
        console.print(drawn)


def plain(text: str) -> Text:
    """Text that neither Rich nor the terminal takes for markup or control codes."""
    return Text("".join(character if character.isprintable() else " " for character in text))

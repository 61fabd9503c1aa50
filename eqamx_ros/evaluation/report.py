"""One self-contained HTML page about a run, or about two."""

import base64
from collections import Counter

import jinja2
import numpy as np

from eqamx_ros.core.drawing import ROLE_COLORS
from eqamx_ros.evaluation import figures
from eqamx_ros.evaluation.comparison import RunComparison
from eqamx_ros.evaluation.gallery import PLACES
from eqamx_ros.evaluation.results import EvalRun

_LATENCY_BARS = 20
_CHANGES_SHOWN = 40  # of each kind; with two pictures each, a page of a few megabytes


def render_run(run: EvalRun) -> str:
    """The HTML report of one run."""
    latencies = [record["latency"] for record in run.records if record["latency"] is not None]
    return _template("run.html").render(
        metrics=run.metrics,
        run=run,
        kinds=[
            kind for kind in PLACES if any(run.records[index]["verdict"] == kind for index in run.pictures)
        ],
        totals=Counter(record["verdict"] for record in run.records),
        latency_bars=np.histogram(latencies, _LATENCY_BARS, (0, max(latencies) or 1))[0]
        if latencies
        else None,
    )


def render_comparison(comparison: RunComparison) -> str:
    """The HTML report of the questions that changed between two runs, those with pictures first."""

    def shown(pairs: list[tuple[int, int]]) -> list[tuple[int, int]]:
        old, new = comparison.old.pictures, comparison.new.pictures
        return sorted(pairs, key=lambda pair: (pair[0] not in old) + (pair[1] not in new))[:_CHANGES_SHOWN]

    changes = [("Broken", comparison.broken), ("Fixed", comparison.fixed)]
    return _template("comparison.html").render(
        comparison=comparison,
        changes=[(title, shown(pairs), len(pairs)) for title, pairs in changes if pairs],
    )


def _template(name: str) -> jinja2.Template:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("eqamx_ros.evaluation"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals.update(figures=figures, role_colors=ROLE_COLORS)
    environment.filters["base64"] = lambda data: base64.b64encode(data).decode()
    return environment.get_template(name)

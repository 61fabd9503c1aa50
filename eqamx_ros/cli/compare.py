"""`eqamx compare`: set two runs of `eval` or `replay` side by side."""

from pathlib import Path
from typing import Annotated

import typer

from eqamx_ros.core.files import refuse_overwrite, write_atomically


def compare(
    old: Annotated[Path, typer.Argument(help="The --out folder of a run of eval or replay.")],
    new: Annotated[Path, typer.Argument(help="The same for the run to judge.")],
    out: Annotated[Path | None, typer.Option(help="An HTML file for the questions that changed.")] = None,
    force: Annotated[bool, typer.Option("--force", help="Replace that file.")] = False,
) -> None:
    """Tell whether a new run is better than an old one, and on which questions."""
    from rich.console import Console

    from eqamx_ros.evaluation import comparison, figures, report, results

    changes = comparison.compare_runs(results.read_run(old), results.read_run(new))
    if out:
        refuse_overwrite(out, force)
        write_atomically(out, report.render_comparison(changes).encode(errors="replace"))
    console = Console()
    figures.print_tables(changes.tables, console)
    console.print(figures.plain(changes.verdict), soft_wrap=True)

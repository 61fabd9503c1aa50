"""`eqamx experiments`: the paper's Tables 3 to 7, on a generated dataset."""

from pathlib import Path
from typing import Annotated

import typer

from eqamx_ros.cli.options import Device, Encoders, needs_train_extra
from eqamx_ros.core.errors import InputError


def experiments(
    data: Annotated[Path, typer.Option(help="A dataset from `eqamx generate`, with train and test splits.")],
    out: Annotated[Path, typer.Option(help="A folder for the tables and plots. Name it again to resume.")],
    config: Annotated[
        Path | None, typer.Option(help="Settings in place of config/experiments.yaml's.")
    ] = None,
    recipe: Annotated[
        Path | None, typer.Option(help="Settings in place of config/train_small.yaml's.")
    ] = None,
    grounded: Annotated[
        Path | None, typer.Option(help="Take the grounded model's row from this --out of `eqamx eval`.")
    ] = None,
    no_grounded: Annotated[bool, typer.Option("--no-grounded", help="Leave that row out.")] = False,
    device: Device = "auto",
    encoders: Encoders = None,
) -> None:
    """Run the paper's experiments, and write their tables and plots."""
    if grounded and no_grounded:
        raise InputError("--grounded and --no-grounded contradict each other; pass one of them")
    with needs_train_extra("`eqamx experiments`"):
        from eqamx_ros.inference.encoders import choose_device
        from eqamx_ros.paper.experiments.plan import Experiments
        from eqamx_ros.paper.experiments.writing import PAGE

    Experiments(data, out, config, recipe, choose_device(device), encoders).run(grounded or not no_grounded)
    print(f"The tables are in {out / PAGE}, with their plots beside it.")

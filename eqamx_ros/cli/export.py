"""`eqamx export`: turn a training run into a model folder."""

from pathlib import Path
from typing import Annotated

import typer

from eqamx_ros.cli.extras import needs_train_extra


def export(
    run: Annotated[Path, typer.Argument(help="The --out folder of `eqamx train`.")],
    out: Annotated[Path, typer.Option(help="The model's folder.")],
    force: Annotated[bool, typer.Option("--force", help="Replace a model that is there.")] = False,
) -> None:
    """Write a run's weights as TorchScript, with their config and format version."""
    with needs_train_extra("export"):
        from eqamx_ros.training.export import export as export_run

    export_run(run, out, force)
    print(f"Exported. Use it with `eqamx ask --model {out}`, or as the node's parameter `model`.")

"""`eqamx soak`: the node under faults for a long time."""

import json
from typing import Annotated

import typer

from eqamx_ros.cli.demo import read_recording
from eqamx_ros.cli.options import Device, Model
from eqamx_ros.ros.main import explain


def soak(
    minutes: Annotated[float, typer.Option(min=0.1, help="How long to run.")] = 20,
    model: Model = None,
    device: Device = "auto",
    seed: Annotated[int, typer.Option(help="Chooses the questions and the faults.")] = 0,
) -> None:
    """Run the node under faults and bursts of calls. Exits with 1 if it loses an answer or grows."""
    try:
        from eqamx_ros.tools.soak import soak as run
    except ImportError as error:
        raise explain(error) from error

    figures = run(read_recording(), round(60 * minutes), {"model": str(model or ""), "device": device}, seed)
    print(json.dumps(figures, indent=2))
    if not figures["passed"]:
        raise typer.Exit(1)

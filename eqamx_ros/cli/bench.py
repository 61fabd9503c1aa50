"""`eqamx bench`: speed, as a ratio to a peer in the same run."""

from typing import Annotated

import typer

from eqamx_ros.cli.options import Device, Encoders, Model
from eqamx_ros.core.resources import resource


def bench(
    rounds: Annotated[int, typer.Option(min=1, help="Timed turns for each model.")] = 7,
    model: Model = None,
    device: Device = "auto",
    encoders: Encoders = None,
) -> None:
    """Time answers about three 640x480 views, beside SmolVLM-256M (a 500 MB download)."""
    import torch
    from rich.console import Console
    from rich.table import Table

    from eqamx_ros import Engine
    from eqamx_ros.core.images import read_image
    from eqamx_ros.evaluation.bench import PEER_ROW, Peer, compare
    from eqamx_ros.evaluation.scoring import load_scenes

    moments = load_scenes(resource("demo") / "questions.jsonl")
    scenes = [{view: read_image(path) for view, path in moment.images.items()} for moment in moments]
    engine = Engine.load(model, device=device, encoders=encoders)
    timings = compare(engine, Peer(engine.device), scenes, rounds)
    table = Table(
        "", "Median", "p95", "Speed-up", title=f"{engine.device}, {torch.get_num_threads()} threads"
    )
    for row, (median, p95) in timings.items():
        table.add_row(
            row,
            f"{median * 1000:.0f} ms",
            f"{p95 * 1000:.0f} ms",
            f"{timings[PEER_ROW].median / median:.1f}x",
        )
    Console().print(table)

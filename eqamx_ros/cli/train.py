"""`eqamx train`: train a model on a generated dataset."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from eqamx_ros.cli.extras import needs_train_extra
from eqamx_ros.cli.options import Device, Encoders
from eqamx_ros.core.errors import InputError


def train(
    data: Annotated[Path, typer.Option(help="A dataset from `eqamx generate`, with a train split.")],
    out: Annotated[Path, typer.Option(help="The run's folder. Name it again to resume.")],
    model: Annotated[str, typer.Option(help="Which model: grounded.")] = "grounded",
    config: Annotated[
        Path | None, typer.Option(help="Settings in place of config/train_grounded.yaml's.")
    ] = None,
    no_vq: Annotated[bool, typer.Option("--no-vq", help="Leave the codebooks out.")] = False,
    max_steps: Annotated[int | None, typer.Option(min=1, help="The most steps for any one stage.")] = None,
    device: Device = "auto",
    encoders: Encoders = None,
) -> None:
    """Train the model's small parts on frozen features. A stopped run resumes."""
    from eqamx_ros.inference.encoders import choose_device
    from eqamx_ros.model.config import GROUNDED
    from eqamx_ros.training.recipe import read_recipe

    if model != GROUNDED:
        raise InputError(f"this release cannot train {model!r}; use --model {GROUNDED}")
    recipe = read_recipe(config)
    recipe = replace(recipe, quantize=recipe.quantize and not no_vq)
    with needs_train_extra("training"):
        from eqamx_ros.training.pipeline import Pipeline

    Pipeline(
        data, out, recipe.shortened(max_steps) if max_steps else recipe, choose_device(device), encoders
    ).train()
    print(f"Trained. Make a model of it with `eqamx export {out} --out DIR`.")

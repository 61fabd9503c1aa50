"""`eqamx train`: train a model on a generated dataset and on photographs."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from eqamx_ros.cli.options import Device, Encoders, needs_train_extra
from eqamx_ros.core.errors import InputError


def train(
    data: Annotated[Path, typer.Option(help="A dataset from `eqamx generate`, with a train split.")],
    out: Annotated[Path, typer.Option(help="The run's folder. Name it again to resume.")],
    photos: Annotated[
        Path | None, typer.Option(help="Photographs in COCO's format: annotations.json and images/.")
    ] = None,
    talk: Annotated[
        Path | None, typer.Option(help="CLINC150's data_full.json: talk that the reader learns to decline.")
    ] = None,
    model: Annotated[
        str, typer.Option(help="grounded, or one of the paper's: dual_encoder, clip, visualbert, vilt.")
    ] = "grounded",
    config: Annotated[
        Path | None,
        typer.Option(help="Settings in place of config/train_grounded.yaml's or train_small.yaml's."),
    ] = None,
    no_vq: Annotated[bool, typer.Option("--no-vq", help="Leave the codebooks out.")] = False,
    max_steps: Annotated[int | None, typer.Option(min=1, help="The most steps for any one stage.")] = None,
    device: Device = "auto",
    devices: Annotated[int, typer.Option(min=1, help="GPUs, or CPU processes, on each machine.")] = 1,
    nodes: Annotated[int, typer.Option(min=1, help="Machines that train together.")] = 1,
    encoders: Encoders = None,
) -> None:
    """Train the model's small parts on frozen features. A stopped run resumes."""
    from eqamx_ros.inference.encoders import choose_device
    from eqamx_ros.model.config import GROUNDED, PAPER_KINDS

    if model not in (GROUNDED, *PAPER_KINDS):
        raise InputError(
            f"there is no model {model!r}; use --model with {GROUNDED}, {', '.join(PAPER_KINDS)}"
        )
    if photos and model != GROUNDED:
        raise InputError(f"the {model} model learns from questions, not from boxes; leave out --photos")
    if talk and model != GROUNDED:
        raise InputError(f"the {model} model declines nothing; leave out --talk")
    if model == GROUNDED:
        from eqamx_ros.training.recipe import read_recipe

        recipe = read_recipe(config)
        recipe = replace(recipe, quantize=recipe.quantize and not no_vq)
        with needs_train_extra("training"):
            from eqamx_ros.training.pipeline import Pipeline

        recipe = recipe.shortened(max_steps) if max_steps else recipe
        Pipeline(data, photos, out, recipe, choose_device(device), encoders, devices, nodes, talk).train()
    else:
        from eqamx_ros.paper.training.recipe import read_paper_recipe

        settings = read_paper_recipe(model, config)
        settings = replace(settings, codebooks=0) if no_vq else settings
        with needs_train_extra("training"):
            from eqamx_ros.paper.training.pipeline import PaperPipeline

        PaperPipeline(data, out, settings, max_steps, choose_device(device), encoders, devices, nodes).train()
    print(f"Trained. Make a model of it with `eqamx export {out} --out DIR`.")

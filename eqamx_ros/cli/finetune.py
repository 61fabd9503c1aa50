"""`eqamx finetune`: teach a model from a question file."""

from pathlib import Path
from typing import Annotated

import typer

from eqamx_ros.cli.options import Device, Encoders, Model, Vocabulary, needs_train_extra


def finetune(
    questions: Annotated[Path, typer.Argument(help="A question file with answers, boxes or statuses.")],
    out: Annotated[Path, typer.Option(help="The new model's folder. Name it again to resume.")],
    held_out: Annotated[float, typer.Option(help="The share of the scenes that is only scored.")] = 0.25,
    config: Annotated[Path | None, typer.Option(help="Settings in place of config/finetune.yaml's.")] = None,
    model: Model = None,
    device: Device = "auto",
    encoders: Encoders = None,
    vocabulary: Vocabulary = None,
) -> None:
    """Teach a model your own objects' names and colours, and what your gestures mean."""
    from rich.console import Console

    from eqamx_ros.evaluation.figures import print_tables
    from eqamx_ros.evaluation.scoring import load_scenes

    scenes = load_scenes(questions, split="train")
    with needs_train_extra("fine-tuning"):
        from eqamx_ros.training.finetuning.held_out import change_table, divide
        from eqamx_ros.training.finetuning.tuning import Tuning, read_finetuning_settings

    settings = read_finetuning_settings(config)
    taught, kept = divide(scenes, held_out, settings.seed)
    tuning = Tuning(taught, out, settings, model, device=device, encoders=encoders, vocabulary=vocabulary)
    sets = {"Held out": kept, "Taught": taught}
    before = {name: tuning.answer(part) for name, part in sets.items()}
    tuning.train(lambda text: typer.echo(f"eqamx: {text}", err=True))
    print_tables(
        [change_table(before, {name: tuning.answer(part) for name, part in sets.items()})], Console()
    )
    if not kept:
        print("No scene was held out, so this does not show how the model fares on new pictures.")
    print(f"Fine-tuned. Use it with `eqamx ask --model {out}`, or as the node's parameter `model`.")

"""`eqamx download`: fetch the frozen encoders ahead of time, for a robot without internet."""

import shutil
from pathlib import Path
from typing import Annotated

import typer

from eqamx_ros.cli.options import Model
from eqamx_ros.core.files import atomic_path
from eqamx_ros.core.resources import resource


def download(
    out: Annotated[Path | None, typer.Option(help="Also copy them here, for use with --encoders.")] = None,
    model: Model = None,
) -> None:
    """Download a model's frozen encoders from the Hugging Face hub."""
    from eqamx_ros.inference.encoders import ENCODER_FILES, find_encoder
    from eqamx_ros.model.config import ModelConfig

    for repository in ModelConfig.read(model or resource("models")).encoders.values():
        folder = find_encoder(repository)
        if out is not None:
            for source in (path for pattern in ENCODER_FILES for path in folder.glob(pattern)):
                if not (out / repository / source.name).exists():
                    with atomic_path(out / repository / source.name) as partial:
                        shutil.copyfile(source, partial)
        print(f"{repository} is in {out / repository if out else folder}")

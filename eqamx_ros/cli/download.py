"""`eqamx download`: fetch the frozen encoders ahead of time, for a robot without internet."""

import filecmp
import shutil
from pathlib import Path
from typing import Annotated

import typer

from eqamx_ros.cli.options import Model
from eqamx_ros.core.errors import InputError
from eqamx_ros.core.files import atomic_path
from eqamx_ros.core.resources import resource


def download(
    out: Annotated[Path | None, typer.Option(help="Also copy them here, for use with --encoders.")] = None,
    model: Model = None,
) -> None:
    """Download a model's frozen encoders from the Hugging Face hub."""
    from eqamx_ros.inference.encoders import encoder_files, find_encoder
    from eqamx_ros.model.config import GROUNDED, ModelConfig
    from eqamx_ros.model.encoders import sam

    config = ModelConfig.read(model or resource("models"))
    repositories = [*config.encoders.values(), *[sam.REPOSITORY] * (config.kind == GROUNDED)]
    for repository in repositories:
        folder = find_encoder(repository)
        if out is not None:
            for source in encoder_files(repository, folder):
                _copy(source, out / repository / source.name)
        print(f"{repository} is in {out / repository if out else folder}")


def _copy(source: Path, target: Path) -> None:
    if not target.exists():
        with atomic_path(target) as partial:
            shutil.copyfile(source, partial)
    elif not filecmp.cmp(source, target, shallow=False):
        raise InputError(f"{target} is damaged or of another revision; delete it, and download again")

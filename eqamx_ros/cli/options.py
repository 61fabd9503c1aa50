"""The options and the error handling that several commands share."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer

from eqamx_ros.core.errors import SetupError

Model = Annotated[Path | None, typer.Option(help="A model's folder or bundle, in place of the shipped one.")]
Device = Annotated[str, typer.Option(help="auto, cpu, cuda or cuda:N.")]
Encoders = Annotated[Path | None, typer.Option(help="A folder that holds the frozen encoders.")]
Memory = Annotated[Path | None, typer.Option(help="The folder in which taught objects are kept.")]
Vocabulary = Annotated[Path | None, typer.Option(help="A file of object names, in place of the default.")]
Vlm = Annotated[
    str | None, typer.Option(help="An image-text-to-text model for open questions: hub name or folder.")
]


@contextmanager
def needs_train_extra(job: str) -> Iterator[None]:
    """Turn a missing package into a SetupError which says that `job` needs the `train` extra."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise SetupError(f'{job} needs {error.name}; run `pip install ".[train]"` in the checkout') from error

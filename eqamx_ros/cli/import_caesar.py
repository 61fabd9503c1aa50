"""`eqamx import-caesar`: make a question file from the CAESAR dataset."""

from pathlib import Path
from typing import Annotated

import typer

from eqamx_ros.core.files import refuse_overwrite


def import_caesar(
    folder: Annotated[Path, typer.Argument(help="Holds train.csv, valid.csv, test.csv and the scenes.")],
    out: Annotated[Path, typer.Option(help="The question file to write, QUESTIONS.jsonl.")],
    split: Annotated[str | None, typer.Option(help="Only train, valid or test. By default, all.")] = None,
    force: Annotated[bool, typer.Option("--force", help="Replace the question file.")] = False,
) -> None:
    """Turn CAESAR's referring expressions into a question file. The images stay where they are."""
    from eqamx_ros.data import caesar

    refuse_overwrite(out, force)
    count = caesar.import_caesar(folder, out, [split] if split else caesar.SPLITS)
    print(f"Wrote {count} questions to {out}.")

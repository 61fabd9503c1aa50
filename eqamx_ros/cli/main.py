"""The `eqamx` command. Subcommands import their heavy dependencies only when they run."""

import io
import sys
from typing import NoReturn

import typer

from eqamx_ros.cli import (
    ask,
    bench,
    compare,
    demo,
    dictate,
    download,
    evaluate,
    experiments,
    export,
    finetune,
    generate,
    import_caesar,
    replay,
    soak,
    train,
)
from eqamx_ros.core.errors import EqaError

BAD_INPUT = 2

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False)


@app.callback()
def eqamx() -> None:
    """Point at something, ask about it, and get an answer with the object that it means."""


app.command()(ask.ask)
app.command()(download.download)
app.command()(train.train)
app.command()(finetune.finetune)
app.command()(export.export)
app.command("eval")(evaluate.evaluate)
app.command()(replay.replay)
app.command()(compare.compare)
app.command()(experiments.experiments)
app.command()(dictate.dictate)
app.command()(generate.generate)
app.command()(import_caesar.import_caesar)
app.command()(demo.demo)
app.command()(bench.bench)
app.command()(soak.soak)


def main() -> None:
    """Run the command, and turn bad input into one line on standard error."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # a terminal may lack a letter of somebody's question
    try:
        status = app(sys.argv[1:] or ["--help"], prog_name="eqamx", standalone_mode=False)
    except EqaError as error:
        _refuse(str(error))
    except typer.Abort:  # the end of input at a prompt
        sys.exit(1)
    except Exception as error:
        # A usage error's class is Click's or Typer's own, depending on Typer's version.
        if not hasattr(error, "format_message"):
            raise
        _refuse(f"{error.format_message()} See --help.")
    sys.exit(status)


def _refuse(message: str) -> NoReturn:
    print(f"eqamx: {' '.join(message.split())}", file=sys.stderr)
    sys.exit(BAD_INPUT)

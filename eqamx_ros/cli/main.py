"""The `eqamx` command. Subcommands import their heavy dependencies only when they run."""

import sys

import typer

from eqamx_ros.cli import (
    ask,
    bench,
    compare,
    demo,
    download,
    evaluate,
    export,
    generate,
    import_caesar,
    replay,
    soak,
    train,
)
from eqamx_ros.core.errors import EqaError

BAD_INPUT = 2

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)


@app.callback()
def eqamx() -> None:
    """Point at something, ask about it, and get an answer with the object that it means."""


app.command()(ask.ask)
app.command()(download.download)
app.command()(train.train)
app.command()(export.export)
app.command("eval")(evaluate.evaluate)
app.command()(replay.replay)
app.command()(compare.compare)


app.command()(generate.generate)
app.command()(import_caesar.import_caesar)
app.command()(demo.demo)
app.command()(bench.bench)
app.command()(soak.soak)


def main() -> None:
    """Run the command, and turn bad input into one line on standard error."""
    try:
        app()
    except EqaError as error:
        print(f"eqamx: {' '.join(str(error).split())}", file=sys.stderr)
        sys.exit(BAD_INPUT)

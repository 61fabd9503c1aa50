"""`eqamx eval`, and the options and ending that `eqamx replay` shares with it."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from eqamx_ros.cli.options import Device, Encoders, Model, Vlm, Vocabulary
from eqamx_ros.core.errors import InputError
from eqamx_ros.core.files import check_writable
from eqamx_ros.core.terms import VIEWS

if TYPE_CHECKING:
    from eqamx_ros.evaluation.metrics import Metrics

UNDER_FLOOR = 1  # exit status

FailUnder = Annotated[float | None, typer.Option(help="Exit with status 1 if accuracy is lower: 0.9, or 90.")]
Force = Annotated[bool, typer.Option("--force", help="Replace the results of an earlier run.")]


def evaluate(
    context: typer.Context,
    source: Annotated[
        Path, typer.Argument(metavar="QUESTIONS|DATASET", help="A question file or a dataset.")
    ],
    out: Annotated[
        Path | None, typer.Option(help="A folder for metrics, predictions and the report.")
    ] = None,
    split: Annotated[str, typer.Option(help="Which split of a dataset.")] = "test",
    views: Annotated[str, typer.Option(help="Use only these cameras.")] = ",".join(VIEWS),
    limit: Annotated[int | None, typer.Option(min=1, help="Use only the first N scenes.")] = None,
    baselines: Annotated[
        bool, typer.Option("--baselines", help="Also score the baselines, and the model with shuffled codes.")
    ] = False,
    versus: Annotated[
        list[Path] | None, typer.Option(metavar="MODEL", help="Also score this model. It may be repeated.")
    ] = None,
    cache: Annotated[
        Path | None, typer.Option(help="A folder that keeps the frozen encoders' features for later runs.")
    ] = None,
    model: Model = None,
    device: Device = "auto",
    encoders: Encoders = None,
    vocabulary: Vocabulary = None,
    vlm: Vlm = None,
    fail_under: FailUnder = None,
    force: Force = False,
) -> None:
    """Score a model on a question file or a dataset, and write a report."""
    from rich.console import Console
    from rich.progress import track

    from eqamx_ros.evaluation import report, results, scoring

    floor = read_floor(fail_under)
    scenes = scoring.load_scenes(
        source, split=split, views=views.lower().replace(",", " ").split(), limit=limit
    )
    labels = (question.expected.status for scene in scenes for question, _ in scene.questions)
    check_labelled(floor, any(labels))
    if out:
        results.check_folder(out, force)
    if cache:
        check_writable(cache / "probe")
    scoring.check_images(scenes)
    options: dict[str, Any] = {"device": device, "encoders": encoders, "vocabulary": vocabulary}
    engine = load_engine(context, model, vlm=vlm, **options)
    panel = None
    if baselines or versus or cache:
        from eqamx_ros import Engine
        from eqamx_ros.evaluation.baselines.panel import BaselinePanel

        others = {str(folder): Engine.load(folder, **options) for folder in versus or ()}
        panel = BaselinePanel(engine, baselines, others, cache)
    errors = Console(stderr=True)
    progress = track(scenes, "Scenes", console=errors, transient=True, disable=not errors.is_terminal)
    stream = panel.predict(progress) if panel else scoring.predict(engine, progress)
    predictions, run = results.collect(stream, draw=out is not None)
    if panel:
        run.metrics.update(panel.metrics(predictions))
    if cache:
        run.metrics["notes"].append("Features came through --cache, so the times are not the model's own.")
    run.metrics["run"] = {
        "source": f"{source} ({split})" if source.is_dir() else str(source),
        "model": str(model or "shipped"),
        "device": engine.device,
        "scenes": run.metrics["scenes"],
    }
    if out:
        results.write_run(out, predictions, run, report.render_run(run))
    conclude(run.metrics, out, floor)


def load_engine(context: typer.Context, model: Path | None, **options: Any) -> Any:
    """The warmed-up engine. A Python caller may pass one of its own as `app(obj=engine)`."""
    engine = context.obj
    if engine is None:
        from eqamx_ros import Engine

        engine = Engine.load(model, **options)
    engine.warm_up()
    return engine


def conclude(metrics: "Metrics", out: Path | None, floor: float | None, stderr: bool = False) -> None:
    """Print a run's tables, and exit with status 1 if its accuracy is under `floor`, a share."""
    from rich.console import Console

    from eqamx_ros.evaluation import figures

    console = Console(stderr=stderr)
    figures.print_summary(metrics, console)
    if out:
        console.print(figures.plain(f"Report: {out / 'report.html'}"), soft_wrap=True)
    accuracy = metrics["accuracy"]
    check_labelled(floor, accuracy["total"] > 0)
    if floor is not None and accuracy["share"] < floor:
        typer.echo(
            f"eqamx: accuracy {figures.fraction(accuracy)} is under {figures.percent(floor)}", err=True
        )
        raise typer.Exit(UNDER_FLOOR)


def read_floor(value: float | None) -> float | None:
    """`--fail-under` as a share of 0 to 1. A value above 1 is a percentage."""
    if value is not None and not 0 <= value <= 100:
        raise InputError(
            f"--fail-under {value:g} is not an accuracy; give a share such as 0.9, or a percentage"
        )
    return value / 100 if value is not None and value > 1 else value


def check_labelled(floor: float | None, labelled: bool) -> None:
    """Raise InputError for `--fail-under` on a run with no labels, which would otherwise pass."""
    if floor is not None and not labelled:
        raise InputError(
            "--fail-under has nothing to judge, as no question has an expected answer; give some"
        )

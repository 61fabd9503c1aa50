"""`eqamx export`: turn a training run into a model folder, or a model into a self-contained form."""

from pathlib import Path
from tempfile import gettempdir
from typing import Annotated

import typer

from eqamx_ros.cli.options import Encoders, needs_train_extra
from eqamx_ros.core.errors import InputError
from eqamx_ros.core.files import check_writable, refuse_overwrite, scratch_folder
from eqamx_ros.core.resources import resource
from eqamx_ros.core.terms import Term


class Format(Term):
    """What to write."""

    FOLDER = "folder"
    BUNDLE = "bundle"
    PT2 = "pt2"


_FORMATS = (
    "folder: the trained parts. bundle: one TorchScript file with the frozen encoders too. "
    "pt2: the same as a folder of torch.export programs."
)


def export(
    out: Annotated[Path, typer.Option(help="The model's folder, or the bundle's file.")],
    run: Annotated[
        Path | None,
        typer.Argument(help="The --out of `eqamx train`. For a bundle or pt2 also a model; by default ours."),
    ] = None,
    form: Annotated[Format, typer.Option("--format", help=_FORMATS)] = Format.FOLDER,
    encoders: Encoders = None,
    force: Annotated[bool, typer.Option("--force", help="Replace a model that is there.")] = False,
) -> None:
    """Write a run's weights as TorchScript, with their config and format version."""
    if form is not Format.FOLDER:
        _pack(run or resource("models"), out, form, encoders, force)
    elif run is None:
        raise InputError("no run was given; name the --out folder of `eqamx train`")
    else:
        _export_run(run, out, force)
    if form is Format.PT2:
        print(f"Exported. Load each program in {out} with `torch.export.load`.")
    else:
        print(f"Exported. Use it with `eqamx ask --model {out}`, or as the node's parameter `model`.")


def _export_run(run: Path, out: Path, force: bool) -> None:
    with needs_train_extra("export"):
        from eqamx_ros.model.config import PAPER_KINDS
        from eqamx_ros.paper.training.export import export_paper_model
        from eqamx_ros.training.export import export as export_grounded_model
        from eqamx_ros.training.export import run_config

    config = run_config(run, out, force)
    (export_paper_model if config.kind in PAPER_KINDS else export_grounded_model)(run, config, out)


def _pack(source: Path, out: Path, form: Format, encoders: Path | None, force: bool) -> None:
    if form is Format.BUNDLE and out.is_dir():
        raise InputError(f"{out} is a folder, and a bundle is one file; name one, such as {out / 'model.pt'}")
    if out.resolve() == source.resolve():
        raise InputError(f"{out} is what is being exported; choose another --out")
    refuse_overwrite(out, force)
    check_writable(out if form is Format.BUNDLE else out / "config.json")
    from eqamx_ros.engine.packing import pack_bundle, pack_programs
    from eqamx_ros.model.config import ModelConfig

    with scratch_folder(Path(gettempdir(), "eqamx-export")) as scratch:
        if not ModelConfig.read(source).checksums:  # a run
            _export_run(source, scratch, force)
            source = scratch
        (pack_bundle if form is Format.BUNDLE else pack_programs)(source, out, encoders)

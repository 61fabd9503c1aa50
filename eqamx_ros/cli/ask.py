"""`eqamx ask`: one question about one to three pictures."""

import json
from pathlib import Path
from typing import Annotated

import typer

from eqamx_ros.cli.options import Device, Encoders, Memory, Model, Vlm, Vocabulary
from eqamx_ros.core.errors import InputError
from eqamx_ros.core.files import refuse_overwrite
from eqamx_ros.core.limits import check_question


def ask(
    questions: Annotated[
        list[str],
        typer.Argument(metavar="QUESTION...", help="In quotes. Each further one follows on from the last."),
    ],
    ego: Annotated[Path | None, typer.Option(help="The picture from the speaker's head.")] = None,
    exo: Annotated[Path | None, typer.Option(help="The robot's picture. With one camera, use this.")] = None,
    top: Annotated[Path | None, typer.Option(help="The picture from above.")] = None,
    model: Model = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print each answer as one line of JSON.")] = False,
    draw: Annotated[Path | None, typer.Option(help="Save a picture of the last answer.")] = None,
    force: Annotated[bool, typer.Option("--force", help="Let --draw replace a file.")] = False,
    device: Device = "auto",
    encoders: Encoders = None,
    vocabulary: Vocabulary = None,
    memory: Memory = None,
    vlm: Vlm = None,
) -> None:
    """Ask about pictures of somebody who points at or looks at something."""
    from eqamx_ros.core.drawing import draw_answer
    from eqamx_ros.core.images import check_image_name, read_image, write_image
    from eqamx_ros.core.visibility import blindness

    if len(questions) > 1 and not any(" " in question for question in questions):
        questions = [" ".join(questions)]  # typed without quotes
    for question in questions:
        check_question(question)
    images = {view: read_image(path) for view, path in {"ego": ego, "exo": exo, "top": top}.items() if path}
    if not images:
        raise InputError("no image was given; pass --exo IMG, or --ego or --top")
    if draw:
        check_image_name(draw)
        refuse_overwrite(draw, force)

    for view, rgb in images.items():
        if len(images) > 1 and (fault := blindness(rgb)):
            typer.echo(f"eqamx: the {view} camera {fault}, so it is left out", err=True)

    from eqamx_ros import Engine

    engine = Engine.load(
        model, device=device, encoders=encoders, vocabulary=vocabulary, memory=memory, vlm=vlm
    )
    scene, answer = engine.observe(images), None
    for question in questions:
        answer = engine.ask(scene, question, after=answer)
        print(json.dumps(answer.to_dict()) if as_json else answer.sentence)
        if not as_json and answer.value:
            print(f"  {answer.status}: {answer.value} ({answer.task}, confidence {answer.confidence:.2f})")
            for item in answer.objects:
                box = ", ".join(f"{corner:.0f}" for corner in item.box)
                thing = f"{item.color} {item.label}".strip()
                print(f"  {item.role} {item.id} in {item.view}: {thing} at [{box}]")
    if draw and answer:
        write_image(draw, draw_answer(images, answer))

"""`eqamx demo`: the shipped recording through the real node, or the user's own video or webcam."""

import importlib.util
import itertools
import os
import re
import sys
import time
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from eqamx_ros.cli.options import Device, Encoders, Model
from eqamx_ros.core.errors import InputError
from eqamx_ros.core.files import refuse_overwrite
from eqamx_ros.core.resources import resource

if TYPE_CHECKING:
    from eqamx_ros.core.images import Rgb
    from eqamx_ros.streams.video import VideoFile, Webcam

Answers = Iterator[tuple[Any, "Rgb | None"]]  # each answer, and its picture if it marks an object
_TIMED_QUESTION = re.compile(r"\s*@(\d{1,6}(?:[.,]\d+)?)s?\s+(.*)")


def demo(
    context: typer.Context,
    video: Annotated[Path | None, typer.Option(help="Type questions about this video. Needs no ROS.")] = None,
    webcam: Annotated[
        int | None, typer.Option(min=0, max=99, help="Or about this camera; 0 is the first.")
    ] = None,
    out: Annotated[
        Path | None, typer.Option(help="The picture to save; by default a new eqamx-demo.png.")
    ] = None,
    force: Annotated[bool, typer.Option("--force", help="Replace --out if it exists.")] = False,
    model: Model = None,
    encoders: Encoders = None,
    device: Device = "auto",
) -> None:
    """Play a short recording to the node, ask about it over ROS, and save a picture of the answer."""
    from eqamx_ros.core.images import write_image

    if video is not None and webcam is not None:
        raise InputError("--video and --webcam are two sources; give one")
    if out is not None:
        refuse_overwrite(out, force)
    options = {"model": model, "encoders": encoders, "device": device}
    typed = video is not None or webcam is not None
    answers = _typed(video, webcam, context.obj, options) if typed else _recorded(context.obj, options)
    saved = None
    for answer, picture in answers:
        print(
            f"Q: {answer.question}\nA: {answer.sentence}  [{answer.status}, {answer.confidence:.0%}]",
            flush=True,
        )
        if picture is not None and (typed or saved is None):
            saved = saved or out or _unused_name()
            write_image(saved, picture)
    if saved is not None:
        print(f"The referent is marked in {saved}")


def read_recording() -> list[tuple[dict[str, "Rgb"], list[str]]]:
    """The shipped recording: each moment's views, and the questions about it."""
    from eqamx_ros.core.images import read_image
    from eqamx_ros.data.questions import read_questions

    lines = read_questions(resource("demo") / "questions.jsonl")
    return [
        ({view: read_image(path) for view, path in images.items()}, [line.text for line in moment])
        for images, moment in itertools.groupby(lines, lambda line: line.images)
    ]


def _recorded(engine: Any, options: dict[str, Any]) -> Answers:
    recording = read_recording()
    if not all(map(importlib.util.find_spec, ("rclpy", "eqamx_ros.msg"))):
        print("There is no ROS here, so the model is asked directly.", file=sys.stderr)
        yield from _ask_directly(recording, engine or _load(options))
        return
    from eqamx_ros.tools.client import NodeEndedError
    from eqamx_ros.tools.demo import play

    print("Starting the node. The first run downloads the model's encoders.", file=sys.stderr)
    try:
        yield from play(recording, {name: str(value) for name, value in options.items() if value})
    except NodeEndedError as error:
        if error.status > 0:  # it has given its own line
            raise typer.Exit(error.status) from error
        raise


def _ask_directly(recording: list[tuple[dict[str, "Rgb"], list[str]]], engine: Any) -> Answers:
    from eqamx_ros.core.drawing import draw_answer

    for images, questions in recording:
        scene, answer = engine.observe(images), None
        for question in questions:
            answer = engine.ask(scene, question, after=answer)
            yield answer, draw_answer(images, answer) if answer.objects else None


def _typed(video: Path | None, webcam: int | None, engine: Any, options: dict[str, Any]) -> Answers:
    # Our one line replaces the pages that OpenCV and FFmpeg print about a bad source.
    os.environ.setdefault("OPENCV_LOG_LEVEL", "OFF")
    os.environ.setdefault("OPENCV_FFMPEG_LOGLEVEL", "-8")
    from eqamx_ros.streams.video import VideoFile, Webcam

    with closing(VideoFile(video) if video is not None else Webcam(webcam or 0)) as source:
        engine = engine or _load(options)
        hint = '"@2.5 what is that" asks at 2.5 s' if video else "point as you press Enter"
        print(f"Type a question ({hint}). Ctrl-D ends.", file=sys.stderr)
        yield from _converse(source, engine)


def _converse(source: "VideoFile | Webcam", engine: Any) -> Answers:
    from eqamx_ros.core.drawing import draw_answer
    from eqamx_ros.streams.session import AskedQuestion, Session

    session = Session(engine)
    for line in filter(str.strip, sys.stdin):
        timed = _TIMED_QUESTION.match(line)
        seconds, text = (float(timed[1].replace(",", ".")), timed[2]) if timed else (None, line)
        try:
            moments = source.moments(seconds)
        except InputError as error:  # a mistyped time should not end the conversation
            print(f"eqamx: {error}", file=sys.stderr)
            continue
        reply = session.answer(
            AskedQuestion(text.strip(), time.monotonic_ns(), conversation="typed"), moments
        )
        yield reply.answer, draw_answer(reply.images, reply.answer) if reply.answer.objects else None


def _load(options: dict[str, Any]) -> Any:
    from eqamx_ros import Engine

    return Engine.load(**options)


def _unused_name() -> Path:
    names = (Path(f"eqamx-demo{f'-{number}' if number > 1 else ''}.png") for number in itertools.count(1))
    return next(name for name in names if not os.path.lexists(name))

"""`eqamx replay`: answer and score the questions in a bag."""

import json
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from eqamx_ros.cli import evaluate, options
from eqamx_ros.core.errors import InputError
from eqamx_ros.core.files import check_writable, refuse_overwrite

if TYPE_CHECKING:
    from eqamx_ros.evaluation.predictions import Prediction

Camera = Annotated[str | None, typer.Option(metavar="TOPIC", help="That view's image topic.")]


def replay(
    context: typer.Context,
    bag: Annotated[Path, typer.Argument(help="A ROS 2 bag's folder, or an .mcap, .db3 or ROS 1 .bag file.")],
    ego: Camera = None,
    exo: Camera = None,
    top: Camera = None,
    depth: Annotated[list[str] | None, typer.Option(metavar="[VIEW=]TOPIC", help="Aligned depth.")] = None,
    speech: Annotated[str | None, typer.Option(metavar="TOPIC", help="Where the questions are.")] = None,
    question: Annotated[list[str] | None, typer.Option(help="Ask this at the bag's end.")] = None,
    questions: Annotated[Path | None, typer.Option(help="Ask a file of time, question and answer.")] = None,
    expected: Annotated[str | None, typer.Option(metavar="FILE|TOPIC", help="The right answers.")] = None,
    write_expected: Annotated[
        Path | None, typer.Option(help="Write the answers to a CSV to correct.")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON answer a line.")] = False,
    out: Annotated[
        Path | None, typer.Option(help="A folder for metrics, predictions and the report.")
    ] = None,
    live: Annotated[bool, typer.Option("--live", help="Play the bag to a running node.")] = False,
    listen: Annotated[
        bool, typer.Option("--listen", help="Score a node while `ros2 bag play` runs.")
    ] = False,
    answer_topic: Annotated[str, typer.Option(help="Where that node answers.")] = "/eqa/answer",
    wake_phrase: Annotated[str, typer.Option(help="As the node's parameter.")] = "",
    sync_by: Annotated[str, typer.Option(help="As the node's parameter: stamp or arrival.")] = "stamp",
    rotation: Annotated[
        list[str] | None, typer.Option(metavar="[VIEW=]DEGREES", help="As VIEW_rotation.")
    ] = None,
    mirrored: Annotated[list[str] | None, typer.Option(metavar="VIEW", help="As VIEW_mirrored.")] = None,
    lens: Annotated[list[str] | None, typer.Option(metavar="[VIEW=]LENS", help="As VIEW_lens.")] = None,
    target_frame: Annotated[str, typer.Option(help="The frame of each answer's pose, by /tf.")] = "",
    model: options.Model = None,
    device: options.Device = "auto",
    encoders: options.Encoders = None,
    vocabulary: options.Vocabulary = None,
    memory: options.Memory = None,
    vlm: options.Vlm = None,
    fail_under: evaluate.FailUnder = None,
    force: evaluate.Force = False,
) -> None:
    """Answer the questions of a recording as the node would, and score them. It needs no ROS."""
    from eqamx_ros.evaluation import report, results
    from eqamx_ros.evaluation.bags.reader import open_bag
    from eqamx_ros.evaluation.replay import labels, offline, over_dds
    from eqamx_ros.evaluation.replay.offline import TransformFeed
    from eqamx_ros.evaluation.replay.plan import make_plan
    from eqamx_ros.evaluation.replay.topics import camera_setup
    from eqamx_ros.streams.session import Session
    from eqamx_ros.streams.timing import Timing

    floor = evaluate.read_floor(fail_under)
    if sync_by not in ("stamp", "arrival"):
        raise InputError(f"--sync-by {sync_by} is unknown; give stamp or arrival")
    if (live or listen) and (model or encoders or vocabulary or memory or vlm):
        raise InputError(
            "a running node has its own model, vocabulary, memory and vlm; give them to the node"
        )
    if (live or listen) and target_frame:
        raise InputError("a running node has its own target frame; give it to the node")
    if (live or listen) and (rotation or mirrored or lens):
        raise InputError("a running node has its own rotations, mirroring and lenses; give them to the node")
    if write_expected:
        if write_expected.resolve() in (Path(read).resolve() for read in (expected, questions) if read):
            raise InputError(
                f"{write_expected} holds the answers to score by; give --write-expected another file"
            )
        refuse_overwrite(write_expected, force)
    with open_bag(bag, _warn) as recording, ExitStack() as stack:
        topics: dict[str, Any] = {"cameras": {"ego": ego, "exo": exo, "top": top}, "depth": depth or ()}
        plan = make_plan(
            recording,
            _warn,
            **topics,
            speech=speech,
            typed=question or (),
            sheet=questions,
            expected=expected,
        )
        setup = camera_setup(plan.cameras, rotation or (), mirrored or (), lens or ())
        evaluate.check_labelled(floor, any(item.expected.status for item in plan.questions))
        if out:
            results.check_folder(out, force)
        if write_expected:
            check_writable(write_expected)
        if live or listen:
            respond = stack.enter_context(over_dds.node_responder(plan, answer_topic, listen, _warn))
            origin = {"node": answer_topic}
        else:
            engine = evaluate.load_engine(
                context,
                model,
                device=device,
                encoders=encoders,
                vocabulary=vocabulary,
                memory=memory,
                vlm=vlm,
            )
            session = Session(engine)
            feed = TransformFeed(recording, session.transforms, _warn) if target_frame else None
            respond = offline.timed(session, target_frame, feed)
            origin = {"model": str(model or "shipped"), "device": engine.device}
        stream = offline.replay_plan(plan, respond, Timing(sync_by=sync_by), wake_phrase, _warn, setup)
        predictions, run = results.collect(_shown(stream, as_json), draw=out is not None)
    if not predictions:
        raise InputError(
            f"nothing said in {bag} was taken for a question; give --question, or another --speech"
        )
    run.metrics["run"] = {"bag": str(bag), **plan.cameras, **origin}
    if out:
        results.write_run(out, predictions, run, report.render_run(run), recording.start)
    if write_expected:
        labels.write_sheet(write_expected, predictions)
    evaluate.conclude(run.metrics, out, floor, stderr=as_json)


def _warn(text: str) -> None:
    typer.echo(f"eqamx: {' '.join(text.split())}", err=True)


def _shown(stream: Iterable[tuple["Prediction", Any]], as_json: bool) -> Iterator[tuple["Prediction", Any]]:
    """Print each answer as it comes."""
    from eqamx_ros.evaluation.figures import plain

    for prediction, images in stream:
        answer = prediction.answer
        verdict = {None: "", True: "  [right]", False: f"  [wrong: {prediction.wanted}]"}[prediction.right]
        text = f"{prediction.time:7.2f} s  {answer.question}  ->  {answer.sentence}{verdict}"
        typer.echo(json.dumps(prediction.to_dict()) if as_json else plain(text).plain)
        yield prediction, images

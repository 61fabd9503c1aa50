"""`eqamx bench`: speed, as a ratio to peers in the same run."""

import importlib.util
import json
import sys
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from eqamx_ros.cli.demo import read_recording
from eqamx_ros.cli.options import Device, Encoders, Model
from eqamx_ros.core.errors import InputError
from eqamx_ros.core.images import Rgb, read_image
from eqamx_ros.core.resources import resource
from eqamx_ros.core.terms import LEAD_ORDER

if TYPE_CHECKING:
    import torch


def bench(
    rounds: Annotated[int, typer.Option(min=1, help="Timed turns for each model.")] = 7,
    images: Annotated[
        Path | None,
        typer.Option(help="A folder of pictures to time, three at a time, in place of three samples."),
    ] = None,
    frames: Annotated[
        Path | None,
        typer.Option(
            help="A folder of one fixed camera's frames, in which a person moves, to time the node on."
        ),
    ] = None,
    node: Annotated[bool, typer.Option(help="Also time the live node, where ROS is installed.")] = True,
    gpu: Annotated[
        bool, typer.Option("--gpu", help="In place of the peers, time the CUDA path beside eager float32.")
    ] = False,
    random_encoders: Annotated[
        bool, typer.Option("--random-encoders", help="With --gpu: download nothing.")
    ] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print the figures as one line of JSON.")] = False,
    model: Model = None,
    device: Device = "auto",
    encoders: Encoders = None,
) -> None:
    """Time answers about photographs, beside SmolVLM-256M and the Dual Encoder (1.3 GB to fetch)."""
    import torch
    from rich.console import Console

    from eqamx_ros.inference.encoders import choose_device
    from eqamx_ros.model.encoders.towers import Untrained
    from eqamx_ros.tools.bench.pictures import read_frames
    from eqamx_ros.tools.bench.tables import tables
    from eqamx_ros.tools.bench.tuning import compare_backends

    if random_encoders and not gpu:
        raise InputError("--random-encoders cannot stand in for the peers; add --gpu")
    if frames and (gpu or not node):
        raise InputError("--frames is for the node, which --gpu and --no-node leave out")
    where, (pictures, scenes) = choose_device(device), _scenes(images)
    poses = [scenes[0] | {LEAD_ORDER[0]: rgb} for rgb in read_frames(frames)] if frames else _demo_poses()
    if gpu and device == "auto" and where.type != "cuda":
        reason = "torch sees no CUDA GPU; --device cpu compares the CPU's back end instead"
        print(json.dumps({"skipped": reason}) if as_json else f"Skipped: {reason}.")
        return
    name = torch.cuda.get_device_name(where) if where.type == "cuda" else "cpu"
    figures: dict[str, Any] = {"device": name, "threads": torch.get_num_threads(), "rounds": rounds}
    figures["pictures"] = pictures
    if gpu:
        untrained = Untrained() if random_encoders else None
        figures |= compare_backends(scenes[0], rounds, where, model, encoders, untrained)
    else:
        figures |= _beside_peers(scenes, poses if node else None, rounds, where, model, encoders)
    if as_json:
        print(json.dumps(figures))
    else:
        Console().print(*tables(figures), sep="\n")


def _scenes(folder: Path | None) -> tuple[str, list[dict[str, Rgb]]]:
    """A title for the pictures that are timed, and those pictures as scenes."""
    from eqamx_ros.tools.bench.pictures import read_scenes, sample_photographs

    if folder is not None:
        return str(folder), read_scenes(folder)
    if photographs := sample_photographs():
        return "sample photographs", [photographs]
    print("Timing renders: for photographs, pass --images or `pip install scikit-image`.", file=sys.stderr)
    return "the demo's renders", [images for images, _ in read_recording()]


def _demo_poses() -> list[dict[str, Rgb]]:
    """A rendered speaker who turns from one pitcher to another."""
    names = ("table_before", "table")
    return [
        {view: read_image(resource("demo") / f"{name}_{view}.jpg") for view in LEAD_ORDER} for name in names
    ]


def _beside_peers(
    scenes: list[dict[str, Rgb]],
    poses: list[dict[str, Rgb]] | None,
    rounds: int,
    device: "torch.device",
    model: Path | None,
    encoders: Path | None,
) -> dict[str, Any]:
    from eqamx_ros.inference.encoders import find_encoder
    from eqamx_ros.model.config import ModelConfig
    from eqamx_ros.model.encoders.backends import choose_backend
    from eqamx_ros.paper.backbones.loading import choose_weights
    from eqamx_ros.tools.bench import runners
    from eqamx_ros.tools.bench.race import race
    from eqamx_ros.tools.bench.tables import race_figures

    backend = choose_backend(None, device)
    # Downloads come first, or they would count as start-up.
    if model is None or not model.is_file():
        for repository in ModelConfig.read(model or resource("models")).encoders.values():
            find_encoder(repository, encoders)
    find_encoder(runners.SMOLVLM)
    makers: dict[str, Any] = {
        "eqamx_ros": partial(runners.Ours, str(device), model, encoders),
        "SmolVLM-256M": partial(runners.SmolVlm, str(device)),
        "Dual Encoder": partial(
            runners.DualEncoderPeer, str(device), choose_weights("dual_encoder", {}, None)
        ),
    }
    laps, processes = race(makers, scenes, rounds)
    figures: dict[str, Any] = {"backend": backend, "processes": processes}
    if poses and not all(map(importlib.util.find_spec, ("rclpy", "eqamx_ros.msg"))):
        print("The node is not timed: ROS is not installed.", file=sys.stderr)
    elif poses:
        from eqamx_ros.tools.stopwatch import time_node

        parameters = {"model": str(model or ""), "encoders": str(encoders or ""), "device": str(device)}
        live, processes["eqa_node"], figures["idle_cores"] = time_node(
            poses, runners.QUESTION, rounds, parameters
        )
        laps += live
    return figures | race_figures(laps, device.type == "cpu")

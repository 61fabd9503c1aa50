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

_MOST_SCENES = 8


def bench(
    rounds: Annotated[int, typer.Option(min=1, help="Timed turns for each model.")] = 7,
    images: Annotated[
        Path | None,
        typer.Option(help="A folder of pictures to time, three at a time, in place of the demo's."),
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
    """Time answers about three 640x480 views, beside SmolVLM-256M and the Dual Encoder (1.3 GB to fetch)."""
    import torch
    from rich.console import Console

    from eqamx_ros.evaluation.bench.tables import tables
    from eqamx_ros.evaluation.bench.tuning import compare_backends
    from eqamx_ros.inference.encoders import choose_device
    from eqamx_ros.model.encoders.towers import Untrained

    if random_encoders and not gpu:
        raise InputError("--random-encoders cannot stand in for the peers; add --gpu")
    where, scenes = choose_device(device), _scenes(images)
    if gpu and device == "auto" and where.type != "cuda":
        reason = "torch sees no CUDA GPU; --device cpu compares the CPU's back end instead"
        print(json.dumps({"skipped": reason}) if as_json else f"Skipped: {reason}.")
        return
    name = torch.cuda.get_device_name(where) if where.type == "cuda" else "cpu"
    figures: dict[str, Any] = {"device": name, "threads": torch.get_num_threads(), "rounds": rounds}
    if gpu:
        untrained = Untrained() if random_encoders else None
        figures |= compare_backends(scenes[0], rounds, where, model, encoders, untrained)
    else:
        figures |= _beside_peers(scenes, rounds, node, where, model, encoders)
    if as_json:
        print(json.dumps(figures))
    else:
        Console().print(*tables(figures), sep="\n")


def _scenes(folder: Path | None) -> list[dict[str, Rgb]]:
    """The demo's scenes, or the folder's first pictures by name, as the views of up to _MOST_SCENES."""
    if folder is None:
        return [images for images, _ in read_recording()]
    paths = sorted(path for path in folder.glob("*") if path.suffix.lower() in (".jpg", ".jpeg", ".png"))
    if len(paths) < len(LEAD_ORDER):
        raise InputError(f"{folder} holds {len(paths)} JPEG or PNG pictures; --images needs three or more")
    groups = zip(*[iter(paths[: _MOST_SCENES * len(LEAD_ORDER)])] * len(LEAD_ORDER), strict=False)
    return [dict(zip(LEAD_ORDER, map(read_image, group), strict=True)) for group in groups]


def _beside_peers(
    scenes: list[dict[str, Rgb]],
    rounds: int,
    node: bool,
    device: "torch.device",
    model: Path | None,
    encoders: Path | None,
) -> dict[str, Any]:
    from eqamx_ros.engine.paper_backbones import choose_weights
    from eqamx_ros.evaluation.bench import runners
    from eqamx_ros.evaluation.bench.race import race
    from eqamx_ros.evaluation.bench.tables import race_figures
    from eqamx_ros.inference.encoders import find_encoder
    from eqamx_ros.model.config import ModelConfig
    from eqamx_ros.model.encoders.backends import choose_backend

    backend = choose_backend(None, device)
    # Downloads come first, or they would count as start-up.
    if model is None or not model.is_file():
        for repository in ModelConfig.read(model or resource("models")).encoders.values():
            find_encoder(repository, encoders)
    find_encoder(runners.SMOLVLM)
    makers: dict[str, Any] = {
        "eqamx_ros": partial(runners.Ours, str(device), model, encoders),
        "SmolVLM-256M": partial(runners.SmolVlm, str(device)),
        "Dual Encoder": partial(runners.DualEncoder, str(device), choose_weights("dual_encoder", {}, None)),
    }
    laps, processes = race(makers, scenes, rounds)
    figures: dict[str, Any] = {"backend": backend, "processes": processes}
    if node and not all(map(importlib.util.find_spec, ("rclpy", "eqamx_ros.msg"))):
        print("The node is not timed: ROS is not installed.", file=sys.stderr)
    elif node:
        from eqamx_ros.ros.stopwatch import time_node

        before = {view: read_image(resource("demo") / f"table_before_{view}.jpg") for view in LEAD_ORDER}
        after = read_recording()[0][0]
        parameters = {"model": str(model or ""), "encoders": str(encoders or ""), "device": str(device)}
        live, figures["idle_cores"] = time_node(before, after, runners.QUESTION, rounds, parameters)
        laps += live
    return figures | race_figures(laps, device.type == "cpu")

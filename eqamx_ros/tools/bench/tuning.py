"""The tuned path beside the same model in eager float32: how much faster it is, and how far it strays."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import torch
from torch.nn import functional

from eqamx_ros.core.images import Rgb
from eqamx_ros.core.resources import resource
from eqamx_ros.engine.engine import Engine
from eqamx_ros.engine.loading import Model, load_model, open_model
from eqamx_ros.model.encoders.backends import PLAIN, choose_backend
from eqamx_ros.model.encoders.towers import Untrained
from eqamx_ros.tools.bench.runners import QUESTION
from eqamx_ros.tools.bench.timing import Laps, summarize, timed


def compare_backends(
    images: Mapping[str, Rgb],
    rounds: int,
    device: torch.device,
    model: Path | None = None,
    encoders: Path | None = None,
    untrained: Untrained | None = None,
) -> dict[str, Any]:
    """Time the tuned back end beside eager float32, and measure how well they agree.

    With `untrained` encoders nothing is downloaded, and no question is asked since none could be read.
    """
    path, backend = model or resource("models"), choose_backend(None, device)

    def engine(backend: str) -> Engine:
        if untrained is None:
            return Engine(open_model(path, device, encoders), device, backend)
        return Engine(Model(*load_model(path, device), untrained, ()), device, backend)

    engines = {"plain": engine(PLAIN), "tuned": engine(backend)}
    laps: dict[str, list[Laps]] = {name: [] for name in engines}
    for _ in range(rounds + 1):  # the first warms up, and captures the graphs
        for name, runner in engines.items():
            laps[name].append(_turn(runner, images, ask=untrained is None))
    plain, tuned = (summarize(turns[1:]) for turns in laps.values())
    rows = {
        row: times
        | {
            "plain_median_ms": plain[row]["median_ms"],
            "speed_up": round(plain[row]["median_ms"] / times["median_ms"], 2),
        }
        for row, times in tuned.items()
    }
    return {
        "backend": backend,
        "rows": rows,
        "parity": _parity(*(_encode(e, images) for e in engines.values())),
    }


def _turn(engine: Engine, images: Mapping[str, Rgb], ask: bool) -> Laps:
    """Every step ends with its result on the host, so the device has finished by then."""
    laps: Laps = {}
    timed(laps, "encoders", _encode, engine, images)
    scene = timed(laps, "scene", engine.observe, images)
    if ask:
        laps["answer"] = laps["scene"]
        timed(laps, "answer", engine.ask, scene, QUESTION)
    return laps


def _encode(engine: Engine, images: Mapping[str, Rgb]) -> tuple[Any, Any]:
    pictures = list(images.values())
    cells = engine.settings.budget.detector // len(pictures)
    return engine.encoders.boxes(pictures, cells), engine.encoders.patches.encode_views(pictures)


def _parity(plain: tuple[Any, Any], tuned: tuple[Any, Any]) -> dict[str, float]:
    """Means over all the patches. Boxes are in shares of the picture."""
    boxes, looks, patches = zip(
        *(
            (
                torch.cat([view[:, :4] for view in detections]),
                torch.cat([view[:, 4:-2] for view in detections]),
                torch.cat([view.flatten(1).T for view in grids]),
            )
            for detections, grids in (plain, tuned)
        ),
        strict=True,
    )
    return {
        "box_error": round(float((boxes[0] - boxes[1]).abs().mean()), 6),
        "box_cosine": round(float(functional.cosine_similarity(*looks).mean()), 6),
        "patch_cosine": round(float(functional.cosine_similarity(*patches).mean()), 6),
    }

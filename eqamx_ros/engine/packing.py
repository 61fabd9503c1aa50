"""Export a model together with its frozen encoders, as a bundle or as `torch.export` programs."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain
from pathlib import Path

import torch
from torch.export import ExportedProgram

from eqamx_ros.core.errors import InputError
from eqamx_ros.core.images import read_image
from eqamx_ros.core.program import MAX_STEPS
from eqamx_ros.core.resources import resource
from eqamx_ros.core.terms import LEAD_ORDER
from eqamx_ros.core.writer import write_program
from eqamx_ros.engine.bundle import texts_of, write_bundle
from eqamx_ros.engine.engine import Engine
from eqamx_ros.engine.loading import Model, open_model
from eqamx_ros.engine.padding import padded
from eqamx_ros.engine.scene import Scene
from eqamx_ros.engine.scene_cache import as_views
from eqamx_ros.model.config import GROUNDED, ModelConfig
from eqamx_ros.model.encoders.backends import choose_backend
from eqamx_ros.model.encoders.towers import towers_in
from eqamx_ros.model.export import call_programs, reader_programs, tower_programs, write_programs

_CPU = torch.device("cpu")
_QUESTIONS = ("what is that", "how many red things are left of the pitcher")


def pack_bundle(folder: Path, out: Path, encoders: Path | None = None) -> None:
    """Write the model in `folder` and its encoders as one TorchScript file, which `Engine.load` takes."""
    model = _eager_model(folder, encoders)
    write_bundle(
        out, model.config, model.network, model.towers, model.names, model.showings, model.mask_tower()
    )


def pack_programs(folder: Path, out: Path, encoders: Path | None = None) -> None:
    """Write the model in `folder` and its encoders as a folder of `torch.export` programs.

    Each is checked against eager torch on the demo's pictures.
    """
    model = _eager_model(folder, encoders)
    towers = tower_programs(model.towers, towers_in(model.config.encoders))
    programs = chain(reader_programs(model.network), network_programs(model), towers)
    write_programs(out, programs, texts_of(model.config, model.towers, model.names, model.showings))


def network_programs(
    model: Model, cameras: Sequence[int] = (1, 2, 3)
) -> Iterator[tuple[str, ExportedProgram]]:
    """`perceive` and `answer` for each of these numbers of cameras, traced on a scene of the demo."""
    engine = Engine(model, _CPU, choose_backend(None, _CPU))
    engine.set_vocabulary(None)
    scene = None
    for count in cameras:
        images = {view: read_image(resource("demo") / f"table_{view}.jpg") for view in LEAD_ORDER[:count]}
        scene = engine.observe(images, previous=scene)
        assert isinstance(scene, Scene)
        written = (write_program(engine.read(text)[0]) for text in _QUESTIONS)
        programs = [padded(engine.solver(scene).tensors(program), MAX_STEPS) for program in written]
        views = as_views({view: poses[0] for view, poses in scene.poses.items()})
        yield from call_programs(model.network, views, scene.objects, programs)


def _eager_model(folder: Path, encoders: Path | None) -> Model:
    config = ModelConfig.read(folder)
    if config.kind != GROUNDED:
        raise InputError(
            f"only a grounded model can hold its encoders, not {config.kind!r}; use --format folder"
        )
    model = open_model(folder, _CPU, encoders, eager=True)
    return model._replace(config=replace(model.config, checksums={}))

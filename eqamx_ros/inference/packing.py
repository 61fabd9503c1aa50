"""Turn a model's folder into a form that holds its frozen encoders too."""

from dataclasses import replace
from itertools import chain
from pathlib import Path

import torch

from eqamx_ros.core.errors import InputError
from eqamx_ros.core.images import read_image
from eqamx_ros.core.resources import resource
from eqamx_ros.core.terms import VIEWS
from eqamx_ros.inference.bundle import texts_of, write_bundle
from eqamx_ros.inference.engine import Engine
from eqamx_ros.inference.loading import Model, load_eager, open_model
from eqamx_ros.inference.programs import Rehearsal, tower_programs, write_programs
from eqamx_ros.model.backends import choose_backend
from eqamx_ros.model.close_up import DETAIL_PATCHES
from eqamx_ros.model.config import GROUNDED, ModelConfig
from eqamx_ros.model.patch_encoder import PATCH_DIM
from eqamx_ros.model.towers import towers_in

_CPU = torch.device("cpu")
_QUESTIONS = ("what is that", "how many red things are left of the pitcher")


def pack_bundle(folder: Path, out: Path, encoders: Path | None = None) -> None:
    """One TorchScript file, which `Engine.load` takes."""
    model = _eager_model(folder, encoders)
    write_bundle(out, model.config, model.network, model.towers, model.names)


def pack_programs(folder: Path, out: Path, encoders: Path | None = None) -> None:
    """A folder of `torch.export` programs, each checked against eager torch on the demo's pictures."""
    model = _eager_model(folder, encoders)
    parts = rehearse(model)
    programs = chain(parts.programs(), tower_programs(model.towers, towers_in(model.config.encoders)))
    write_programs(out, programs, texts_of(model.config, model.towers, model.names))


def rehearse(model: Model) -> Rehearsal:
    """Answer about three views and about one, so that every part is called with several sizes."""
    parts = Rehearsal(model.network)
    engine = Engine(model, _CPU, choose_backend(None, _CPU), parts)
    images = {view: read_image(resource("demo") / f"table_{view}.jpg") for view in VIEWS}
    for scene in (engine.observe(images), engine.observe({"exo": images["exo"][:, :360]})):
        for question in _QUESTIONS:
            engine.ask(scene, question)
    for reader in (parts.read_hand, parts.read_face):  # a picture calls for them only now and then
        reader(torch.zeros(1, PATCH_DIM, DETAIL_PATCHES, DETAIL_PATCHES))
    return parts


def _eager_model(folder: Path, encoders: Path | None) -> Model:
    config = ModelConfig.read(folder)
    if config.kind != GROUNDED:
        raise InputError(
            f"only a grounded model can hold its encoders, not {config.kind!r}; use --format folder"
        )
    model = open_model(folder, _CPU, encoders)
    return model._replace(config=replace(config, checksums={}), network=load_eager(folder, config))

"""Load a model's folder or bundle, making sure that it is whole."""

import hashlib
from pathlib import Path
from typing import Any, NamedTuple

import torch

from eqamx_ros.core.errors import ModelError
from eqamx_ros.core.resources import resource
from eqamx_ros.core.vocabulary import read_vocabulary
from eqamx_ros.inference.bundle import Bundle
from eqamx_ros.inference.encoders import find_encoder
from eqamx_ros.model.config import ENCODERS, GRAPH, GROUNDED, VOCABULARY, WEIGHTS, ModelConfig
from eqamx_ros.model.torchscript import from_torchscript
from eqamx_ros.model.towers import Published, Towers


class Model(NamedTuple):
    """All that an engine is made from."""

    config: ModelConfig
    network: Any  # a `GroundedNetwork`, eager or TorchScript
    towers: Towers
    names: tuple[str, ...]  # the default vocabulary


def open_model(path: Path, device: torch.device, encoders: Path | None) -> Model:
    """A grounded model, from a bundle or from a folder and its published encoders."""
    if path.is_file():
        bundle = Bundle(path, device)
        return Model(_runnable(bundle.config, path), bundle.network, bundle, bundle.names)
    config = _runnable(ModelConfig.read(path), path)
    network = load_network(path, config, device)
    own = path / VOCABULARY
    names = read_vocabulary(own if own.exists() else resource("config") / VOCABULARY)
    folders = {role: find_encoder(repository, encoders) for role, repository in config.encoders.items()}
    return Model(config, network, Published(folders), names)


def _runnable(config: ModelConfig, path: Path) -> ModelConfig:
    if config.kind != GROUNDED or config.encoders.keys() != ENCODERS.keys() or "probes" not in config.options:
        raise ModelError(
            f"{path} holds a {config.kind!r} model that this release cannot run; upgrade eqamx_ros"
        )
    return config


def load_network(folder: Path, config: ModelConfig, device: torch.device) -> Any:
    """The TorchScript graph; or, under a torch that cannot read it, the same weights in eager form."""
    archive = verified(folder, GRAPH, config)
    try:
        return from_torchscript(archive, device)
    except (RuntimeError, AttributeError):  # older than the torch that wrote it, or without TorchScript
        return load_eager(folder, config).to(device)


def load_eager(folder: Path, config: ModelConfig) -> Any:
    """The network, built from the source of truth."""
    from safetensors.torch import load

    from eqamx_ros.model.grounded import GroundedNetwork

    weights = load(verified(folder, WEIGHTS, config))
    try:
        network = GroundedNetwork(**config.options)
        network.load_state_dict(weights)
    except (RuntimeError, TypeError) as error:
        raise ModelError(f"the weights in {folder} do not fit its config; export the model again") from error
    return network.eval()


def checksum(content: bytes) -> str:
    """As `ModelConfig.checksums` holds it."""
    return hashlib.sha256(content).hexdigest()


def verified(folder: Path, name: str, config: ModelConfig) -> bytes:
    """The content of one of a model's files, if it matches its checksum."""
    cure = "export or install the model again"
    if name not in config.checksums:
        raise ModelError(
            f"{folder} is a training run; turn it into a model with `eqamx export {folder} --out DIR`"
        )
    try:
        content = (folder / name).read_bytes()
    except OSError as error:
        raise ModelError(f"cannot read {folder / name} ({error.strerror}); {cure}") from error
    if checksum(content) != config.checksums[name]:
        raise ModelError(f"{folder / name} is damaged (its checksum is wrong); {cure}")
    return content

"""Load a model's folder or bundle, making sure that it is whole."""

import hashlib
import warnings
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import torch
from torch import Tensor

from eqamx_ros.core.errors import ModelError
from eqamx_ros.core.resources import resource
from eqamx_ros.core.vocabulary import read_vocabulary
from eqamx_ros.engine.bundle import Bundle
from eqamx_ros.engine.memory_files import Showing, read_showings
from eqamx_ros.engine.migration import Saved, migrate
from eqamx_ros.inference.encoders import find_encoder, reading_encoder
from eqamx_ros.model.config import ENCODERS, GRAPH, GROUNDED, MEMORY, VOCABULARY, WEIGHTS, ModelConfig
from eqamx_ros.model.encoders import sam
from eqamx_ros.model.encoders.towers import Published, Towers
from eqamx_ros.model.torchscript import from_torchscript


class Model(NamedTuple):
    """All that an engine is made from."""

    config: ModelConfig
    network: Any  # a `Network`, eager or TorchScript
    towers: Towers
    names: tuple[str, ...]  # the default vocabulary
    showings: tuple[Showing, ...] = ()  # of the objects that fine-tuning has taught it
    mask_tower: Callable[[], Any] = lambda: None  # loads a `MaskTower`, if one is to be had


def open_model(path: Path, device: torch.device, encoders: Path | None, eager: bool = False) -> Model:
    """A grounded model, from a bundle or from a folder and its published encoders. See `load_model`."""
    if path.is_file():
        bundle = Bundle(path, device)
        config, network = _runnable(bundle.config, path), bundle.network
        if config.format_version == 1:
            config, network = from_format_1(config, network.state_dict(), path)
        return Model(config, network.to(device), bundle, bundle.names, bundle.showings, bundle.mask_tower)
    config, network = load_model(path, device, eager)
    own = path / VOCABULARY
    names = read_vocabulary(own if own.exists() else resource("config") / VOCABULARY)
    folders = {role: find_encoder(repository, encoders) for role, repository in config.encoders.items()}
    showings = tuple(read_showings(path / MEMORY).values())
    return Model(config, network, Published(folders), names, showings, partial(_mask_tower, encoders))


def _mask_tower(encoders: Path | None) -> sam.MaskTower | None:
    """SAM 2, or None if it cannot be had: an offline robot's `encoders` may be from an earlier release."""
    try:
        with reading_encoder(find_encoder(sam.REPOSITORY, encoders)) as folder:
            return sam.load_mask_tower(folder)
    except ModelError as error:
        warnings.warn(f"masks will be rough: {error}", stacklevel=2)
        return None


def load_model(folder: Path, device: torch.device, eager: bool = False) -> tuple[ModelConfig, Any]:
    """The config and the network of a grounded model's folder, in today's format whichever it was saved in.

    With `eager` the network is never TorchScript, so that it can be trained or exported.
    """
    config = _runnable(ModelConfig.read(folder), folder)
    if config.format_version == 1:
        config, network = from_format_1(config, _weights(folder, config), folder)
        return config, network.to(device)
    return config, load_eager(folder, config).to(device) if eager else load_network(folder, config, device)


def from_format_1(
    config: ModelConfig, weights: Mapping[str, Tensor], source: Path
) -> tuple[ModelConfig, Any]:
    """Today's config and eager network, on the CPU, for the weights of a format 1 model at `source`."""
    shipped = ModelConfig.read(resource("models"))
    old = Saved(config, {key: tensor.cpu() for key, tensor in weights.items()})
    try:
        new = migrate(old, Saved(shipped, _weights(resource("models"), shipped)))
    except (KeyError, IndexError, RuntimeError, TypeError, ValueError) as error:
        raise _misfit(source) from error
    return new.config, _built(new.config, new.weights, source)


def _runnable(config: ModelConfig, path: Path) -> ModelConfig:
    names = "probes" if config.format_version == 1 else "names"
    if config.kind != GROUNDED or config.encoders.keys() != ENCODERS.keys() or names not in config.options:
        raise ModelError(
            f"{path} holds a {config.kind!r} model that this release cannot run; upgrade eqamx_ros"
        )
    return config


def load_network(folder: Path, config: ModelConfig, device: torch.device) -> Any:
    """Today's format as its TorchScript graph; or, under a torch that cannot read that, in eager form."""
    archive = verified(folder, GRAPH, config)
    try:
        return from_torchscript(archive, device)
    except (RuntimeError, AttributeError):  # older than the torch that wrote it, or without TorchScript
        return load_eager(folder, config).to(device)


def load_eager(folder: Path, config: ModelConfig) -> Any:
    """Today's format as a network that is built from the source of truth."""
    return _built(config, _weights(folder, config), folder)


def _weights(folder: Path, config: ModelConfig) -> dict[str, Tensor]:
    from safetensors.torch import load

    return load(verified(folder, WEIGHTS, config))


def _built(config: ModelConfig, weights: Mapping[str, Tensor], source: Path) -> Any:
    from eqamx_ros.model.network import Network

    try:
        network = Network(**config.options, settings=config.settings)
        network.load_state_dict(weights)
    except (RuntimeError, TypeError) as error:
        raise _misfit(source) from error
    return network.eval()


def _misfit(source: Path) -> ModelError:
    return ModelError(f"the weights in {source} do not fit its config; export the model again")


def checksum(content: bytes) -> str:
    """The digest of a file's `content`, in the form that `ModelConfig.checksums` holds."""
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

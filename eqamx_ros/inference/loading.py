"""Load a model folder's TorchScript, making sure that it is whole."""

import hashlib
from pathlib import Path
from typing import Any

import torch

from eqamx_ros.core.errors import ModelError
from eqamx_ros.model.config import GRAPH, WEIGHTS, ModelConfig
from eqamx_ros.model.torchscript import from_torchscript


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

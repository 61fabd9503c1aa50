"""Every call to `torch.jit`, which is deprecated: the config and safetensors stay the source of truth."""

import io
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import torch
from torch import nn


@contextmanager
def _undeprecated() -> Iterator[None]:
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", message=r".*torch\.jit\..*")
        yield


def exported(method: Any) -> Any:
    """Mark a method other than `forward` as part of a module's graph."""
    with _undeprecated():
        return torch.jit.export(method)


def to_torchscript(network: nn.Module) -> bytes:
    """A TorchScript archive without source locations, which would hold the paths of this machine."""
    with _undeprecated():
        archive = io.BytesIO()
        torch.jit.save(torch.jit.script(network.eval()), archive)
    return _without_debug_records(archive)


def _without_debug_records(archive: io.BytesIO) -> bytes:
    stripped = io.BytesIO()
    with zipfile.ZipFile(archive) as source, zipfile.ZipFile(stripped, "w") as target:
        for name in source.namelist():
            if not name.endswith(".debug_pkl"):
                target.writestr(zipfile.ZipInfo(name), source.read(name))
    return stripped.getvalue()


def from_torchscript(archive: bytes, device: torch.device) -> Any:
    """Load an archive onto any device."""
    with _undeprecated():
        return torch.jit.load(io.BytesIO(archive), map_location=device).eval()


@contextmanager
def unprofiled() -> Iterator[None]:
    """Run graphs as they are. Profiling them stalls the first calls of every shape, and gains nothing."""
    with _undeprecated(), torch.jit.optimized_execution(False):
        yield

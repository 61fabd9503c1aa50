"""Every call to `torch.jit`, which is deprecated: the config and safetensors stay the source of truth."""

import io
import warnings
import zipfile
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import IO, Any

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
    archive = io.BytesIO()
    write_torchscript(network, archive, {})
    return archive.getvalue()


def write_torchscript(network: nn.Module, target: Path | IO[bytes], texts: Mapping[str, str]) -> None:
    """Write a network as TorchScript into the file `target`, with `texts` as its extra files."""
    whole = io.BytesIO()
    with _undeprecated():
        torch.jit.save(torch.jit.script(network.eval()), whole, dict(texts))
    with zipfile.ZipFile(whole) as source, zipfile.ZipFile(target, "w") as stripped:
        for name in source.namelist():
            if not name.endswith(".debug_pkl"):
                stripped.writestr(zipfile.ZipInfo(name), source.read(name))


def from_torchscript(archive: bytes | Path, device: torch.device) -> Any:
    """Load an archive onto any device."""
    with _undeprecated():
        source = io.BytesIO(archive) if isinstance(archive, bytes) else str(archive)
        return torch.jit.load(source, map_location=device).eval()


def unprofiled() -> AbstractContextManager[None]:
    """Run graphs as they are. Profiling them stalls the first calls of every shape, and gains nothing."""
    return torch.jit.optimized_execution(False)

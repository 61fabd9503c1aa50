"""A model as one TorchScript file, with its frozen encoders, tokenizers and vocabulary."""

import base64
import warnings
import zipfile
import zlib
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import torch
from tokenizers import Tokenizer
from torch import nn

from eqamx_ros.core.errors import ModelError
from eqamx_ros.core.files import atomic_path
from eqamx_ros.engine.memory_files import Showing
from eqamx_ros.model.config import CONFIG, VOCABULARY, ModelConfig
from eqamx_ros.model.encoders.towers import TOWERS, Towers, towers_in
from eqamx_ros.model.torchscript import from_torchscript, write_torchscript

_NETWORK = "network"  # the trained parts; each other submodule is one of TOWERS, or the next
_MASKS = "masks"
_SHOWN = ".base64"  # ends the name of a taught object's picture, which is held as text


def write_bundle(
    path: Path,
    config: ModelConfig,
    network: nn.Module,
    towers: Towers,
    names: Sequence[str],
    showings: Sequence[Showing],
    mask_tower: nn.Module | None,
) -> None:
    """Write a model and its frozen towers as one TorchScript file. `names` is the default vocabulary."""
    frozen = {name: towers.tower(name) for name in towers_in(config.encoders)}
    frozen |= {} if mask_tower is None else {_MASKS: mask_tower}
    with atomic_path(path) as partial:
        write_torchscript(
            nn.ModuleDict({_NETWORK: network} | frozen), partial, texts_of(config, towers, names, showings)
        )


def texts_of(
    config: ModelConfig, towers: Towers, names: Sequence[str], showings: Sequence[Showing]
) -> dict[str, str]:
    """All of a model that is no network, by file name. The config comes last."""
    readers = (name for name in towers_in(config.encoders) if TOWERS[name].load_tokenizer)
    texts = {_tokenizer(name): towers.tokenizer(name).to_str() for name in readers}
    texts |= {each.file_name + _SHOWN: base64.b64encode(each.to_png()).decode() for each in showings}
    return texts | {VOCABULARY: "".join(f"{name}\n" for name in names), CONFIG: config.to_json()}


class Bundle:
    """A bundle, checked and loaded. It provides `Towers`."""

    def __init__(self, path: Path, device: torch.device) -> None:
        self._texts = _read_texts(path)
        self.config = ModelConfig.parse(self._texts[CONFIG], path)
        self.names = tuple(self._texts[VOCABULARY].splitlines())
        shown = (base64.b64decode(text) for name, text in self._texts.items() if name.endswith(_SHOWN))
        self.showings = tuple(Showing.from_png(content, path) for content in shown)
        try:
            self._modules = from_torchscript(path, device)
        except (RuntimeError, AttributeError) as error:
            raise ModelError(
                f"torch {torch.__version__} cannot load {path} ({str(error).strip().splitlines()[0][:120]}); "
                "export it again with this release of torch"
            ) from error
        self.network = getattr(self._modules, _NETWORK)

    def tower(self, name: str) -> Any:
        return getattr(self._modules, name)

    def mask_tower(self) -> Any:
        """The bundle's `MaskTower`, or None if it was made without one."""
        if not hasattr(self._modules, _MASKS):
            warnings.warn("masks will be rough: the bundle lacks SAM 2; export it again", stacklevel=2)
        return getattr(self._modules, _MASKS, None)

    def tokenizer(self, name: str) -> Tokenizer:
        return Tokenizer.from_str(self._texts[_tokenizer(name)])


def _tokenizer(tower: str) -> str:
    return f"{tower}.tokenizer.json"


def _read_texts(path: Path) -> Mapping[str, str]:
    try:
        with zipfile.ZipFile(path) as archive:
            extras = [name for name in archive.namelist() if Path(name).parent.name == "extra"]
            texts = {Path(name).name: archive.read(name).decode() for name in extras}
            # torch skips the archive's checksums, and would run damaged weights.
            if {CONFIG, VOCABULARY} <= texts.keys() and archive.testzip() is None:
                return texts
    except (zipfile.BadZipFile, zlib.error, OSError, ValueError, EOFError, NotImplementedError):
        pass
    raise ModelError(
        f"{path} is no whole bundle; name a model's folder, or a file from `eqamx export --format bundle`"
    )

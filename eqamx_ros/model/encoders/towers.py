"""The frozen networks and their tokenizers, by name, wherever they are kept."""

import threading
from collections.abc import Callable, Collection, Mapping
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple, Protocol

import torch
from tokenizers import Tokenizer, models
from torch import nn

from eqamx_ros.core.errors import ModelError
from eqamx_ros.model.encoders import checkpoints, dino, minilm, owl, siglip

_DRAWING = threading.Lock()  # towers load side by side, and torch has one generator


class Towers(Protocol):
    """A source of frozen towers: the published files, or a bundle."""

    def tower(self, name: str) -> Any:
        """One of TOWERS, eager or compiled. Ask once: whoever runs it may take its weights."""

    def tokenizer(self, name: str) -> Tokenizer:
        """The tokenizer of the tower `name`, which must be one that reads text."""


class Tower(NamedTuple):
    """Where a tower comes from."""

    role: str  # of its repository in `ModelConfig.encoders`
    build: Callable[..., nn.Module]  # takes the number of blocks
    load: Callable[..., nn.Module]  # takes the folder
    load_tokenizer: Callable[[Path], Tokenizer] | None = None


TOWERS = {
    "boxes": Tower("detector", owl.BoxTower, owl.load_box_tower),
    "names": Tower("detector", owl.NameTower, owl.load_name_tower, owl.load_name_tokenizer),
    "patches": Tower("patches", dino.PatchTower, dino.load_patch_tower),
    "sentences": Tower(
        "sentences", minilm.SentenceTower, minilm.load_sentence_tower, minilm.load_sentence_tokenizer
    ),
    "looks": Tower("namer", siglip.LookTower, siglip.load_look_tower),
    "captions": Tower("namer", siglip.CaptionTower, siglip.load_caption_tower, siglip.load_caption_tokenizer),
}


def towers_in(roles: Collection[str]) -> list[str]:
    """The names of the towers that the encoders of these roles hold."""
    return [name for name, tower in TOWERS.items() if tower.role in roles]


class Published:
    """Reads each tower from the folder of its role, when asked for it."""

    def __init__(self, folders: Mapping[str, Path]) -> None:
        self._folders = folders

    def tower(self, name: str) -> Any:
        return self._read(name, TOWERS[name].load)

    def tokenizer(self, name: str) -> Tokenizer:
        return self._read(name, TOWERS[name].load_tokenizer)

    def without_blocks(self, name: str) -> Any:
        """A tower of the detector or the namer, with an empty stack."""
        return self._read(name, partial(TOWERS[name].load, depth=0))

    def weights_file(self, name: str) -> Path:
        """Where a tower is read from."""
        return self._folders[TOWERS[name].role] / checkpoints.WEIGHTS

    def _read(self, name: str, load: Any) -> Any:
        folder = self._folders[TOWERS[name].role]
        try:
            return load(folder)
        except Exception as error:  # a damaged file surfaces as an error of whichever parser meets it
            raise damaged_encoder(folder, error) from error


class Untrained:
    """Random towers, the same ones every time, for timing and checking a machine that has no files."""

    def __init__(self, depth: int | None = None) -> None:
        self._sizes = () if depth is None else (depth,)

    def tower(self, name: str) -> Any:
        with _DRAWING, torch.random.fork_rng(devices=[]):
            torch.default_generator.manual_seed(0)
            return TOWERS[name].build(*self._sizes).eval().requires_grad_(False)

    def tokenizer(self, name: str) -> Tokenizer:
        """Any text is one unknown word."""
        return Tokenizer(models.WordLevel({"?": 0}, unk_token="?"))


def towers_of(source: Path | Towers, role: str) -> Towers:
    """A folder stands for the published files of that one role."""
    return Published({role: source}) if isinstance(source, Path) else source


def damaged_encoder(folder: Path, error: Exception) -> ModelError:
    """What to tell the user when reading `folder` raised `error`."""
    cause = f"{type(error).__name__}: {' '.join(str(error).split())[:120]}"
    return ModelError(
        f"cannot load the encoder in {folder} ({cause}); delete that folder and download it again"
    )

"""Run each frozen vision encoder once for a picture, however many models or runs look at it."""

import hashlib
from collections import deque
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

import numpy as np
from safetensors import SafetensorError
from safetensors.torch import load_file, save
from torch import Tensor

from eqamx_ros.core.files import write_atomically
from eqamx_ros.core.images import Rgb

Tower = Callable[[Sequence[Rgb]], list[Tensor]]

_REMEMBERED = 128  # pictures in memory: one scene's views, close-ups and crops, with room to spare
_TEST_CARD = 224  # pixels along a side; every encoder's patch divides it
_MARKS = 16  # outputs that tell one encoder from another, to three decimals


class EncoderCache:
    """The latest features are held in memory, and with a `folder` all of them are kept there, unrounded."""

    def __init__(self, folder: Path | None = None) -> None:
        self._folder = folder
        self._recent: deque[tuple[str, Tensor]] = deque(maxlen=_REMEMBERED)

    def around(self, tower: Tower, side: int = _TEST_CARD) -> Tower:
        """`tower` with its results cached.

        A tower is known by what it makes of a test card, so other weights or precision miss the cache.
        """
        card = np.random.default_rng(0).integers(256, size=(side, side, 3), dtype=np.uint8)
        marks = (tower([card])[0].flatten()[:_MARKS] * 1000).round().long()
        return partial(self._features, tower, _digest(marks.numpy())[:12])

    def _features(self, tower: Tower, name: str, pictures: Sequence[Rgb]) -> list[Tensor]:
        if pictures and isinstance(
            pictures[0], Tensor
        ):  # on a GPU, which encodes faster than this could look up
            return tower(pictures)
        keys = [f"{name}/{_digest(picture)}.safetensors" for picture in pictures]
        found = {key: features for key in keys if (features := self._recall(key)) is not None}
        if missing := {key: picture for key, picture in zip(keys, pictures, strict=True) if key not in found}:
            for key, features in zip(missing, tower(list(missing.values())), strict=True):
                found[key] = features.contiguous()
                self._recent.append((key, found[key]))
                if self._folder:
                    write_atomically(self._folder / key, save({"features": found[key]}))
        return [found[key].clone() for key in keys]

    def _recall(self, key: str) -> Tensor | None:
        remembered = dict(self._recent).get(key)
        if remembered is not None or not self._folder:
            return remembered
        try:
            return load_file(self._folder / key)["features"]
        except (OSError, SafetensorError, KeyError):  # absent or damaged, and so computed again
            return None


def _digest(array: np.ndarray) -> str:
    return hashlib.sha256(str(array.shape).encode() + array.tobytes()).hexdigest()[:32]

"""A bounded sample of a run's pictures, kept while the run streams past."""

import hashlib
import io
from collections.abc import Mapping
from dataclasses import replace

import numpy as np
from PIL import Image, ImageDraw

from eqamx_ros.core.drawing import draw_answer
from eqamx_ros.core.images import Rgb
from eqamx_ros.evaluation.predictions import Prediction

# How many pictures to keep of each kind, in the order shown. In all they make a page of a few megabytes.
PLACES = {"wrong": 48, "wrong box": 12, "unscored": 24, "should have asked": 8, "right": 16}
_HEIGHT = 360  # pixels
_JPEG_QUALITY = 72


def kind(prediction: Prediction) -> str:
    """Which part of the gallery a prediction belongs to."""
    if prediction.right is None:
        return "unscored"
    if not prediction.right:
        return "should have asked" if prediction.aside else "wrong"
    return "wrong box" if prediction.grounded is False else "right"


class Gallery:
    """Keeps the questions with the lowest hashes: a fair sample, and much the same one in every run."""

    def __init__(self) -> None:
        self._kept: dict[str, dict[tuple[bytes, int], bytes]] = {name: {} for name in PLACES}

    def offer(self, index: int, prediction: Prediction, images: Mapping[str, Rgb]) -> None:
        """Draw the run's `index`-th prediction, if it earns a place."""
        name = kind(prediction)
        kept = self._kept[name]
        rank = (
            hashlib.sha256(ascii((prediction.scene, prediction.answer.question)).encode()).digest(),
            index,
        )
        if not images or (len(kept) == PLACES[name] and rank > max(kept)):
            return
        kept[rank] = _draw(prediction, images)
        if len(kept) > PLACES[name]:
            del kept[max(kept)]

    def pictures(self) -> dict[int, bytes]:
        """JPEG files by the index of their prediction, failures first."""
        return {
            rank[1]: kept[rank]
            for kept in self._kept.values()
            for rank in sorted(kept, key=lambda rank: rank[1])
        }


def _draw(prediction: Prediction, images: Mapping[str, Rgb]) -> bytes:
    view, box = prediction.expected.view, prediction.expected.box
    if box and view in images:
        marked = Image.fromarray(images[view])
        stroke = max(1, round(2 * marked.height / _HEIGHT))
        for color, margin in (("black", 3 * stroke), ("white", 2 * stroke)):  # outside, clear of a right box
            corners = (box[0] - margin, box[1] - margin, box[2] + margin, box[3] + margin)
            ImageDraw.Draw(marked).rectangle(corners, outline=color, width=stroke)
        images = {**images, view: np.asarray(marked)}
    captionless = replace(prediction.answer, question="", sentence="")  # the page gives them as text
    jpeg = io.BytesIO()
    Image.fromarray(draw_answer(images, captionless, _HEIGHT)).save(jpeg, "JPEG", quality=_JPEG_QUALITY)
    return jpeg.getvalue()

"""Time the engine beside SmolVLM-256M, the model that a user would otherwise pick, on the same frames."""

import time
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from itertools import cycle
from typing import Any, NamedTuple

import numpy as np
import torch
from PIL import Image

from eqamx_ros.core.images import Rgb
from eqamx_ros.inference.encoders import find_encoder, loading_encoder
from eqamx_ros.inference.engine import Engine

PEER = "HuggingFaceTB/SmolVLM-256M-Instruct"
PEER_ROW = "SmolVLM-256M, a new scene"
_NEW_TOKENS = 6
_QUESTION = "what colour is that"
# None is in the vocabulary, so each further question has to embed a name.
_NEW_WORDS = ("kazoo", "sextant", "thimble", "abacus", "harmonica", "trowel", "metronome", "corkboard")


class Timing(NamedTuple):
    """Seconds."""

    median: float
    p95: float


class Peer:
    """SmolVLM in float32, without image splitting."""

    def __init__(self, device: str) -> None:
        from transformers import AutoModelForImageTextToText, AutoProcessor

        with loading_encoder(find_encoder(PEER)) as folder:
            self._processor: Any = AutoProcessor.from_pretrained(folder)
            self._model: Any = AutoModelForImageTextToText.from_pretrained(folder)
        self._processor.image_processor.do_image_splitting = False
        self._model.to(device, torch.float32).eval()

    def ask(self, images: Mapping[str, Rgb], question: str) -> str:
        """From pixels to six tokens of text."""
        content = [*({"type": "image"} for _ in images), {"type": "text", "text": question}]
        prompt = self._processor.apply_chat_template(
            [{"role": "user", "content": content}], add_generation_prompt=True
        )
        pictures = [Image.fromarray(rgb) for rgb in images.values()]
        inputs = self._processor(text=prompt, images=pictures, return_tensors="pt").to(self._model.device)
        tokens = self._model.generate(
            **inputs, min_new_tokens=_NEW_TOKENS, max_new_tokens=_NEW_TOKENS, do_sample=False
        )
        return str(self._processor.decode(tokens[0, -_NEW_TOKENS:]))


def compare(
    engine: Engine, peer: Peer, scenes: Sequence[Mapping[str, Rgb]], rounds: int
) -> dict[str, Timing]:
    """The two take turns, so that a change in the machine's load falls on both. The first round warms up."""
    seconds: dict[str, list[float]] = defaultdict(list)

    def timed(row: str, work: Callable[..., Any], *inputs: Any) -> Any:
        start = time.perf_counter()
        result = work(*inputs)
        seconds[row].append(time.perf_counter() - start)
        return result

    def from_pixels(images: Mapping[str, Rgb]) -> Any:
        scene = engine.observe(images)
        engine.ask(scene, _QUESTION)
        return scene

    for at, images, word in zip(range(rounds + 1), cycle(scenes), cycle(_NEW_WORDS)):
        timed(PEER_ROW, peer.ask, images, _QUESTION)
        scene = timed("eqamx_ros, a new scene", from_pixels, images)
        name = "old " * (at // len(_NEW_WORDS)) + word
        timed("eqamx_ros, a further question with a new name", engine.ask, scene, f"is there a {name}")
    return {row: Timing(*np.percentile(values[1:], (50, 95)).tolist()) for row, values in seconds.items()}

"""The three models of the race. Each is made in a process of its own, and times one scene a turn."""

import itertools
from collections.abc import Mapping
from functools import partial, wraps
from pathlib import Path
from typing import Any

import torch
from PIL import Image

from eqamx_ros.core.images import Rgb
from eqamx_ros.core.terms import COLORS
from eqamx_ros.engine.engine import Engine
from eqamx_ros.inference.encoders import find_encoder, loading_encoder
from eqamx_ros.tools.bench.timing import Laps, timed

SMOLVLM = "HuggingFaceTB/SmolVLM-256M-Instruct"
QUESTION = "what colour is that"
STAGE = "stage:"  # begins the names of the laps that a new scene is made of
ONE_CAMERA = "_one_camera"  # ends the names of those about a scene's first picture alone
_FOLLOW_UP = "is there a {}"
_NEW_TOKENS = 6
# None is in the vocabulary, so each further question has to embed a name.
_NEW_WORDS = ("kazoo", "sextant", "thimble", "abacus", "harmonica", "trowel", "metronome", "corkboard")
_PAPER_SIZES = (512, 8, 64, 0.25, 0.0)  # of `PaperNetwork`, whose cost is small beside its backbone's

Images = Mapping[str, Rgb]


class SmolVlm:
    """SmolVLM as a peer: in float32, without image splitting, for six new tokens."""

    def __init__(self, device: str) -> None:
        from transformers import AutoModelForImageTextToText, AutoProcessor

        with loading_encoder(find_encoder(SMOLVLM)) as folder:
            self._processor: Any = AutoProcessor.from_pretrained(folder)
            self._model: Any = AutoModelForImageTextToText.from_pretrained(folder)
        self._processor.image_processor.do_image_splitting = False
        self._model.to(device, torch.float32).eval()
        inner = self._model.model
        self._encode = inner.get_image_features
        inner.get_image_features = wraps(self._encode)(partial(self._features))  # with its signature
        self._inputs: Any = None  # this and the next are those of the last pictures
        self._cached: Any = None

    def answer(self, images: Images) -> str:
        """From pixels to text."""
        content = [*({"type": "image"} for _ in images), {"type": "text", "text": QUESTION}]
        prompt = self._processor.apply_chat_template(
            [{"role": "user", "content": content}], add_generation_prompt=True
        )
        pictures = [Image.fromarray(rgb) for rgb in images.values()]
        self._inputs, self._cached = self._processor(text=prompt, images=pictures, return_tensors="pt"), None
        return self._generate(self._inputs)

    def follow_up(self, question: str) -> str:
        """Answer about the last pictures, which are neither prepared nor encoded again."""
        tokenizer = self._processor.tokenizer
        prompt = tokenizer.decode(self._inputs["input_ids"][0]).replace(QUESTION, question)
        return self._generate(
            {**self._inputs, **tokenizer(prompt, add_special_tokens=False, return_tensors="pt")}
        )

    def turn(self, images: Images) -> Laps:
        laps: Laps = {}
        timed(laps, "smolvlm", self.answer, images)
        timed(laps, "smolvlm_follow_up", self.follow_up, _FOLLOW_UP.format(_NEW_WORDS[0]))
        timed(laps, "smolvlm" + ONE_CAMERA, self.answer, _first(images))
        return laps

    def _generate(self, inputs: Mapping[str, Any]) -> str:
        on_device = {name: tensor.to(self._model.device) for name, tensor in inputs.items()}
        tokens = self._model.generate(
            **on_device, min_new_tokens=_NEW_TOKENS, max_new_tokens=_NEW_TOKENS, do_sample=False
        )
        return str(self._processor.decode(tokens[0, -_NEW_TOKENS:]))

    def _features(self, *arguments: Any, **options: Any) -> Any:
        """The argument that would hand these to `generate` differs among releases of transformers."""
        if self._cached is None:
            self._cached = self._encode(*arguments, **options)
        return self._cached


class DualEncoderPeer:
    """The paper's model in eager float32. Its heads are untrained, which costs the same."""

    def __init__(self, device: str, weights: Mapping[str, str]) -> None:
        from eqamx_ros.paper.backbones.base import Scale
        from eqamx_ros.paper.backbones.loading import load_backbone
        from eqamx_ros.paper.vq_fusion import PaperNetwork

        self._backbone = load_backbone("dual_encoder", weights, Scale()).to(device)
        visual, verbal = self._backbone.visual_dim, self._backbone.verbal_dim
        self._network = PaperNetwork(visual, verbal, {"OAQ": COLORS}, *_PAPER_SIZES).eval().to(device)

    @torch.no_grad()
    def answer(self, images: Images) -> str:
        """From pixels to a class."""
        embeddings = self._backbone.read(self._backbone.see(list(images.values()))[None], [QUESTION])
        return COLORS[int(self._network(*embeddings)[0][0].argmax())]

    def turn(self, images: Images) -> Laps:
        laps: Laps = {}
        timed(laps, "dual_encoder", self.answer, images)
        return laps


class Ours:
    """The engine as a user gets it, with a stopwatch round its two calls."""

    def __init__(self, device: str, model: Path | None, encoders: Path | None) -> None:
        self._engine = Engine.load(model, device=device, encoders=encoders)
        self._names = ("old " * age + word for age in itertools.count() for word in _NEW_WORDS)
        self._inner: Laps = {}
        self._warm = False

    def answer(self, images: Images) -> Any:
        """From pixels to an answer. Returns the scene."""
        scene = timed(self._inner, STAGE + "observe", self._engine.observe, images)
        timed(self._inner, STAGE + "ask", self._engine.ask, scene, QUESTION)
        return scene

    def turn(self, images: Images) -> Laps:
        if not self._warm:  # as the node does; start-up counts only what a first answer needs
            self._engine.warm_up()
            self._warm = True
        self._inner.clear()
        laps: Laps = {}
        scene = timed(laps, "new_scene", self.answer, images)
        laps |= self._inner
        timed(laps, "further_question", self._engine.ask, scene, _FOLLOW_UP.format(next(self._names)))
        timed(laps, "naming", self._engine.ask, scene, "what is that")
        timed(laps, "new_scene" + ONE_CAMERA, self.answer, _first(images))
        return laps


def _first(images: Images) -> Images:
    return dict(itertools.islice(images.items(), 1))

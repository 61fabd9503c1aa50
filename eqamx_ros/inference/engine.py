"""The one object that programs use: load a model, observe a scene, ask about it."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import cast

import numpy as np
import torch

from eqamx_ros.core.answer import Answer
from eqamx_ros.core.boxes import Floats
from eqamx_ros.core.errors import InputError, ModelError
from eqamx_ros.core.images import Rgb
from eqamx_ros.core.limits import check_question
from eqamx_ros.core.resources import resource
from eqamx_ros.core.speaker import KNUCKLE
from eqamx_ros.core.vocabulary import read_vocabulary
from eqamx_ros.inference.dialogue import Turn
from eqamx_ros.inference.encoders import choose_device, find_encoder, reading_encoder
from eqamx_ros.inference.frames import checked_images, frame_of
from eqamx_ros.inference.inventory import Inventory
from eqamx_ros.inference.lexicon import Lexicon
from eqamx_ros.inference.loading import load_network
from eqamx_ros.inference.parts import Parts
from eqamx_ros.inference.percept import Percept, interpret
from eqamx_ros.inference.perception import glance
from eqamx_ros.inference.reading import read_question
from eqamx_ros.inference.scene import Scene
from eqamx_ros.model.config import ENCODERS, GROUNDED, ModelConfig
from eqamx_ros.model.detector import Detector
from eqamx_ros.model.gesture_reader import decode
from eqamx_ros.model.paper import KINDS
from eqamx_ros.model.patch_encoder import PatchEncoder
from eqamx_ros.model.sentence_encoder import SentenceEncoder

MIN_CONFIDENCE = 0.15


class Engine:
    """Grounded VQ-Fusion. Make one with `Engine.load`.

    Below `min_confidence`, the probability of the likeliest referent, the engine asks which is meant.
    """

    def __init__(self, folder: Path, device: torch.device, encoders: Path | None) -> None:
        config = ModelConfig.read(folder)
        if (
            config.kind != GROUNDED
            or config.encoders.keys() != ENCODERS.keys()
            or "probes" not in config.options
        ):
            raise ModelError(
                f"{folder} holds a {config.kind!r} model that this release cannot run; upgrade eqamx_ros"
            )
        self.device = str(device)
        self.min_confidence = MIN_CONFIDENCE
        self._parts = Parts(load_network(folder, config, device), device)
        found = {role: find_encoder(repository, encoders) for role, repository in config.encoders.items()}
        with reading_encoder(found["detector"]) as files:
            self._detector = Detector(files, device)
        with reading_encoder(found["patches"]) as files:
            self._patches = PatchEncoder(files, device)
        with reading_encoder(found["sentences"]) as files:
            self._sentences = SentenceEncoder(files).to(device)
        self._lexicon = Lexicon(config.options["probes"], self._parts.probes, self._detector.embed)

    @classmethod
    def load(
        cls,
        model: Path | str | None = None,
        *,
        device: str = "auto",
        encoders: Path | str | None = None,
        vocabulary: Path | str | None = None,
    ) -> "Engine":
        """Load a folder from `eqamx export`, by default the shipped model, onto CUDA if there is one.

        The frozen encoders come from the folder `encoders`, or else from the Hugging Face hub.
        """
        names = _names(vocabulary)  # before the slow part, so that a wrong path fails at once
        folder = Path(model).expanduser() if model else resource("models")
        arguments = folder, choose_device(device), Path(encoders).expanduser() if encoders else None
        if ModelConfig.read(folder).kind in KINDS:
            from eqamx_ros.inference.paper_engine import PaperEngine

            return cast("Engine", PaperEngine(*arguments))  # it has the same methods
        engine = cls(*arguments)
        engine._lexicon.use(names)
        return engine

    def set_vocabulary(self, path: Path | str | None) -> None:
        """Name objects from this file from now on; None restores the default."""
        self._lexicon.use(_names(path))

    def warm_up(self) -> None:
        """Run everything once, so that the first real question is no slower than the rest."""
        noise = np.random.default_rng(0).integers(256, size=(480, 640, 3), dtype=np.uint8)
        self.ask(self.observe({"exo": noise}), "is there a warm-up")

    def observe(
        self,
        images: Mapping[str, Rgb],
        *,
        depth: Mapping[str, Floats] | None = None,
        intrinsics: Mapping[str, Floats] | None = None,
        previous: Scene | None = None,
    ) -> Scene:
        """Perceive uint8 RGB pictures of any size, from any of the views ego, exo and top.

        `depth` (metres, aligned with the picture) and `intrinsics` (3x3) give objects a position and size.
        A view that has not changed since `previous` is not perceived again.
        """
        frames, percepts = {}, {}
        for view, rgb in checked_images(images).items():
            height, width = images[view].shape[:2]
            frame = frame_of(
                view, rgb, (width, height), (depth or {}).get(view), (intrinsics or {}).get(view)
            )
            if previous is not None and view in previous.frames and frame.resembles(previous.frames[view]):
                # The perceived picture stays the yardstick, or a slow drift would never be noticed.
                frames[view] = replace(frame, thumbnail=previous.frames[view].thumbnail)
                percepts[view] = previous.inventory.percepts[view]
            else:
                frames[view], percepts[view] = frame, self._perceive(view, rgb)
        return Scene(frames, Inventory(self._parts, percepts))

    def gesture_clarity(self, images: Mapping[str, Rgb]) -> float:
        """How clearly somebody points in any of the pictures, 0 to 1, at a quarter of `observe`'s cost."""
        maps = (
            self._parts.read_gesture(self._patches.encode_view(rgb)[None])
            for rgb in checked_images(images).values()
        )
        return max(float(decode(view)[0][0, KNUCKLE, 2].sigmoid()) for view in maps)

    def ask(self, scene: Scene, question: str, *, after: Answer | None = None) -> Answer:
        """Answer a question. For a follow-up or a reply, pass the earlier answer as `after`."""
        check_question(question)
        if not isinstance(scene, Scene):
            raise InputError(f"scene is a {type(scene).__name__}; pass what `Engine.observe` returned")
        known = self._lexicon.vocabulary[0]
        query, certainty = read_question(question, self._sentences, self._parts.read_question, known)
        turn = Turn(self._parts, self._lexicon, scene, self.min_confidence)
        return replace(turn.answer(query, certainty, after), question=question)

    def _perceive(self, view: str, rgb: Rgb) -> Percept:
        seen = glance(
            rgb, self._detector.detect(rgb), self._patches.encode_view(rgb), self._patches, self._parts
        )
        return interpret(self._parts, view, *seen)


def _names(vocabulary: Path | str | None) -> tuple[str, ...]:
    return read_vocabulary(vocabulary or resource("config") / "vocabulary.txt")

"""The one object that programs use: load a model, observe a scene, ask about it."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import cast

import numpy as np
import torch

from eqamx_ros.core.answer import Answer
from eqamx_ros.core.boxes import Floats
from eqamx_ros.core.errors import InputError
from eqamx_ros.core.images import Rgb
from eqamx_ros.core.limits import check_question
from eqamx_ros.core.query import Deixis, Intent
from eqamx_ros.core.resources import resource
from eqamx_ros.core.terms import VIEWS, Status
from eqamx_ros.core.visibility import blind_sentence
from eqamx_ros.core.vocabulary import read_vocabulary
from eqamx_ros.inference.dialogue import Turn
from eqamx_ros.inference.encoders import choose_device
from eqamx_ros.inference.frames import blind_views, checked_images, frame_of
from eqamx_ros.inference.inventory import Inventory
from eqamx_ros.inference.lexicon import Lexicon
from eqamx_ros.inference.loading import Model, open_model
from eqamx_ros.inference.naming import SecondLook
from eqamx_ros.inference.parts import Parts
from eqamx_ros.inference.perceiver import Perceiver
from eqamx_ros.inference.percept import FAMILIAR, Percept
from eqamx_ros.inference.reading import read_question
from eqamx_ros.inference.scene import Scene
from eqamx_ros.model.backends import ON_ONNX, choose_backend
from eqamx_ros.model.config import ModelConfig
from eqamx_ros.model.detector import Detector
from eqamx_ros.model.memory import release_freed_memory
from eqamx_ros.model.namer import Namer
from eqamx_ros.model.paper import KINDS
from eqamx_ros.model.patch_encoder import PatchEncoder
from eqamx_ros.model.sentence_encoder import SentenceEncoder

MIN_CONFIDENCE = 0.15


class Engine:
    """Grounded VQ-Fusion. Make one with `Engine.load`.

    Below `min_confidence`, the probability of the likeliest referent, the engine asks which is meant.
    """

    def __init__(self, model: Model, device: torch.device, backend: str, parts: Parts | None = None) -> None:
        self.device, self.backend = str(device), backend
        self.min_confidence = MIN_CONFIDENCE
        self._parts = parts or Parts(model.network, device)
        self._detector = Detector(model.towers, device, backend)
        self._patches = PatchEncoder(model.towers, device, backend)
        self._sentences = SentenceEncoder(model.towers).to(device)
        self._perceiver = Perceiver(self._detector, self._patches, self._parts, threaded=backend in ON_ONNX)
        self._lexicon = Lexicon(model.config.options["probes"], self._parts.probes, self._detector.embed)
        self._namer = Namer(model.towers, device, backend)
        self._captions = Lexicon(model.config.options["captions"], self._parts.captions, self._namer.embed)
        self._default_names = model.names

    @classmethod
    def load(
        cls,
        model: Path | str | None = None,
        *,
        device: str = "auto",
        encoders: Path | str | None = None,
        vocabulary: Path | str | None = None,
        backend: str | None = None,
    ) -> "Engine":
        """Load a folder or a bundle from `eqamx export`, by default the shipped model, onto CUDA if it can.

        A folder's frozen encoders come from the folder `encoders`, or else from the Hugging Face hub.
        They run on the fastest `backend` that the machine has; "plain" is eager float32 torch.
        """
        # Before the slow part, so that a wrong argument fails at once.
        names = read_vocabulary(vocabulary) if vocabulary else None
        where = choose_device(device)
        backend = choose_backend(backend, where)
        path = Path(model).expanduser() if model else resource("models")
        arguments = path, where, Path(encoders).expanduser() if encoders else None
        if not path.is_file() and ModelConfig.read(path).kind in KINDS:
            from eqamx_ros.inference.paper_engine import PaperEngine

            return cast("Engine", PaperEngine(*arguments))  # it has the same methods
        engine = cls(open_model(*arguments), where, backend)
        engine._use(names or engine._default_names)
        return engine

    def set_vocabulary(self, path: Path | str | None) -> None:
        """Name objects from this file from now on; None restores the model's default."""
        self._use(read_vocabulary(path) if path else self._default_names)

    def warm_up(self) -> None:
        """Run everything once, so that the first real question is no slower than the rest."""
        noise = np.random.default_rng(0).integers(256, size=(480, 640, 3), dtype=np.uint8)
        self.ask(self.observe({"exo": noise}), "is there a warm-up")
        if self.device != "cpu":  # each number of views has its own graphs
            for count in range(2, len(VIEWS) + 1):
                self.observe(dict.fromkeys(VIEWS[:count], noise), thorough=VIEWS)
        self._namer.look(noise)
        self._namer.embed(["warm-up"])
        release_freed_memory()

    def observe(
        self,
        images: Mapping[str, Rgb],
        *,
        depth: Mapping[str, Floats] | None = None,
        intrinsics: Mapping[str, Floats] | None = None,
        previous: Scene | None = None,
        thorough: Collection[str] = (),
    ) -> Scene:
        """Perceive uint8 RGB pictures of any size, from any of the views ego, exo and top.

        `depth` (metres, aligned with the picture) and `intrinsics` (3x3) give objects a position and size.
        A view that has not changed since `previous` is not perceived again. One in which only people have
        moved keeps its objects, unless it is named in `thorough`. A real camera's view that is named there
        also gets the second look that the first question with a name would wait for.
        """
        if previous is not None and not isinstance(previous, Scene):
            raise InputError(f"previous is a {type(previous).__name__}; pass what `Engine.observe` returned")
        frames, pictures = {}, checked_images(images)
        blind = blind_views(pictures)
        if len(blind) == len(pictures):
            return Scene({}, cast(Inventory, None), blind)
        previous = previous if previous and previous.frames else None
        for view, rgb in ((view, rgb) for view, rgb in pictures.items() if view not in blind):
            height, width = images[view].shape[:2]
            frames[view] = frame_of(
                view, rgb, (width, height), (depth or {}).get(view), (intrinsics or {}).get(view)
            )
        frames = self._perceiver.perceive(frames, previous.frames if previous else {}, thorough)
        percepts = {view: frame.sights[0].percept for view, frame in frames.items()}
        if previous is not None and _same(percepts, previous.inventory.percepts):
            scene = Scene(frames, previous.inventory, blind)
        else:
            scene = Scene(frames, Inventory(self._parts, percepts), blind)
        if scene.inventory.familiarity < FAMILIAR:
            SecondLook(self._namer, self._captions, scene).survey(view for view in frames if view in thorough)
        return scene

    def gesture_clarity(self, images: Mapping[str, Rgb]) -> float:
        """How clearly somebody points in any of the pictures, 0 to 1, at a fifth of `observe`'s cost."""
        return self._perceiver.gesture_clarity(list(checked_images(images).values()))

    def needs_gesture(self, question: str, *, after: Answer | None = None) -> bool:
        """Whether the words leave it to a gesture to say what is meant. `after` is as for `ask`."""
        check_question(question)
        known = self._lexicon.vocabulary[0]
        query, _ = read_question(question, self._sentences, self._parts.read_question, known)
        deixis = {mention.deixis for mention in (query.target, query.anchor) if mention is not None}
        about_gesture = query.intent in (Intent.VERIFY, Intent.PERSPECTIVE)
        return about_gesture or Deixis.THAT in deixis or (Deixis.IT in deixis and after is None)

    def ask(self, scene: Scene, question: str, *, after: Answer | None = None) -> Answer:
        """Answer a question. For a follow-up or a reply, pass the earlier answer as `after`."""
        check_question(question)
        if not isinstance(scene, Scene):
            raise InputError(f"scene is a {type(scene).__name__}; pass what `Engine.observe` returned")
        if not scene.frames:
            return Answer(Status.NO_IMAGES, sentence=blind_sentence(scene.blind), question=question)
        known = self._lexicon.vocabulary[0]
        query, certainty = read_question(question, self._sentences, self._parts.read_question, known)
        second_look = SecondLook(self._namer, self._captions, scene)
        turn = Turn(self._parts, self._lexicon, scene, self.min_confidence, second_look)
        return replace(turn.answer(query, certainty, after), question=question)

    def _use(self, names: Sequence[str]) -> None:
        self._captions.use(names)
        self._lexicon.use(names)


def _same(first: Mapping[str, Percept], second: Mapping[str, Percept]) -> bool:
    return first.keys() == second.keys() and all(first[view] is second[view] for view in first)

"""The one object that programs use: load a model, observe a scene, ask about it."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import torch

from eqamx_ros.core.answer import Answer, GroundedObject
from eqamx_ros.core.boxes import Box, Floats
from eqamx_ros.core.errors import InputError
from eqamx_ros.core.images import Rgb
from eqamx_ros.core.limits import check_question
from eqamx_ros.core.query import Deixis, Intent
from eqamx_ros.core.request import Request
from eqamx_ros.core.resources import resource
from eqamx_ros.core.solid import Mask, Solid
from eqamx_ros.core.terms import VIEWS, Status
from eqamx_ros.core.visibility import blind_sentence
from eqamx_ros.core.vocabulary import read_vocabulary
from eqamx_ros.engine.answering import Responder
from eqamx_ros.engine.context import Context
from eqamx_ros.engine.crop_classifier import CropClassifier
from eqamx_ros.engine.dialogue import Dialogue
from eqamx_ros.engine.frames import ViewPicture, blind_views, checked_images, frame_of
from eqamx_ros.engine.gpu import GpuAnswers, GpuScenes
from eqamx_ros.engine.lexicon import Lexicon
from eqamx_ros.engine.loading import Model, open_model
from eqamx_ros.engine.masks import Segmenter
from eqamx_ros.engine.memory import Memory
from eqamx_ros.engine.protocol import AnyEngine
from eqamx_ros.engine.reading import read_question
from eqamx_ros.engine.recognition import Recognizer
from eqamx_ros.engine.scene import BlindScene, Scene
from eqamx_ros.engine.scene_cache import Poses, SceneCache
from eqamx_ros.engine.tracking import Tracks
from eqamx_ros.engine.verdict import Solver
from eqamx_ros.engine.vlm import Vlm
from eqamx_ros.inference.encoders import choose_device
from eqamx_ros.model.config import PAPER_KINDS, ModelConfig
from eqamx_ros.model.encoders import cuda_graphs
from eqamx_ros.model.encoders.backends import choose_backend
from eqamx_ros.model.encoders.frozen import CROP_BATCHES, Encoders
from eqamx_ros.model.encoders.memory import release_freed_memory
from eqamx_ros.model.sentence_encoder import SentenceEncoder
from eqamx_ros.model.torchscript import unprofiled

MIN_CONFIDENCE = 0.15


class Engine:
    """Grounded VQ-Fusion. Make one with `Engine.load`.

    Below `min_confidence`, the probability of the likeliest referent, the engine asks which is meant.
    """

    def __init__(self, model: Model, device: torch.device, backend: str, memory: Path | None = None) -> None:
        self.device, self.backend = str(device), backend
        self.min_confidence = MIN_CONFIDENCE
        self.vlm: Vlm | None = None
        self.network, self.settings = model.network, model.config.settings
        self.encoders = Encoders(model.towers, device, backend)
        self.lexicon = Lexicon(model.config.options["names"], self.network.words, self.encoders)
        # A sentence is read on the CPU, where its program is written: that saves a wait for a GPU.
        self._sentences = SentenceEncoder(model.towers).cpu()
        self._reader = self.network.question_reader.cpu()
        on_gpu = cuda_graphs.is_gpu(device)
        self._scenes = (GpuScenes if on_gpu else SceneCache)(self.network, self.encoders, self.settings)
        self._graphs = GpuAnswers(self.network, device, backend) if on_gpu else None
        self._crops = CropClassifier(self.encoders)
        self._segmenter = Segmenter(self.network.mask_head, model.mask_tower, self.encoders)
        self.recognizer = Recognizer(self.network.cohort, self.settings.recognition)
        self.memory = Memory(self._segmenter, self.recognizer, memory, model.showings)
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
        memory: Path | str | None = None,
        vlm: Path | str | None = None,
    ) -> AnyEngine:
        """Load a folder or a bundle from `eqamx export`, by default the shipped model, onto CUDA if it can.

        A folder's frozen encoders come from the folder `encoders`, or else from the Hugging Face hub.
        They run on the fastest `backend` that the machine has; "plain" is eager float32 torch.
        Taught objects are kept in the folder `memory`. Without one, they last as long as the engine.
        `vlm` is the hub name or folder of an image-text-to-text model, which answers open questions.
        """
        # Before the slow part, so that a wrong argument fails at once.
        names = read_vocabulary(vocabulary) if vocabulary else None
        where = choose_device(device)
        backend = choose_backend(backend, where)
        path = Path(model).expanduser() if model else resource("models")
        arguments = path, where, Path(encoders).expanduser() if encoders else None
        if not path.is_file() and ModelConfig.read(path).kind in PAPER_KINDS:
            from eqamx_ros.paper.engine import PaperEngine

            return PaperEngine(*arguments)
        engine = cls(open_model(*arguments), where, backend, Path(memory).expanduser() if memory else None)
        engine.lexicon.use(names or engine._default_names)
        engine.vlm = Vlm(str(vlm), where) if vlm else None
        return engine

    def set_vocabulary(self, path: Path | str | None) -> None:
        """Name objects from this file from now on; None restores the model's default."""
        self.lexicon.use(read_vocabulary(path) if path else self._default_names)

    def warm_up(self) -> None:
        """Load all that a question may need, so that the first is hardly slower than the rest."""
        self.encoders.load_text_towers()
        self._segmenter.load()
        self.memory.warm_up()
        if self._graphs:
            self._capture_graphs(self._graphs)
        release_freed_memory()

    def _capture_graphs(self, answers: GpuAnswers) -> None:
        """Each size of picture and each number of views has its own. A CPU gains nothing by a trial run."""
        noise = np.random.default_rng(0).integers(256, size=(480, 640, 3), dtype=np.uint8)
        for count in range(1, len(VIEWS) + 1):
            scene = self.observe(dict.fromkeys(VIEWS[:count], noise))
            self.ask(scene, "what is that")
            if isinstance(scene, Scene):
                solver = self.solver(scene)
                answers.warm_up(solver.objects, solver.tensors(solver.program(Request(Intent.NAME))))
                self.gesture_clarity({"exo": noise})
        for count in CROP_BATCHES:
            self.encoders.crop_looks([noise] * count)
        self._segmenter(noise, (0, 0, 64, 64))
        self._segmenter.outline(noise, np.array([0.0, 0, 64, 64]))
        self.lexicon.words(["warm-up"])

    def observe(
        self,
        images: Mapping[str, Rgb],
        *,
        depth: Mapping[str, Floats] | None = None,
        intrinsics: Mapping[str, Floats] | None = None,
        previous: Scene | BlindScene | None = None,
        thorough: Collection[str] = (),
    ) -> Scene | BlindScene:
        """Perceive uint8 RGB pictures of any size, from any of the views ego, exo and top.

        `depth` (metres, aligned with the picture) and `intrinsics` (3x3) give objects a position and size.
        A view that has not changed since `previous` is not perceived again. One in which only people have
        moved keeps its objects, unless it is named in `thorough`. Objects keep their ids from `previous`.
        """
        if previous is not None and not isinstance(previous, Scene | BlindScene):
            raise InputError(f"previous is a {type(previous).__name__}; pass what `Engine.observe` returned")
        frames, pictures = {}, checked_images(images)
        blind = blind_views(pictures)
        tracks = Tracks() if previous is None else previous.tracks
        if len(blind) == len(pictures):
            return BlindScene(blind, tracks)
        previous = previous if isinstance(previous, Scene) else None
        for view, rgb in ((view, rgb) for view, rgb in pictures.items() if view not in blind):
            height, width = images[view].shape[:2]
            frames[view] = frame_of(
                view, rgb, (width, height), (depth or {}).get(view), (intrinsics or {}).get(view)
            )
        earlier = _comparable(frames, previous)
        known = (
            previous.objects
            if previous and earlier.keys() == previous.poses.keys() == frames.keys()
            else None
        )
        poses, objects = self._scenes.perceive(frames, earlier, known, thorough)
        if previous is not None and objects is known:
            return replace(previous, frames=frames, poses=poses, blind=blind)
        detections = {view: pose[0].detections for view, pose in poses.items()}
        tracks = tracks.follow(objects, detections, self.settings.thresholds)
        return Scene.of(frames, poses, objects, blind, tracks, self._segmenter)

    def mask(self, scene: Scene, item: GroundedObject) -> Mask:
        """Which pixels (height, width) of its picture show one of the objects of an answer about `scene`."""
        _check_object("mask", scene, item)
        return scene.mask(item.view, item.box)

    def solid(self, scene: Scene, item: GroundedObject) -> Solid | None:
        """The points and oriented box of `item`, in its camera's optical frame; None without depth."""
        _check_object("solid", scene, item)
        return scene.solid(item.view, item.box)

    def remember(self, name: str, rgb: Rgb, box: Box) -> None:
        """Teach the object in `box` (x0, y0, x1, y1 in pixels). Teaching a name again adds a view of it."""
        self.memory.remember(name, rgb, box)

    def forget(self, name: str) -> bool:
        """Drop a taught object, and say whether there was one of that name."""
        return self.memory.forget(name)

    def gesture_clarity(self, images: Mapping[str, Rgb]) -> float:
        """How clearly somebody points in any of the pictures, 0 to 1, at a fifth of `observe`'s cost."""
        return self._scenes.gesture_clarity(list(checked_images(images).values()))

    def needs_gesture(self, question: str, *, after: Answer | None = None) -> bool:
        """Whether the words leave it to a gesture to say what is meant. `after` is as for `ask`."""
        check_question(question)
        request, _ = self.read(question)
        deixis = {phrase.deixis for phrase in request.phrases() if request.intent is not Intent.CONFIRM}
        about_gesture = request.intent in (Intent.VERIFY, Intent.PERSPECTIVE, Intent.TEACH)
        return about_gesture or Deixis.THAT in deixis or (Deixis.IT in deixis and after is None)

    def ask(
        self, scene: Scene | BlindScene, question: str, *, after: Answer | None = None, defer: bool = False
    ) -> Answer:
        """Answer a question or ground a command. To follow on from an earlier answer, pass it as `after`.

        With `defer`, an answer that needs the `vlm` comes back at once, and its `_finish()` completes it.
        """
        check_question(question)
        if isinstance(scene, BlindScene):
            sentence, context = blind_sentence(scene.blind), after and after._context
            return Answer(Status.NO_IMAGES, sentence=sentence, question=question, _context=context)
        if not isinstance(scene, Scene):
            raise InputError(f"scene is a {type(scene).__name__}; pass what `Engine.observe` returned")
        request, certainty = self.read(question)
        context = after._context if after is not None and isinstance(after._context, Context) else Context()
        context = context.within(scene, self.settings.thresholds)
        responder = Responder(
            self.solver(scene),
            scene,
            self.memory,
            context,
            self.min_confidence,
            question,
            certainty,
            request.perspective,
            self.vlm,
        )
        answer = replace(Dialogue(responder).answer(request), question=question)
        if answer._finish is None:
            return answer
        whole = partial(_finished, answer._finish, answer._context)
        return replace(answer, _finish=whole) if defer else whole()

    def read(self, question: str) -> tuple[Request, float]:
        """What the words mean, and the probability that they are read right."""
        with unprofiled():
            known = self.lexicon.vocabulary[0]
            return read_question(question, self._sentences, self._reader, known, self.memory.names)

    def solver(self, scene: Scene) -> Solver:
        """What answers a `Request` about the scene."""
        taught = {name: partial(self.memory.find, scene, name) for name in self.memory.names}
        looks = partial(self._crops.looks, scene)
        network = self._graphs or self.network
        return Solver(network, self.lexicon, self.settings, scene.objects_with_depth, looks, taught)


def _check_object(method: str, scene: object, item: object) -> None:
    if not isinstance(scene, Scene) or not isinstance(item, GroundedObject):
        raise InputError(f"{method} takes what `Engine.observe` returned, and one of an answer's `objects`")


def _finished(finish: Callable[[], Answer], context: Context) -> Answer:
    return replace(finish(), _context=context)


def _comparable(frames: Mapping[str, ViewPicture], previous: Scene | None) -> Poses:
    """The earlier poses of the cameras that still give pictures of the same kind."""
    if previous is None:
        return {}
    return {
        view: previous.poses[view]
        for view, old in previous.frames.items()
        if view in frames and (old.size, old.grey) == (frames[view].size, frames[view].grey)
    }

"""Run one of the paper's models behind the methods of `Engine`. It classifies, and so gives no boxes."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NoReturn

import numpy as np
import torch
from safetensors.torch import load
from torch import Tensor

from eqamx_ros.core.answer import Answer
from eqamx_ros.core.boxes import Floats
from eqamx_ros.core.errors import InputError, ModelError
from eqamx_ros.core.images import Rgb
from eqamx_ros.core.limits import check_question
from eqamx_ros.core.terms import VIEWS, Perspective, Status, Task
from eqamx_ros.core.visibility import blind_sentence
from eqamx_ros.core.vocabulary import read_vocabulary
from eqamx_ros.engine.frames import ViewPicture, blind_views, checked_images, frame_of
from eqamx_ros.engine.loading import verified
from eqamx_ros.model.config import GRAPH, WEIGHTS, ModelConfig
from eqamx_ros.model.torchscript import from_torchscript, unprofiled
from eqamx_ros.paper import TUNED_BACKBONE
from eqamx_ros.paper.backbones.base import Scale
from eqamx_ros.paper.backbones.loading import fingerprint, load_backbone
from eqamx_ros.paper.vq_fusion import PaperNetwork

_SAME_WEIGHTS = 0.05  # the most that another device's arithmetic moves a number of the fingerprint
_SENTENCES = {
    Task.OG: "It looks like this: {}.",
    Task.POG: "It looks like this: {}.",
    Task.OC: "I count {}.",
    Task.OAQ: "It is {}.",
    Task.PG: "The perspective is: {}.",
}


@dataclass(frozen=True)
class PaperScene:
    """What `PaperEngine.observe` returns. Only `blind` is public."""

    frames: Mapping[str, ViewPicture]
    sights: Mapping[str, Tensor]
    blind: Mapping[str, str]  # why each view that was left out shows nothing


class PaperEngine:
    """Made by `Engine.load`. An answer less likely than `min_confidence` is called ambiguous."""

    def __init__(self, folder: Path, device: torch.device, encoders: Path | None) -> None:
        config = ModelConfig.read(folder)
        self.device, self.backend = str(device), "plain"
        self.min_confidence = 0.0
        try:
            options = config.options
            self._answers = [(Task(task), names) for task, names in options["network"]["answers"].items()]
            self._sighted, scale = bool(options["views"]), Scale(**options["scale"])
            self._by_word = bool(scale.spots)
            frozen, expected = options["frozen"], options["fingerprint"]
            self._network = _load_network(folder, config, device)
        except (KeyError, TypeError, ValueError, AttributeError, RuntimeError) as error:
            raise ModelError(
                f"the config in {folder} is damaged ({error!r}); export the model again"
            ) from error
        self._backbone = load_backbone(config.kind, config.encoders, scale, encoders).to(device)
        if not frozen:
            self._backbone.load_state_dict(load(verified(folder, TUNED_BACKBONE, config)))
        elif not np.allclose(fingerprint(self._backbone), expected, rtol=0, atol=_SAME_WEIGHTS):
            raise ModelError(
                f"{folder} was trained on other weights than {', '.join(config.encoders.values())} now has; "
                "name a folder with the earlier ones in --encoders, or train the model again"
            )

    def set_vocabulary(self, path: Path | str | None) -> None:
        """Only checks the file: a classifier's names are those that it was trained on."""
        if path:
            read_vocabulary(path)

    def warm_up(self) -> None:
        """Run everything once."""
        noise = np.random.default_rng(0).integers(256, size=(120, 160, 3), dtype=np.uint8)
        self.ask(self.observe({"exo": noise}), "is there a warm-up")

    @torch.no_grad()
    def observe(
        self,
        images: Mapping[str, Rgb],
        *,
        depth: Mapping[str, Floats] | None = None,
        intrinsics: Mapping[str, Floats] | None = None,
        previous: PaperScene | None = None,
        thorough: Collection[str] = (),
    ) -> PaperScene:
        """Perceive pictures as `Engine.observe` does. `depth` and `thorough` go unused."""
        if previous is not None:
            _check_scene("previous", previous)
        frames, sights, pictures = {}, {}, checked_images(images)
        blind = blind_views(pictures)
        for view, rgb in ((view, rgb) for view, rgb in pictures.items() if view not in blind):
            height, width = images[view].shape[:2]
            frame = frame_of(view, rgb, (width, height), None, None)
            if previous is not None and view in previous.frames and frame.resembles(previous.frames[view]):
                frames[view], sights[view] = previous.frames[view], previous.sights[view]
            else:
                frames[view], sights[view] = frame, self._backbone.see([rgb])[0]
        return PaperScene(frames, sights, blind)

    def mask(self, scene: PaperScene, item: object) -> NoReturn:
        """Always raises InputError."""
        raise InputError("the paper's models find no objects, so they have no masks; load a grounded model")

    def solid(self, scene: PaperScene, item: object) -> NoReturn:
        """Always raises InputError."""
        raise InputError("the paper's models find no objects, so they have no solids; load a grounded model")

    def remember(self, name: str, rgb: Rgb, box: object) -> NoReturn:
        """Always raises InputError."""
        raise InputError("the paper's models cannot be shown an object; load a grounded model")

    def forget(self, name: str) -> bool:
        """Always False, since it cannot be taught an object."""
        return False

    def gesture_clarity(self, images: Mapping[str, Rgb]) -> float:
        """Always 1: it reads no gesture, so no earlier frame is ever clearer than the newest."""
        checked_images(images)
        return 1.0

    def needs_gesture(self, question: str, *, after: Answer | None = None) -> bool:
        """Always False: it reads no gesture, so no question gains from looking back."""
        check_question(question)
        return False

    @torch.no_grad()
    def ask(
        self, scene: PaperScene, question: str, *, after: Answer | None = None, defer: bool = False
    ) -> Answer:
        """Answer with the head of the likeliest task. A question stands alone, whatever it is `after`."""
        check_question(question)
        _check_scene("scene", scene)
        if not scene.sights:
            return Answer(Status.NO_IMAGES, sentence=blind_sentence(scene.blind), question=question)
        visual, verbal = self._backbone.read(torch.stack(list(scene.sights.values()))[None], [question])
        views = torch.tensor([[VIEWS.index(view) for view in scene.sights]], device=visual.device)
        with unprofiled():
            if self._by_word:
                visual, verbal, _ = self._network.pooling(visual, verbal, views)
            logits, routing, _ = self._network(visual if self._sighted else visual[:, :0], verbal)
        task_chance, head = routing[0].softmax(0).max(0)
        answer_chance, choice = logits[head][0].softmax(0).max(0)
        task, names = self._answers[head]
        value, confidence = names[choice], round(float(task_chance * answer_chance), 4)
        sentence = _SENTENCES[task].format(value) if task in _SENTENCES else f"{value.capitalize()}."
        sure = confidence >= self.min_confidence
        return Answer(
            Status.ANSWERED if sure else Status.AMBIGUOUS,
            value,
            sentence if sure else "I am not sure. Can you put it another way?",
            task,
            next((item for item in Perspective if task is Task.PG and item == value), Perspective.NEUTRAL),
            confidence,
            question=question,
        )


def _check_scene(argument: str, scene: object) -> None:
    if not isinstance(scene, PaperScene):
        raise InputError(
            f"{argument} is a {type(scene).__name__}; pass what this engine's `observe` returned"
        )


def _load_network(folder: Path, config: ModelConfig, device: torch.device) -> Any:
    archive = verified(folder, GRAPH, config)
    try:
        return from_torchscript(archive, device)
    except (RuntimeError, AttributeError):  # a torch that cannot read the graph runs the weights eagerly
        network = PaperNetwork(**config.options["network"])
        network.load_state_dict(load(verified(folder, WEIGHTS, config)))
        return network.to(device).eval()

"""A dataset's questions, and what a frozen backbone makes of them, computed once and kept on disk."""

import hashlib
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from pathlib import Path

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file, save
from torch import Tensor
from tqdm import tqdm

from eqamx_ros.core.errors import InputError
from eqamx_ros.core.files import write_atomically
from eqamx_ros.core.images import read_image
from eqamx_ros.core.terms import PAPER_TASKS, VIEWS
from eqamx_ros.data.questions import QuestionLine, read_questions
from eqamx_ros.inference.encoders import find_encoder
from eqamx_ros.paper.backbones.base import Backbone, Scale
from eqamx_ros.paper.backbones.by_word import words_of
from eqamx_ros.paper.backbones.loading import CHECKPOINTS, load_backbone
from eqamx_ros.paper.backbones.towers import DualTowers
from eqamx_ros.training.ranks import Ranks

_SCENES_A_FILE = 20  # the most work that a stop loses
_BATCH = 24  # pictures or questions
_WEIGHTS = (".safetensors", ".bin")  # a checkpoint that is written again voids its features


def read_split(dataset: Path, split: str, scenes: int | None = None) -> list[QuestionLine]:
    """The answerable questions of a split, or of its first `scenes`, in the order of their scenes."""
    path = dataset / f"{split}.jsonl"
    if not path.is_file():
        raise InputError(
            f"{dataset} has no {path.name}; make it with `eqamx generate --split {split} --out {dataset}`"
        )
    questions = read_questions(path)
    for question in questions:
        if not question.expected.answers or question.expected.task not in PAPER_TASKS:
            raise InputError(f"{question.source} lacks an answer or a task; give both, or remove the line")
        if len(question.images) < len(VIEWS):
            raise InputError(f"{question.source} lacks a view; give images from {', '.join(VIEWS)}")
    return [question for scene in by_scene(questions)[:scenes] for question in scene]


def by_scene(questions: Sequence[QuestionLine]) -> list[list[QuestionLine]]:
    """The questions that share their pictures."""
    scenes = defaultdict(list)
    for question in questions:
        scenes[tuple(question.images.values())].append(question)
    return list(scenes.values())


def see_scenes(backbone: Backbone, questions: Sequence[QuestionLine], views: Sequence[str]) -> Tensor:
    """(questions, views, ...). A picture that several questions share is seen once."""
    paths = [question.images[view] for question in questions for view in views]
    if not paths:
        return torch.zeros(len(questions), 0, backbone.visual_dim, device=backbone.device)
    places = {path: place for place, path in enumerate(dict.fromkeys(paths))}
    sights = torch.cat(
        [backbone.see([read_image(path) for path in some]) for some in _runs([*places], _BATCH)]
    )
    return sights[[places[path] for path in paths]].unflatten(0, (len(questions), len(views)))


def vocabulary(questions: Sequence[QuestionLine]) -> list[str]:
    """The different words of the questions, sorted."""
    return sorted({word for question in questions for word in words_of(question.text)})


class Features:
    """Embeds questions with one frozen backbone, which is loaded only if `cache` lacks some of them."""

    def __init__(
        self,
        kind: str,
        weights: Mapping[str, str],
        scale: Scale,
        cache: Path,
        device: torch.device,
        encoders: Path | None = None,
    ) -> None:
        self._origin, self._device, self._cache = (kind, weights, scale, encoders), device, cache
        self.weights = weights
        self.substituted = any(name != CHECKPOINTS[kind][role][0] for role, name in weights.items())
        self._sentences: dict[str, Tensor] = {}
        folders = [find_encoder(name, encoders) for name in weights.values()]
        files = [path for folder in folders for path in sorted(folder.iterdir()) if path.suffix in _WEIGHTS]
        self.identity = repr((kind, sorted(weights.items()), scale, [path.stat().st_mtime for path in files]))

    @cached_property
    def backbone(self) -> Backbone:
        """The frozen backbone, loaded onto the device."""
        return load_backbone(*self._origin).to(self._device)

    def embed(
        self, questions: Sequence[QuestionLine], views: Sequence[str], ranks: Ranks | None = None
    ) -> tuple[Tensor, Tensor]:
        """Visual (questions, views, dim) and verbal (questions, dim) embeddings, in half precision."""
        runs = [[q for scene in run for q in scene] for run in _runs(by_scene(questions), _SCENES_A_FILE)]
        if ranks is not None and ranks.count > 1:
            ranks.share(lambda run: self._cached(run, views), runs)
        progress = tqdm(runs, f"Features of {self._origin[0]}", leave=False, disable=None)
        parts = [self._cached(run, views) for run in progress]
        places = {id(question): place for place, question in enumerate(q for run in runs for q in run)}
        order = [places[id(question)] for question in questions]
        visual, verbal = (torch.cat([part[key] for part in parts])[order] for key in ("visual", "verbal"))
        return visual, verbal

    def by_word(
        self, questions: Sequence[QuestionLine], views: Sequence[str], ranks: Ranks | None = None
    ) -> list[dict[str, Tensor]]:
        """Each scene's `patches` (views, patches, 2 + dim), and the `words` of its `vocabulary`."""
        scenes = by_scene(questions)
        if ranks is not None and ranks.count > 1:
            ranks.share(lambda scene: self._cached(scene, views), scenes)
        progress = tqdm(scenes, f"Features of {self._origin[0]}", leave=False, disable=None)
        return [self._cached(scene, views) for scene in progress]

    def _cached(self, questions: list[QuestionLine], views: Sequence[str]) -> dict[str, Tensor]:
        path = self._cache / f"{self._origin[0]}-{self._digest(questions, views)}.safetensors"
        try:
            return load_file(path)
        except (OSError, SafetensorError):
            part = (self._compute_scene if self._origin[2].spots else self._compute)(questions, views)
        write_atomically(path, save(part))
        return part

    def _digest(self, questions: list[QuestionLine], views: Sequence[str]) -> str:
        texts = [[question.text for question in scene] for scene in by_scene(questions)]
        digest = hashlib.sha256(repr((self.identity, texts)).encode())
        for path in (scene[0].images[view] for scene in by_scene(questions) for view in views):
            try:
                digest.update(path.read_bytes())
            except OSError as error:
                raise InputError(
                    f"cannot read {path} ({error.strerror}); generate the dataset again"
                ) from error
        return digest.hexdigest()[:24]

    @torch.no_grad()
    def _compute_scene(self, scene: list[QuestionLine], views: Sequence[str]) -> dict[str, Tensor]:
        patches, words = self.backbone.read_words(
            see_scenes(self.backbone, scene[:1], views)[0], vocabulary(scene)
        )
        return {"patches": patches.half().cpu(), "words": words.half().cpu()}

    @torch.no_grad()
    def _compute(self, questions: list[QuestionLine], views: Sequence[str]) -> dict[str, Tensor]:
        backbone, texts = self.backbone, [question.text for question in questions]
        sights = see_scenes(backbone, questions, views)
        if isinstance(backbone, DualTowers):  # half the questions have been asked before
            for some in _runs(sorted(set(texts) - self._sentences.keys(), key=_length), _BATCH):
                self._sentences.update(zip(some, backbone.embed(some), strict=True))
            visual, verbal = sights, torch.stack([self._sentences[text] for text in texts])
        else:
            visual = sights.new_empty(len(texts), len(views), backbone.visual_dim)
            verbal = sights.new_empty(len(texts), backbone.verbal_dim)
            for rows in _runs(sorted(range(len(texts)), key=lambda row: _length(texts[row])), _BATCH):
                visual[rows], verbal[rows] = backbone.read(sights[rows], [texts[row] for row in rows])
        return {"visual": visual.half().cpu(), "verbal": verbal.half().cpu()}


def _length(text: str) -> tuple[int, str]:
    """A sort key that estimates a text's tokens, so that a batch needs little padding."""
    return sum(not character.isalnum() for character in text), text


def _runs(items: list, size: int) -> Iterator[list]:
    return (items[start : start + size] for start in range(0, len(items), size))

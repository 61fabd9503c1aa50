"""One fine-tuning run: it fills a model folder, and keeps what it needs to resume in a folder inside."""

import hashlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import torch
from safetensors.torch import save
from torch import Tensor, nn
from torch.nn.functional import pad
from tqdm import tqdm

from eqamx_ros.core.errors import InputError
from eqamx_ros.core.files import write_atomically
from eqamx_ros.core.resources import resource
from eqamx_ros.core.terms import COLORS
from eqamx_ros.evaluation.feature_cache import FeatureCache
from eqamx_ros.evaluation.predictions import Prediction
from eqamx_ros.evaluation.scoring import SceneQuestions, load_scenes, predict
from eqamx_ros.evaluation.workings import Workings
from eqamx_ros.inference.encoders import choose_device
from eqamx_ros.inference.engine import Engine
from eqamx_ros.inference.loading import checksum, load_eager
from eqamx_ros.model.config import GRAPH, GROUNDED, VOCABULARY, WEIGHTS, ModelConfig
from eqamx_ros.model.torchscript import to_torchscript
from eqamx_ros.training.finetuning.colors import ColorTraining, color_tables
from eqamx_ros.training.finetuning.examples import Example, perceive
from eqamx_ros.training.finetuning.gestures import AimTraining, gesture_tables
from eqamx_ros.training.finetuning.lesson_training import LessonTraining, lesson_batches
from eqamx_ros.training.finetuning.object_tables import object_tables
from eqamx_ros.training.finetuning.reasoning import AnswerTraining, answer_tables
from eqamx_ros.training.finetuning.second_look import second_look_tables
from eqamx_ros.training.finetuning.words import FIRST_LOOK, SECOND_LOOK, WordTraining, WordVectors
from eqamx_ros.training.recipe import Schedule, read_settings
from eqamx_ros.training.run import RECIPE, Run
from eqamx_ros.training.stage import Table

RUN = "run"


@dataclass(frozen=True)
class Settings:
    """See config/finetune.yaml."""

    seed: int
    stages: dict[str, Schedule]
    material: str = ""  # a digest of the starting model and the lessons, so that a run resumes only on those


def read_finetuning_settings(path: Path | None) -> Settings:
    """The shipped settings, with whatever the file at `path` sets in their place."""
    settings = read_settings(resource("config") / "finetune.yaml", path)
    numbers = [number for stage in settings["stages"].values() for number in stage.values()]
    if not all(0 < number < float("inf") for number in numbers) or settings["seed"] < 0:
        raise InputError(f"{path} has a setting out of range; steps, batches and rates are positive")
    return Settings(settings["seed"], {name: Schedule(**stage) for name, stage in settings["stages"].items()})


class Tuning:
    """`answer` speaks for the starting model until `train` is called, and for the one in `out` after."""

    def __init__(
        self,
        taught: Sequence[SceneQuestions],
        out: Path,
        settings: Settings,
        model: Path | None = None,
        **options: Any,
    ) -> None:
        """`options` are those of `Engine.load`."""
        start = model or resource("models")
        self._config = ModelConfig.read(start)
        if self._config.kind != GROUNDED:
            raise InputError(f"{start} holds a {self._config.kind} model; fine-tune a grounded one")
        if out.resolve() == start.resolve():
            raise InputError(f"{out} is the starting model; choose another --out")
        if out.exists() and not (out / RUN / RECIPE).is_file() and (out.is_file() or any(out.iterdir())):
            raise InputError(f"{out} already exists and is not a fine-tuning run; choose another --out")
        self._taught, self._out, self._options = taught, out, options
        self._network = load_eager(start, self._config)
        self._features = FeatureCache(out / RUN / "features")
        self._workings = self._load(start)
        material = _digest(taught, [*self._config.checksums.values(), *self._workings.lexicon.vocabulary[0]])
        device = choose_device(options.get("device", "auto"))
        self._run = Run(out / RUN, replace(settings, material=material), device)

    def answer(self, scenes: Sequence[SceneQuestions]) -> list[Prediction]:
        """What the engine says, by the same path as in `eqamx eval`."""
        progress = tqdm(scenes, "Scoring", mininterval=2, leave=False, disable=None)
        return [prediction for prediction, _ in predict(self._workings.engine, progress)]

    def train(self, warn: Callable[[str], None]) -> None:
        """Perception first, and then the reasoner on what the tuned perception gives it."""
        examples = self._perceive()
        for lesson in (lesson for example in examples for lesson in example.lessons if lesson.flaw):
            warn(f"{lesson.source} is left out: {lesson.flaw}")
        examples = [_flawless(example) for example in examples]
        if not any(example.lessons for example in examples):
            raise InputError(
                "no line has anything to teach; correct the lines above, and choose another --out"
            )
        known = self._workings.lexicon.vocabulary[0]
        names = list(dict.fromkeys([*known, *_taught(examples, "name")]))
        self._teach_names(examples, names, len(known))
        self._stage(
            "colors", ColorTraining, self._network.appearance, color_tables(self._workings.parts, examples)
        )
        self._stage("gestures", AimTraining, self._network.geometry, gesture_tables(examples))
        self._adopt(self._out / RUN / "halfway", names)
        examples = [_flawless(example) for example in self._perceive()]
        self._teach_captions(examples, "name", {name: name for name in names}, len(known))
        self._teach_captions(examples, "color", self._workings.color_captions, len(COLORS))
        self._adopt(self._out / RUN / "captioned", names)  # the reasoner hears what the captions find
        examples = [_flawless(example) for example in self._perceive()]
        tables = answer_tables(self._workings, examples, self._run.recipe.seed)
        self._stage("reasoning", AnswerTraining, self._network.reasoner, tables)
        self._adopt(self._out, names)

    def _perceive(self) -> list[Example]:
        """The user's scenes, and with no lessons the demo's, on which nothing should change."""
        demo = [replace(scene, questions=[]) for scene in load_scenes(resource("demo") / "questions.jsonl")]
        progress = tqdm([*self._taught, *demo], "Perceiving", mininterval=2, leave=False, disable=None)
        return [perceive(self._workings, scene) for scene in progress]

    def _teach_names(self, examples: Sequence[Example], names: Sequence[str], known: int) -> None:
        def columns(example: Example, numbers: Tensor) -> Table:
            return {"vectors": example.scene.inventory.name_vectors[numbers]}

        if rows := [names.index(name) for name in _taught(examples, "name")]:
            words = WordVectors(
                torch.stack([self._workings.lexicon.embed(name) for name in names]), rows, known
            )
            tables = object_tables(examples, "name", names, columns)
            self._stage("names", partial(WordTraining, balance=FIRST_LOOK), words, tables)
            self._carry("probes", {names[row]: words()[row] for row in rows})

    def _teach_captions(
        self, examples: Sequence[Example], fact: str, keys: Mapping[str, str], known: int
    ) -> None:
        """`keys` gives each value of the fact its name among the captions."""
        if taught := [value for value in _taught(examples, fact) if value in keys]:
            rows = [list(keys).index(value) for value in taught]
            words = WordVectors(
                torch.stack([self._workings.captions.embed(key) for key in keys.values()]), rows, known
            )
            tables = second_look_tables(self._workings, examples, fact)
            self._stage(f"{fact}_captions", partial(WordTraining, balance=SECOND_LOOK[fact]), words, tables)
            self._carry(
                "captions", {keys[value]: words()[row] for value, row in zip(taught, rows, strict=True)}
            )

    def _carry(self, table: str, vectors: Mapping[str, Tensor]) -> None:
        """Change or add rows of one of the network's tables of text embeddings."""
        names, before = self._config.options[table], getattr(self._network, table)
        names = [*names, *(name for name in vectors if name not in names)]
        # A name may also stand earlier among the probes, for a part of the room or of the body.
        places = {name: at for at, name in enumerate(names)}
        rows = pad(before, (0, 0, 0, len(names) - len(before)))
        for name, vector in vectors.items():
            rows[places[name]] = vector.detach()
        setattr(self._network, table, rows)
        self._config = replace(self._config, options=self._config.options | {table: names})

    def _stage(
        self, name: str, kind: Callable[..., LessonTraining], part: nn.Module, tables: tuple[Table, Table]
    ) -> None:
        if any(map(len, tables[0].values())):  # or else the lines teach nothing of this kind
            self._run.stage(name, part, lambda plan: (kind(part, plan), lesson_batches(*tables, plan)))

    def _adopt(self, folder: Path, names: Sequence[str]) -> None:
        """Write the model as it now is, and answer with it from here on."""
        files = {WEIGHTS: save(self._network.state_dict()), GRAPH: to_torchscript(self._network)}
        for name, content in files.items():
            write_atomically(folder / name, content)
        if not (folder / VOCABULARY).exists():  # the user may have edited it since
            write_atomically(folder / VOCABULARY, "".join(f"{name}\n" for name in names))
        replace(self._config, checksums={name: checksum(content) for name, content in files.items()}).write(
            folder
        )
        del self._workings  # one set of encoders in memory is enough
        self._workings = self._load(folder, vocabulary=None)

    def _load(self, folder: Path, **options: Any) -> Workings:
        engine = Engine.load(folder, **self._options | options)
        self._features.serve(engine)
        return Workings(engine, "fine-tuning")


def _flawless(example: Example) -> Example:
    return replace(example, lessons=[lesson for lesson in example.lessons if not lesson.flaw])


def _taught(examples: Sequence[Example], fact: str) -> list[str]:
    return sorted({getattr(lesson, fact) for example in examples for lesson in example.lessons} - {""})


def _digest(scenes: Sequence[SceneQuestions], model: Sequence[str]) -> str:
    digest = hashlib.sha256(repr(model).encode())
    for scene in scenes:
        digest.update(repr([(line.text, line.expected) for line, _ in scene.questions]).encode())
        for view, path in scene.images.items():
            digest.update(view.encode() + path.read_bytes())
    return digest.hexdigest()

"""One fine-tuning run: it fills a model folder, and keeps what it needs to resume in a folder inside."""

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import torch
from pydantic import NonNegativeInt
from tqdm import tqdm

from eqamx_ros.core.errors import InputError
from eqamx_ros.core.files import write_atomically
from eqamx_ros.core.resources import resource
from eqamx_ros.engine.engine import Engine
from eqamx_ros.engine.loading import load_model
from eqamx_ros.engine.memory import Memory
from eqamx_ros.engine.memory_files import read_showings
from eqamx_ros.evaluation.predictions import Prediction
from eqamx_ros.evaluation.scoring import SceneQuestions, load_scenes, predict
from eqamx_ros.inference.encoders import choose_device
from eqamx_ros.model.config import GROUNDED, MEMORY, VOCABULARY, ModelConfig
from eqamx_ros.model.encoders.cache import EncoderCache
from eqamx_ros.training.export import write_network
from eqamx_ros.training.finetuning.colors import teach_colors
from eqamx_ros.training.finetuning.examples import TaughtScene, name_given, perceive, read_line
from eqamx_ros.training.finetuning.gestures import teach_gestures
from eqamx_ros.training.finetuning.names import teach_names
from eqamx_ros.training.recipe import Schedule, read_settings, validated
from eqamx_ros.training.run import RECIPE, Run

RUN = "run"


@dataclass(frozen=True)
class TuningRecipe:
    """The settings of a fine-tuning run. config/finetune.yaml explains each."""

    seed: NonNegativeInt
    stages: dict[str, Schedule]
    material: str = ""  # a digest of the starting model and the lessons, so that a run resumes only on those


def read_finetuning_settings(path: Path | None) -> TuningRecipe:
    """The shipped settings, with whatever the file at `path` sets in their place."""
    return validated(TuningRecipe, read_settings(resource("config") / "finetune.yaml", path), path)


class Tuning:
    """`answer` speaks for the starting model until `train` is called, and for the one in `out` after."""

    def __init__(
        self,
        taught: Sequence[SceneQuestions],
        out: Path,
        settings: TuningRecipe,
        model: Path | None = None,
        **options: Any,
    ) -> None:
        """`options` are those of `Engine.load`."""
        start = model or resource("models")
        saved = ModelConfig.read(start)
        if saved.kind != GROUNDED:
            raise InputError(f"{start} holds a {saved.kind} model; fine-tune a grounded one")
        if out.resolve() == start.resolve():
            raise InputError(f"{out} is the starting model; choose another --out")
        if out.exists() and not (out / RUN / RECIPE).is_file() and (out.is_file() or any(out.iterdir())):
            raise InputError(f"{out} already exists and is not a fine-tuning run; choose another --out")
        self._taught, self._out, self._options = taught, out, options
        self._config, self._network = load_model(start, torch.device("cpu"), eager=True)
        self._inherited = list(read_showings(start / MEMORY).values())
        self._features = EncoderCache(out / RUN / "features")
        self._engine = self._load(start)
        material = _digest(taught, [*saved.checksums.values(), *self._engine.lexicon.vocabulary[0]])
        device = choose_device(options.get("device", "auto"))
        self._run = Run(out / RUN, replace(settings, material=material), device)

    def answer(self, scenes: Sequence[SceneQuestions]) -> list[Prediction]:
        """What the engine says, by the same path as in `eqamx eval`."""
        progress = tqdm(scenes, "Scoring", mininterval=2, leave=False, disable=None)
        return [prediction for prediction, _ in predict(self._engine, progress)]

    def train(self, warn: Callable[[str], None]) -> None:
        """Teach, write the model, and answer with it from here on."""
        self._teach(warn)
        del self._engine  # one set of encoders in memory is enough
        self._engine = self._load(self._out, vocabulary=None)

    def _teach(self, warn: Callable[[str], None]) -> None:
        vocabulary = self._engine.lexicon.vocabulary[0]
        examples = self._perceive(warn)
        teach_gestures(self._run, self._network, examples, warn)
        teach_colors(self._run, self._network, examples)
        memory = Memory(examples[0].scene.segmenter, self._engine.recognizer, self._out / MEMORY)
        memory.add(self._inherited)
        teach_names(memory, examples, warn)
        if not (self._out / VOCABULARY).exists():  # the user may have edited it since
            write_atomically(self._out / VOCABULARY, "".join(f"{name}\n" for name in vocabulary))
        write_network(self._out, self._config, self._network)

    def _perceive(self, warn: Callable[[str], None]) -> list[TaughtScene]:
        """The user's scenes, and with no lessons the demo's, on which nothing should change."""
        engine = self._engine
        # The answers' names are known first, or a question would be read as misspelling an older name.
        lines = (line for scene in self._taught for line, _ in scene.questions if line.expected.answers)
        given = sorted({name_given(read_line(engine, line), line.expected) for line in lines} - {""})
        engine.lexicon.use(list(dict.fromkeys([*engine.lexicon.vocabulary[0], *given])))
        demo = [replace(scene, questions=[]) for scene in load_scenes(resource("demo") / "questions.jsonl")]
        progress = tqdm([*self._taught, *demo], "Perceiving", mininterval=2, leave=False, disable=None)
        examples = [example for scene in progress if (example := perceive(engine, scene, warn))]
        if not any(example.lessons for example in examples):
            raise InputError(
                "no line has anything to teach; correct the lines above, and choose another --out"
            )
        return examples

    def _load(self, folder: Path, **options: Any) -> Engine:
        engine = Engine.load(folder, **self._options | options)
        assert isinstance(engine, Engine)  # the paper's kinds were refused at the start
        engine.encoders.use_cache(self._features)
        return engine


def _digest(scenes: Sequence[SceneQuestions], model: Sequence[str]) -> str:
    digest = hashlib.sha256(repr(model).encode())
    for scene in scenes:
        digest.update(repr([(line.text, line.expected) for line, _ in scene.questions]).encode())
        for view, path in scene.images.items():
            digest.update(view.encode() + path.read_bytes())
    return digest.hexdigest()

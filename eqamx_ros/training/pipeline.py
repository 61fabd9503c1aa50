"""Train grounded VQ-Fusion: each stage learns from what the finished stages before it really put out."""

import math
from collections.abc import Iterable, Sequence
from functools import cached_property, partial
from pathlib import Path
from typing import Any, TypeVar

import torch
from lightning import LightningModule
from safetensors.torch import save
from torch import nn
from tqdm import tqdm

from eqamx_ros.core.errors import InputError
from eqamx_ros.core.files import write_atomically
from eqamx_ros.core.resources import resource
from eqamx_ros.core.vocabulary import read_vocabulary
from eqamx_ros.data.dataset import Dataset
from eqamx_ros.inference.encoders import find_encoder, loading_encoder
from eqamx_ros.inference.lexicon import Lexicon
from eqamx_ros.inference.parts import Parts
from eqamx_ros.model.candidates import BODY_PROBES, GENERIC_PROBES, ROOM_PROBES
from eqamx_ros.model.config import CONFIG, ENCODERS, ModelConfig
from eqamx_ros.model.glosses import COLOR_NAMES
from eqamx_ros.model.grounded import GroundedNetwork
from eqamx_ros.model.sentence_encoder import SentenceEncoder
from eqamx_ros.sim.catalogue import CATEGORIES
from eqamx_ros.training import objects, reasoning, spatial
from eqamx_ros.training.features import PEOPLE_A_FILE, FeatureCache
from eqamx_ros.training.gesture import DetailTraining, GestureTraining, detail_table, gesture_tables
from eqamx_ros.training.imagined import imagine
from eqamx_ros.training.language import LanguageTraining, language_batches
from eqamx_ros.training.recipe import Recipe, Schedule
from eqamx_ros.training.run import Run, load_stage, stage_weights
from eqamx_ros.training.sightings import SeenScene, see
from eqamx_ros.training.stage import Table, batches, stack
from eqamx_ros.training.texts import text_tables

Item = TypeVar("Item")
Prepared = tuple[LightningModule, Iterable[Any]]

_CALIBRATION_SHARE = 0.05  # questions, for each that the reasoner trains on


class Pipeline:
    """The stages of one run. Each method named after a part prepares that part's training."""

    def __init__(
        self,
        data: Path,
        out: Path,
        recipe: Recipe,
        device: torch.device,
        encoders: Path | None,
        devices: int = 1,
        nodes: int = 1,
    ) -> None:
        self.records = Dataset(data).scenes("train")
        if not self.records:
            raise InputError(f"{data} has no finished training scene; run `eqamx generate --out {data}`")
        self.run, self.recipe = Run(out, recipe, device, devices, nodes), recipe
        self.cache, self._encoders = (
            FeatureCache(data / "features", self.run.ranks.device, encoders),
            encoders,
        )
        self._learnt = len(self.records) - int(recipe.held_out * len(self.records))
        if not self.run.ranks.once((out / CONFIG).exists):
            names = dict.fromkeys(
                (*read_vocabulary(resource("config") / "vocabulary.txt"), *CATEGORIES, *GENERIC_PROBES)
            )
            probes = [*BODY_PROBES, *ROOM_PROBES, *names]
            captions = [*COLOR_NAMES, *read_vocabulary(resource("config") / "vocabulary.txt")]
            config = ModelConfig(
                options={"probes": probes, "captions": captions, "quantize": recipe.quantize}
            )
            self.run.ranks.once(lambda: config.write(out))
        options = ModelConfig.read(out).options
        torch.manual_seed(recipe.seed)
        self.network, self.probes = GroundedNetwork(**options).eval(), options["probes"]
        self._embed_texts(options["captions"])
        self.parts = Parts(self.network, torch.device("cpu"))

    def train(self, stages: Sequence[str] | None = None) -> None:
        """Run the stages in order, by default all of them."""
        for name in stages or self.recipe.stages:
            self.run.stage(name, getattr(self.network, name), getattr(self, name))

    def question_reader(self, schedule: Schedule) -> Prepared:
        with loading_encoder(find_encoder(ENCODERS["sentences"], self._encoders)) as folder:
            encoder = SentenceEncoder(folder)
        sentences = language_batches(encoder, self.recipe.sentences, schedule.batch, self.recipe.seed)
        return LanguageTraining(self.network.question_reader, schedule.lr, max(schedule.steps, 30)), sentences

    def gesture_reader(self, schedule: Schedule) -> Prepared:
        worlds = range(int(self.recipe.practice_worlds * len(self.records)))
        casual = range(int(self.recipe.casual_worlds * len(self.records)))
        if self.run.ranks.count > 1:  # each process fills its part of the cache, and then reads all of it
            self.run.ranks.share(self.cache.scene, self.records)
            self.run.ranks.share(self.cache.detections, self.records)
            self.run.ranks.share(self.cache.practice, worlds)
            self.run.ranks.share(self.cache.casual, casual)
        views = [
            view
            for record in _progress(self.records[: self._learnt], "Features")
            for view in self.cache.scene(record)
        ]
        views += [
            view for index in _progress(worlds, "Practice worlds") for view in self.cache.practice(index)
        ]
        views += [view for index in _progress(casual, "Casual worlds") for view in self.cache.casual(index)]
        whole, close = gesture_tables(views)
        sources = [(whole, schedule.batch), *[(close, 2 * schedule.batch)] * bool(close)]
        return GestureTraining(self.network.gesture_reader, schedule.lr, schedule.steps), batches(*sources)

    def hand_reader(self, schedule: Schedule) -> Prepared:
        return self._in_studio("hands", self.network.hand_reader, schedule)

    def face_reader(self, schedule: Schedule) -> Prepared:
        return self._in_studio("faces", self.network.face_reader, schedule)

    def screening(self, schedule: Schedule) -> Prepared:
        objects.fit_familiarity(self.network.screening, self.scenes)
        table = objects.screening_table(self.network.screening, self.scenes)
        return _on(
            table, objects.ScreeningTraining(self.network.screening, schedule.lr, schedule.steps), schedule
        )

    def appearance(self, schedule: Schedule) -> Prepared:
        skipped = len(BODY_PROBES) + len(ROOM_PROBES)
        table = objects.appearance_table(self.network.screening, self.scenes, self.probes[skipped:])
        names = self.network.probes[skipped:]
        return _on(
            table,
            objects.AppearanceTraining(self.network.appearance, schedule.lr, schedule.steps, names),
            schedule,
        )

    def geometry(self, schedule: Schedule) -> Prepared:
        worlds = _progress(range(self.recipe.imagined_worlds), "Unrendered worlds")
        imagined = stack([row for index in worlds for row in imagine(index)])
        rendered, share = spatial.geometry_table(self.parts, self.scenes), schedule.batch // 8 + 1
        module = spatial.GeometryTraining(self.network.geometry, schedule.lr, schedule.steps)
        return module, batches((imagined, schedule.batch), (rendered, share))

    def matcher(self, schedule: Schedule) -> Prepared:
        table = spatial.matching_table(self.parts, self.scenes)
        return _on(
            table, spatial.MatchingTraining(self.network.matcher, schedule.lr, schedule.steps), schedule
        )

    def reasoner(self, schedule: Schedule) -> Prepared:
        # With dropout on, the network is about as unsure of its training scenes as it will be of new ones.
        self.network.appearance.train()
        self.network.screening.train()
        table = reasoning.reasoning_table(
            self.parts, self.lexicon, self.scenes, self.recipe.questions, self.recipe.seed
        )
        self.network.eval()
        return _on(
            table, reasoning.ReasoningTraining(self.network.reasoner, schedule.lr, schedule.steps), schedule
        )

    def calibration(self, schedule: Schedule) -> Prepared:
        scenes, questions = (
            self.seen[self._learnt :] or self.seen,
            int(self.recipe.questions * _CALIBRATION_SHARE),
        )
        table = reasoning.calibration_table(self.parts, self.lexicon, scenes, questions, self.recipe.seed)
        return _on(
            table,
            reasoning.CalibrationTraining(self.network.calibration, schedule.lr, schedule.steps),
            schedule,
        )

    @cached_property
    def seen(self) -> list[SeenScene]:
        """Every scene as the finished gesture reader and the detector see it."""
        return [see(record, self.cache, self.parts) for record in _progress(self.records, "Candidates")]

    @property
    def scenes(self) -> list[SeenScene]:
        """Those of them that are not held out."""
        return self.seen[: self._learnt]

    @property
    def lexicon(self) -> Lexicon:
        """With the default vocabulary."""
        lexicon = Lexicon(self.probes, self.network.probes, lambda names: self.cache.detector.embed(names))
        lexicon.use(read_vocabulary(resource("config") / "vocabulary.txt"))
        return lexicon

    def _in_studio(self, subject: str, reader: nn.Module, schedule: Schedule) -> Prepared:
        files = range(math.ceil(self.recipe.studio_people / PEOPLE_A_FILE))
        samples = partial(self.cache.studio, subject, self.records[: self._learnt])
        if self.run.ranks.count > 1:
            self.run.ranks.share(samples, files)
        people = [person for index in _progress(files, subject.capitalize()) for person in samples(index)]
        return _on(detail_table(people), DetailTraining(reader, schedule.lr, schedule.steps), schedule)

    def _embed_texts(self, captions: Sequence[str]) -> None:
        path = stage_weights(self.run.folder, "probes")
        if not (once := self.run.ranks.once)(path.exists):
            once(lambda: write_atomically(path, save(text_tables(self.cache, self.probes, captions))))
        load_stage(self.run.folder, "probes", self.network, whole=False)


def _on(table: Table, module: LightningModule, schedule: Schedule) -> Prepared:
    return module, batches((table, schedule.batch))


def _progress(items: Sequence[Item], title: str) -> Iterable[Item]:
    return tqdm(items, title, mininterval=2, leave=False)

"""Train grounded VQ-Fusion: each stage learns from what the finished stages before it really put out."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property, partial
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import torch
from lightning import LightningModule
from safetensors.torch import load_file, save
from torch import nn
from tqdm import tqdm

from eqamx_ros.core.errors import InputError
from eqamx_ros.core.files import write_atomically
from eqamx_ros.data.coco import read_photos
from eqamx_ros.data.dataset import Dataset
from eqamx_ros.data.talk import read_talk
from eqamx_ros.engine.lexicon import Lexicon
from eqamx_ros.engine.verdict import Solver, Verdict
from eqamx_ros.inference.encoders import find_encoder, loading_encoder
from eqamx_ros.model.config import CONFIG, ENCODERS, ModelConfig
from eqamx_ros.model.encoders.cache import EncoderCache
from eqamx_ros.model.encoders.frozen import Encoders
from eqamx_ros.model.encoders.towers import Published
from eqamx_ros.model.network import Network
from eqamx_ros.model.sentence_encoder import SentenceEncoder
from eqamx_ros.training.appearance import (
    AppearanceTraining,
    fit_statistics,
    photo_color_table,
    thing_table,
    view_table,
)
from eqamx_ros.training.calibration import CalibrationTraining, Trial, calibration_table, draw_trials
from eqamx_ros.training.examples import Example, Viewer, group_photos
from eqamx_ros.training.features import PEOPLE_A_FILE, FeatureCache
from eqamx_ros.training.geometry import BoxTables, GeometryTraining, PointingTraining, box_tables, with_facts
from eqamx_ros.training.gesture import DetailTraining, GestureTraining, detail_table, gesture_tables
from eqamx_ros.training.imagined import Row, imagine
from eqamx_ros.training.imagined_homes import imagine_home
from eqamx_ros.training.language import LanguageTraining, language_batches
from eqamx_ros.training.masks import MaskExamples, MaskTraining, cohort_of
from eqamx_ros.training.matching import MatchingTraining, matching_table
from eqamx_ros.training.names import (
    NameAsker,
    NameCheckTraining,
    NameFitTraining,
    NamingTraining,
    name_check_table,
    name_fit_table,
    naming_table,
)
from eqamx_ros.training.perceived import Perceived, mistaken, perceive_all
from eqamx_ros.training.places import prepare_places
from eqamx_ros.training.recipe import Recipe, Schedule
from eqamx_ros.training.relations import RelationTraining, relation_table
from eqamx_ros.training.run import Run, load_stage, stage_part, stage_weights
from eqamx_ros.training.stage import Table, batches, joined, stack
from eqamx_ros.training.texts import carried_names, default_vocabulary, detector_texts, text_tables

Item = TypeVar("Item")
Prepared = tuple[LightningModule, Iterable[Any]]

_WORLDS_A_FILE = 250


class Pipeline:
    """The stages of one run. Each method named after a stage prepares that stage's training."""

    def __init__(
        self,
        data: Path,
        photos: Path | None,
        out: Path,
        recipe: Recipe,
        device: torch.device,
        encoders: Path | None,
        devices: int = 1,
        nodes: int = 1,
        talk: Path | None = None,
    ) -> None:
        self.records = Dataset(data).scenes("train")
        if not self.records:
            raise InputError(f"{data} has no finished training scene; run `eqamx generate --out {data}`")
        self.talk = read_talk(talk) if talk else []
        self.classes, self.photos = read_photos(photos) if photos else ((), [])
        del self.photos[recipe.photos :]
        self.recipe = recipe = recipe.with_photos(self.photos)
        self.run, self._data, self._encoders = Run(out, recipe, device, devices, nodes), data, encoders
        self.cache = FeatureCache(data / "features", self.run.ranks.device, encoders)
        if not self.run.ranks.once((out / CONFIG).exists):
            options = {"names": carried_names(), "quantize": recipe.quantize}
            self.run.ranks.once(lambda: ModelConfig(options=options).write(out))
        self.config = ModelConfig.read(out)
        self.names: list[str] = self.config.options["names"]
        torch.manual_seed(recipe.seed)
        self.network = Network(**self.config.options, settings=self.config.settings).eval()
        path = stage_weights(out, "words")
        if not self.run.ranks.once(path.exists):
            self.run.ranks.once(lambda: write_atomically(path, save(text_tables(self.encoders, self.names))))
        load_stage(out, "words", self.network.words, whole=False)

    def train(self, stages: Sequence[str] | None = None) -> None:
        """Run the stages in order, by default all of them."""
        for name in stages or self.recipe.stages:
            self.run.stage(name, stage_part(self.network, name), getattr(self, name))

    def question_reader(self, schedule: Schedule) -> Prepared:
        with loading_encoder(find_encoder(ENCODERS["sentences"], self._encoders)) as folder:
            encoder = SentenceEncoder(folder)
        sentences = language_batches(
            encoder, self.recipe.sentences, schedule.batch, self.recipe.seed, self.talk
        )
        return LanguageTraining(self.network.question_reader, schedule.lr, max(schedule.steps, 30)), sentences

    def gesture_reader(self, schedule: Schedule) -> Prepared:
        worlds = range(int(self.recipe.practice_worlds * len(self.records)))
        casual = range(int(self.recipe.casual_worlds * len(self.records)))
        if self.run.ranks.count > 1:  # each process fills its part of the cache, and then reads all of it
            self.run.ranks.share(self.cache.scene, self.records)
            self.run.ranks.share(self.cache.practice, worlds)
            self.run.ranks.share(self.cache.casual, casual)
        views = [
            view
            for record in _progress(self._learnt(self.records), "Features")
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

    def appearance(self, schedule: Schedule) -> Prepared:
        words, renders, photos = (
            self.network.words,
            self._learnt(self.renders),
            self._learnt(self.photographs),
        )
        fit_statistics(self.network, photos or renders)
        classes = self.lexicon.words(self.classes).detector if photos else words.detector
        views = partial(view_table, words=words, names=self.names, classes=classes)
        sources = [(thing_table(renders, self.names), schedule.batch)]
        sources.append((views(renders), schedule.batch // 16 + 1))
        if photos:
            sources.append((views(photos), schedule.batch // 12 + 1))
            sources.append((photo_color_table(photos, words), schedule.batch // 2 + 1))
        part = stage_part(self.network, "appearance")
        return AppearanceTraining(part, schedule.lr, schedule.steps, words.detector), batches(*sources)

    def geometry(self, schedule: Schedule) -> Prepared:
        sources = (self.imagined, schedule.batch), (self.boxes.rendered, schedule.batch // 12 + 1)
        return GeometryTraining(self.network.geometry, schedule.lr, schedule.steps), batches(*sources)

    def pointing(self, schedule: Schedule) -> Prepared:
        half, targets = schedule.batch // 2 + 1, self.boxes.targets
        sources = [(self.imagined, half), (self.boxes.rendered, half // 8 + 1)]
        sources += [(self.imagined, schedule.batch), (targets, schedule.batch)] * bool(targets)
        return PointingTraining(self.network.pointing, schedule.lr, schedule.steps), batches(*sources)

    def matcher(self, schedule: Schedule) -> Prepared:
        table = matching_table(self.network, self.examples)
        return _on(table, MatchingTraining(self.network.matcher, schedule.lr, schedule.steps), schedule)

    def relations(self, schedule: Schedule) -> Prepared:
        renders, photos = self.perceived
        table = relation_table(renders + photos[: len(renders) // 2])
        part = stage_part(self.network, "relations")
        return _on(table, RelationTraining(part, schedule.lr, schedule.steps), schedule)

    def places(self, schedule: Schedule) -> Prepared:
        homes = self._unrendered("homes", imagine_home, self.recipe.imagined_homes)
        photos = self.photos[: self.recipe.place_photos]
        examples = self._viewed(Viewer.photos, list(group_photos(photos)))
        texts = partial(detector_texts, self.encoders, self.names, self.network.words)
        return prepare_places(self.network.places, schedule, homes, examples, photos, texts)

    def name_fit(self, schedule: Schedule) -> Prepared:
        rng = np.random.default_rng(self.recipe.seed)
        sources = [
            (name_fit_table(self.network, self.lexicon, scenes, self.asker, rng), size)
            for scenes, size in zip(self.perceived, (schedule.batch // 2 + 1, schedule.batch), strict=True)
            if scenes
        ]
        return NameFitTraining(self.network.name_fit, schedule.lr, schedule.steps), batches(*sources)

    def name_check(self, schedule: Schedule) -> Prepared:
        rng, photos = np.random.default_rng(self.recipe.seed), self.perceived[1][: self.recipe.checked_photos]
        table = partial(name_check_table, self.network, self.lexicon, self.asker, self.encoders, rng)
        kinds = (self.new_renders, schedule.batch // 2 + 1), (photos, schedule.batch)
        sources = [(table(_progress(scenes, "Crops")), size) for scenes, size in kinds if scenes]
        return NameCheckTraining(self.network.name_check, schedule.lr, schedule.steps), batches(*sources)

    def naming(self, schedule: Schedule) -> Prepared:
        cropped, rng = self.recipe.crops, np.random.default_rng(self.recipe.seed)
        renders = [mistaken(self.network, scene, rng) for scene in self.new_renders]
        sources, choices = [], []
        for scenes, listed in ((renders, default_vocabulary()), (self.perceived[1], self.classes)):
            if scenes:
                table = naming_table(scenes, listed, self.encoders, cropped)
                first = {key: column[:cropped] for key, column in table.items()}
                sources += [(table | {"crops": table["crops"] * 0}, schedule.batch), (first, schedule.batch)]
                choices += [self.lexicon.words(listed)] * 2
        return NamingTraining(self.network.naming, schedule.lr, schedule.steps, choices), batches(*sources)

    def calibration(self, schedule: Schedule) -> Prepared:
        def solve(trial: Trial) -> Verdict:
            scene, settings = trial.scene, self.config.settings
            looks = partial(scene.crop_looks, self.encoders)
            return Solver(self.network, self.lexicon, settings, scene.objects, looks).solve(trial.request)

        trials = _progress(list(self.trials()), "Held-out questions")
        table = calibration_table((trial, solve(trial)) for trial in trials)
        module = CalibrationTraining(self.network.calibration, schedule.lr, schedule.steps)
        return _on(table, module, schedule)

    def mask_head(self, schedule: Schedule) -> Prepared:
        examples = MaskExamples(self._data / "features" / "masks", self._encoders, self.run.ranks.device)
        kinds: list[tuple[Any, list[Any], int]] = [
            (
                examples.of_render,
                self._learnt(self.records)[: self.recipe.masked_scenes],
                schedule.batch // 2 + 1,
            ),
            (examples.of_photo, self.photos[: self.recipe.masked_photos], schedule.batch),
        ]
        sources = []
        for table_of, chosen, size in kinds:
            if self.run.ranks.count > 1:
                self.run.ranks.share(table_of, chosen)
            if tables := [table for item in _progress(chosen, "Masks") if (table := table_of(item))]:
                sources.append((joined(tables), size))
        self.network.cohort.fill(cohort_of([table for table, _ in sources], self.encoders))
        return MaskTraining(self.network.mask_head, schedule.lr, schedule.steps), batches(*sources)

    def trials(self) -> Iterator[Trial]:
        """Questions about the examples that are held out."""
        rng = np.random.default_rng(self.recipe.seed)
        photos = perceive_all(self.network, self._held_out(self.photographs), rng, learnt=False)
        for scene in (*self.new_renders, *photos):
            yield from draw_trials(scene, self.asker, self.recipe.questions, rng)

    @cached_property
    def encoders(self) -> Encoders:
        """The frozen encoders, with their results cached beside the dataset."""
        folders = {role: find_encoder(repository, self._encoders) for role, repository in ENCODERS.items()}
        encoders = Encoders(Published(folders), self.run.ranks.device)
        encoders.use_cache(EncoderCache(self._data / "features"))
        return encoders

    @cached_property
    def lexicon(self) -> Lexicon:
        """On the CPU, with the default vocabulary."""
        lexicon = Lexicon(self.names, self.network.words, self.encoders)
        lexicon.use(default_vocabulary())
        lexicon.learn(self.classes)
        return lexicon

    @cached_property
    def renders(self) -> list[Example]:
        """The recipe's scenes, as the finished gesture readers and the frozen encoders see them."""
        scenes = self._viewed(lambda viewer, at: viewer.renders(self.records[at], at), self._scene_numbers)
        return [example for examples in scenes for example in examples]

    @cached_property
    def photographs(self) -> list[Example]:
        """The same of the photographs, in an order that has nothing to do with what they show."""
        examples = self._viewed(Viewer.photos, list(group_photos(self.photos)))
        return [examples[at] for at in np.random.default_rng(self.recipe.seed).permutation(len(examples))]

    @property
    def examples(self) -> list[Example]:
        """Both kinds, but for those that are held out."""
        return [*self._learnt(self.renders), *self._learnt(self.photographs)]

    @cached_property
    def asker(self) -> NameAsker:
        """Of names that fit the photographs' classes."""
        return NameAsker(self.classes, self._learnt(self.photographs))

    @cached_property
    def boxes(self) -> BoxTables:
        """The examples' boxes, as the finished objectness judges them."""
        return box_tables(self.network, self.examples)

    @cached_property
    def imagined(self) -> Table:
        """The views of unrendered worlds."""
        table = self._unrendered("imagined", imagine, self.recipe.imagined_worlds)
        return with_facts(table, self.boxes.rendered)

    @cached_property
    def perceived(self) -> tuple[list[Perceived], list[Perceived]]:
        """The renders and the photographs to learn from, as the finished parts of `perceive` see them."""
        rng = np.random.default_rng(self.recipe.seed)
        renders, photos = (
            list(perceive_all(self.network, _progress(self._learnt(examples), "Perceiving"), rng))
            for examples in (self.renders, self.photographs)
        )
        return renders, photos

    @cached_property
    def new_renders(self) -> list[Perceived]:
        """The held-out renders, which alone show how far the codes can be trusted."""
        rng = np.random.default_rng(self.recipe.seed)
        return list(perceive_all(self.network, self._held_out(self.renders), rng, learnt=False))

    @property
    def _scene_numbers(self) -> range:
        return range(min(self.recipe.scenes, len(self.records)))

    def _viewed(self, view: Any, items: Sequence[Any]) -> list[Any]:
        work = partial(
            view, Viewer(self.run.folder / "views", self.network, self.encoders, self.config.settings)
        )
        if self.run.ranks.count > 1:  # each process fills its part of the folder, and then reads all of it
            self.run.ranks.share(work, items)
        return [work(item) for item in _progress(items, "Views")]

    def _unrendered(self, name: str, views: Callable[[int], list[Row]], count: int) -> Table:
        def part(start: int) -> Table:
            worlds = range(start, min(start + _WORLDS_A_FILE, count))
            path = self._data / "features" / f"{name}-{worlds.start}-{worlds.stop}.safetensors"
            if not path.exists():
                write_atomically(path, save(stack([row for index in worlds for row in views(index)])))
            return load_file(path)

        starts = range(0, count, _WORLDS_A_FILE)
        if self.run.ranks.count > 1:
            self.run.ranks.share(part, starts)
        return joined([part(start) for start in _progress(starts, "Unrendered worlds")])

    def _learnt(self, items: list[Item]) -> list[Item]:
        return items[: len(items) - int(self.recipe.held_out * len(items))]

    def _held_out(self, items: list[Item]) -> list[Item]:
        return items[len(self._learnt(items)) :] or items

    def _in_studio(self, subject: str, reader: nn.Module, schedule: Schedule) -> Prepared:
        files = range(math.ceil(self.recipe.studio_people / PEOPLE_A_FILE))
        samples = partial(self.cache.studio, subject, self._learnt(self.records))
        if self.run.ranks.count > 1:
            self.run.ranks.share(samples, files)
        people = [person for index in _progress(files, subject.capitalize()) for person in samples(index)]
        return _on(detail_table(people), DetailTraining(reader, schedule.lr, schedule.steps), schedule)


def _on(table: Table, module: LightningModule, schedule: Schedule) -> Prepared:
    return module, batches((table, schedule.batch))


def _progress(items: Sequence[Item], title: str) -> Iterable[Item]:
    return tqdm(items, title, mininterval=2, leave=False)

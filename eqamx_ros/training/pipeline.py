"""Train grounded VQ-Fusion: each stage learns from what the finished stages before it really put out."""

import math
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import chain
from typing import Any

import numpy as np
from lightning import LightningModule
from torch import nn

from eqamx_ros.engine.verdict import Solver, Verdict
from eqamx_ros.inference.encoders import find_encoder, loading_encoder
from eqamx_ros.model.config import ENCODERS
from eqamx_ros.model.sentence_encoder import SentenceEncoder
from eqamx_ros.training.appearance import (
    AppearanceTraining,
    fit_statistics,
    photo_color_table,
    thing_table,
    view_table,
)
from eqamx_ros.training.calibration import CalibrationTraining, Trial, calibration_table, draw_trials
from eqamx_ros.training.features import PEOPLE_A_FILE
from eqamx_ros.training.geometry import GeometryTraining, PointingTraining
from eqamx_ros.training.gesture import DetailTraining, GestureTraining, gathered
from eqamx_ros.training.imagined_homes import imagine_home
from eqamx_ros.training.language import LanguageTraining, language_batches
from eqamx_ros.training.masks import MaskExamples, MaskTraining, cohort_of
from eqamx_ros.training.matching import MatchingTraining, matching_table
from eqamx_ros.training.material import Material, progress
from eqamx_ros.training.names import (
    NameCheckTraining,
    NameFitTraining,
    NamingTraining,
    name_check_table,
    name_fit_table,
    naming_table,
)
from eqamx_ros.training.perceived import mistaken, perceive_all
from eqamx_ros.training.places import prepare_places
from eqamx_ros.training.real_people import prepare_real_people
from eqamx_ros.training.recipe import Schedule
from eqamx_ros.training.relations import RelationTraining, relation_table
from eqamx_ros.training.run import stage_part
from eqamx_ros.training.stage import Table, batches, joined
from eqamx_ros.training.texts import default_vocabulary, detector_texts

Prepared = tuple[LightningModule, Iterable[Any]]


class Pipeline(Material):
    """The stages of one run. Each method named after a stage prepares that stage's training."""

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
        files = self._shared(self.cache.scene, self._learnt(self.records), "Features")
        files += self._shared(self.cache.practice, worlds, "Practice worlds")
        files += self._shared(self.cache.casual, self._casual_worlds, "Casual worlds")
        views = [view for file in files for view in file]
        whole, close = gathered(views, "view."), gathered(views, "close.")
        sources = [(whole, schedule.batch), *[(close, 2 * schedule.batch)] * bool(close)]
        return GestureTraining(self.network.gesture_reader, schedule.lr, schedule.steps), batches(*sources)

    def hand_reader(self, schedule: Schedule) -> Prepared:
        return self._in_studio("hands", self.network.hand_reader, schedule)

    def face_reader(self, schedule: Schedule) -> Prepared:
        return self._in_studio("faces", self.network.face_reader, schedule)

    def real_people(self, schedule: Schedule) -> Prepared:
        records, most = self._learnt(self.records), self.recipe.retained_scenes
        casual, hands = self._casual_worlds[:most], self._studio_files[:most]
        views = [*chain(*map(self.cache.scene, records[:most]), *map(self.cache.casual, casual))]
        details = [person for index in hands for person in self.cache.studio("hands", records, index)]
        people = [*chain(*self._shared(self.cache.photo, self.photos, "People"))]
        readers = stage_part(self.network, "real_people")
        return prepare_real_people(readers, schedule, views, details, people)

    def appearance(self, schedule: Schedule) -> Prepared:
        words, renders, photos = self.network.words, self.learnt_renders, self._learnt(self.photographs)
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
        texts = partial(detector_texts, self.encoders, self.names, self.network.words)
        return prepare_places(self.network.places, schedule, homes, self.photographs, self.photos, texts)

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
        sources = [(table(progress(scenes, "Crops")), size) for scenes, size in kinds if scenes]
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

        trials = progress(list(self.trials()), "Held-out questions")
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
            if tables := [table for table in self._shared(table_of, chosen, "Masks") if table]:
                sources.append((joined(tables), size))
        self.network.cohort.fill(cohort_of([table for table, _ in sources], self.encoders))
        return MaskTraining(self.network.mask_head, schedule.lr, schedule.steps), batches(*sources)

    def trials(self) -> Iterator[Trial]:
        """Questions about the examples that are held out."""
        rng = np.random.default_rng(self.recipe.seed)
        photos = perceive_all(self.network, self._held_out(self.photographs), rng, learnt=False)
        for scene in (*self.new_renders, *photos):
            yield from draw_trials(scene, self.asker, self.recipe.questions, rng)

    @property
    def _casual_worlds(self) -> range:
        return range(int(self.recipe.casual_worlds * len(self.records)))

    @property
    def _studio_files(self) -> range:
        return range(math.ceil(self.recipe.studio_people / PEOPLE_A_FILE))

    def _in_studio(self, subject: str, reader: nn.Module, schedule: Schedule) -> Prepared:
        samples = partial(self.cache.studio, subject, self._learnt(self.records))
        people = [*chain(*self._shared(samples, self._studio_files, subject.capitalize()))]
        return _on(gathered(people), DetailTraining(reader, schedule.lr, schedule.steps), schedule)


def _on(table: Table, module: LightningModule, schedule: Schedule) -> Prepared:
    return module, batches((table, schedule.batch))

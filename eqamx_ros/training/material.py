"""What the stages of a run learn from: its pictures, as the parts that are trained so far see them."""

from collections.abc import Callable, Iterable, Sequence
from functools import cached_property, partial
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import torch
from safetensors.torch import load_file, save
from tqdm import tqdm

from eqamx_ros.core.errors import InputError
from eqamx_ros.core.files import write_atomically
from eqamx_ros.data.coco import read_photos
from eqamx_ros.data.dataset import Dataset
from eqamx_ros.data.records import RECORD, SceneRecord
from eqamx_ros.data.talk import read_talk
from eqamx_ros.engine.lexicon import Lexicon
from eqamx_ros.inference.encoders import find_encoder
from eqamx_ros.model.config import CONFIG, ENCODERS, ModelConfig
from eqamx_ros.model.encoders.cache import EncoderCache
from eqamx_ros.model.encoders.frozen import Encoders
from eqamx_ros.model.encoders.towers import Published
from eqamx_ros.model.network import Network
from eqamx_ros.sim.generate import render_scene
from eqamx_ros.sim.world.rows import make_row_world
from eqamx_ros.training.examples import Example, Viewer, group_photos
from eqamx_ros.training.features import FeatureCache
from eqamx_ros.training.geometry import BoxTables, box_tables, with_facts
from eqamx_ros.training.imagined import Row, imagine
from eqamx_ros.training.names import NameAsker
from eqamx_ros.training.perceived import Perceived, perceive_all
from eqamx_ros.training.recipe import Recipe
from eqamx_ros.training.run import Run, load_stage, stage_weights
from eqamx_ros.training.stage import Table, joined, stack
from eqamx_ros.training.texts import carried_names, default_vocabulary, text_tables

Item = TypeVar("Item")

_WORLDS_A_FILE = 250
_ROW_SEED = 67867967


class Material:
    """A run's inputs and its network. Each table is made when a stage first asks for it, and then kept."""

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

    @cached_property
    def encoders(self) -> Encoders:
        """The frozen encoders, with their results cached beside the dataset."""
        folders = {role: find_encoder(repository, self._encoders) for role, repository in ENCODERS.items()}
        encoders = Encoders(Published(folders), self.run.ranks.device)
        encoders.use_cache(EncoderCache(self._data / "features"))
        return encoders

    @cached_property
    def lexicon(self) -> Lexicon:
        """The names' text vectors, on the CPU and with the default vocabulary."""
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
        """The photographs as the readers and encoders see them, in an order unrelated to what they show."""
        examples = self._viewed(Viewer.photos, list(group_photos(self.photos)))
        return [examples[at] for at in np.random.default_rng(self.recipe.seed).permutation(len(examples))]

    @cached_property
    def learnt_renders(self) -> list[Example]:
        """The renders that are not held out, and those of things in rows."""
        rows = self._viewed(lambda viewer, at: viewer.render(self._row(at)), range(self.recipe.row_worlds))
        return [*self._learnt(self.renders), *rows]

    @property
    def examples(self) -> list[Example]:
        """The renders and the photographs that are not held out."""
        return [*self.learnt_renders, *self._learnt(self.photographs)]

    @cached_property
    def asker(self) -> NameAsker:
        """Draws present and absent names, for the photographs from among their classes."""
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
            list(perceive_all(self.network, progress(examples, "Perceiving"), rng))
            for examples in (self.learnt_renders, self._learnt(self.photographs))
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

    def _row(self, index: int) -> SceneRecord:
        folder = self._data / "features" / "rows" / f"{index:06d}"
        if not (folder / RECORD).exists():
            render_scene(make_row_world(_ROW_SEED, index), folder)
        return SceneRecord.read(folder)

    def _shared(self, work: Callable[[Any], Item], items: Sequence[Any], title: str) -> list[Item]:
        """The results of `work`, which keeps them in files. Each process makes its part, then reads all."""
        if self.run.ranks.count > 1:
            self.run.ranks.share(work, items)
        return [work(item) for item in progress(items, title)]

    def _viewed(self, view: Any, items: Sequence[Any]) -> list[Any]:
        work = partial(
            view, Viewer(self.run.folder / "views", self.network, self.encoders, self.config.settings)
        )
        return self._shared(work, items, "Views")

    def _unrendered(self, name: str, views: Callable[[int], list[Row]], count: int) -> Table:
        def part(start: int) -> Table:
            worlds = range(start, min(start + _WORLDS_A_FILE, count))
            path = self._data / "features" / f"{name}-{worlds.start}-{worlds.stop}.safetensors"
            if not path.exists():
                write_atomically(path, save(stack([row for index in worlds for row in views(index)])))
            return load_file(path)

        starts = range(0, count, _WORLDS_A_FILE)
        return joined(self._shared(part, starts, "Unrendered worlds"))

    def _learnt(self, items: list[Item]) -> list[Item]:
        return items[: len(items) - int(self.recipe.held_out * len(items))]

    def _held_out(self, items: list[Item]) -> list[Item]:
        return items[len(self._learnt(items)) :] or items


def progress(items: Sequence[Item], title: str) -> Iterable[Item]:
    """The items, with a bar on the terminal."""
    return tqdm(items, title, mininterval=2, leave=False)

"""A training run's settings, from a YAML file."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from pathlib import Path

import yaml

from eqamx_ros.core.errors import InputError
from eqamx_ros.core.resources import resource
from eqamx_ros.data.coco import Photo


@dataclass(frozen=True)
class Schedule:
    """How long and how fast one stage trains."""

    steps: int
    batch: int
    lr: float


@dataclass(frozen=True)
class Recipe:
    """See config/train_grounded.yaml."""

    seed: int
    quantize: bool
    held_out: float
    scenes: int
    photos: int
    practice_worlds: float
    casual_worlds: float
    studio_people: int
    imagined_worlds: int
    imagined_homes: int
    place_photos: int
    sentences: int
    crops: int
    checked_photos: int
    masked_scenes: int
    masked_photos: int
    questions: int
    stages: dict[str, Schedule]
    material: str = ""  # a digest of the photographs' labels, so that a run resumes only on those

    def with_photos(self, photos: Sequence[Photo]) -> "Recipe":
        """The recipe of a run on these photographs."""
        labels = repr([(photo.path.name, photo.names, photo.boxes.tolist()) for photo in photos])
        return replace(self, material=hashlib.sha256(labels.encode()).hexdigest())

    def shortened(self, most_steps: int) -> "Recipe":
        """No stage longer than `most_steps`, and no more data made than those steps can draw."""
        stages = {
            name: replace(stage, steps=min(stage.steps, most_steps)) for name, stage in self.stages.items()
        }
        drawn = {name: stage.steps * stage.batch for name, stage in stages.items()}
        return replace(
            self,
            stages=stages,
            studio_people=min(self.studio_people, drawn["hand_reader"] // 5 + 1),
            imagined_worlds=min(self.imagined_worlds, drawn["geometry"] // 6 + 1),
            imagined_homes=min(self.imagined_homes, drawn["places"] // 24 + 2),
            sentences=min(self.sentences, drawn["question_reader"]),
            checked_photos=min(self.checked_photos, most_steps),
            crops=min(self.crops, most_steps),
            masked_scenes=min(self.masked_scenes, most_steps),
            masked_photos=min(self.masked_photos, most_steps),
        )


def read_recipe(path: Path | None = None) -> Recipe:
    """The shipped recipe, with whatever the file at `path` sets in its place."""
    settings = read_settings(resource("config") / "train_grounded.yaml", path)
    stages = {name: Schedule(**stage) for name, stage in settings.pop("stages").items()}
    recipe = Recipe(**settings, stages=stages)
    counts = [recipe.studio_people, recipe.imagined_worlds, recipe.sentences, recipe.questions]
    counts += [recipe.scenes, recipe.photos, recipe.crops, recipe.masked_scenes, recipe.masked_photos]
    counts += [recipe.imagined_homes, recipe.place_photos, recipe.checked_photos]
    counts += [getattr(stage, field.name) for stage in recipe.stages.values() for field in fields(stage)]
    if (
        min(counts) <= 0
        or not 0 <= recipe.held_out < 1
        or min(recipe.seed, recipe.practice_worlds, recipe.casual_worlds) < 0
    ):
        raise InputError(
            f"{path} has a setting out of range; counts and rates are positive, held_out is below 1"
        )
    return recipe


def read_settings(default: Path, path: Path | None) -> dict:
    """The file `default`, with whatever the file at `path` sets in its place, each of the same type."""
    settings = _read(default, default.name)
    if path is not None:
        _override(settings, _read(path, default.name), path)
    return settings


def _read(path: Path, example: str) -> dict:
    try:
        return yaml.safe_load(path.read_bytes()) or {}
    except (OSError, yaml.YAMLError) as error:
        raise InputError(f"cannot read the recipe {path}: {error}; start from config/{example}") from error


def _override(settings: dict, changes: object, path: Path) -> None:
    if not isinstance(changes, dict):
        raise InputError(f"{path} has {changes!r} where it should set some of {', '.join(settings)}")
    for key, value in changes.items():
        if key not in settings:
            raise InputError(f"{path} sets the unknown {key!r}; choose from {', '.join(settings)}")
        kind = type(settings[key])
        if kind is dict:
            _override(settings[key], value, path)
            continue
        try:
            # YAML reads 1e-3 as text.
            settings[key] = float(value) if kind is float else value
        except (TypeError, ValueError):
            settings[key] = None
        if type(settings[key]) is not kind:
            raise InputError(
                f"{path} sets {key} to {value!r}; give {'an' if kind is int else 'a'} {kind.__name__}"
            )

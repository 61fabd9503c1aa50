"""A training run's settings, from a YAML file."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated, Any, TypeVar

import yaml
from pydantic import Field, NonNegativeInt, PositiveInt, TypeAdapter, ValidationError

from eqamx_ros.core.errors import InputError
from eqamx_ros.core.resources import resource
from eqamx_ros.core.tables import read_text
from eqamx_ros.data.coco import Photo

Kind = TypeVar("Kind")
Positive = Annotated[float, Field(gt=0, allow_inf_nan=False)]
NonNegative = Annotated[float, Field(ge=0, allow_inf_nan=False)]
Share = Annotated[float, Field(ge=0, lt=1)]


@dataclass(frozen=True)
class Schedule:
    """How long and how fast one stage trains."""

    steps: PositiveInt
    batch: PositiveInt
    lr: Positive


@dataclass(frozen=True)
class Recipe:
    """The settings of a grounded model's training. config/train_grounded.yaml explains each."""

    seed: NonNegativeInt
    quantize: bool
    held_out: Share
    scenes: PositiveInt
    photos: PositiveInt
    practice_worlds: NonNegative
    casual_worlds: NonNegative
    studio_people: PositiveInt
    retained_scenes: PositiveInt
    row_worlds: NonNegativeInt
    imagined_worlds: PositiveInt
    imagined_homes: PositiveInt
    sentences: PositiveInt
    crops: PositiveInt
    checked_photos: PositiveInt
    masked_scenes: PositiveInt
    masked_photos: PositiveInt
    questions: PositiveInt
    stages: dict[str, Schedule]
    material: str = ""  # a digest of the photographs' labels, so that a run resumes only on those

    def with_photos(self, photos: Sequence[Photo]) -> "Recipe":
        """The recipe with a digest of these photographs' labels as its `material`."""
        labels = repr([(photo.path.name, photo.names, photo.boxes.tolist()) for photo in photos])
        return replace(self, material=hashlib.sha256(labels.encode()).hexdigest())

    def shortened(self, most_steps: int) -> "Recipe":
        """The recipe with no stage longer than `most_steps`, and no more data than those steps can draw."""
        stages = {
            name: replace(stage, steps=min(stage.steps, most_steps)) for name, stage in self.stages.items()
        }
        drawn = {name: stage.steps * stage.batch for name, stage in stages.items()}
        return replace(
            self,
            stages=stages,
            studio_people=min(self.studio_people, drawn["hand_reader"] // 5 + 1),
            row_worlds=min(self.row_worlds, most_steps // 2),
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
    return validated(Recipe, read_settings(resource("config") / "train_grounded.yaml", path), path)


def read_settings(default: Path, path: Path | None) -> dict[str, Any]:
    """The YAML file `default`, with whatever the one at `path` sets in its place.

    Raises InputError for a key that `default` lacks, or a value of another type than it has there.
    """
    settings = _read(default, default.name)
    return settings if path is None else _overridden(settings, _read(path, default.name), path)


def validated(kind: type[Kind], value: Any, path: Path | None, *keys: str) -> Kind:
    """`value` as a `kind`, whose annotations state its limits. An error names `path` and `keys`."""
    try:
        return TypeAdapter(kind).validate_python(value)
    except ValidationError as error:
        first = error.errors()[0]
        setting = ".".join(map(str, (*keys, *first["loc"]))) or "everything"
        raise InputError(
            f"{path or 'the recipe'} sets {setting} to {first['input']!r}. {first['msg']}"
        ) from error


def _read(path: Path, example: str) -> dict[str, Any]:
    try:
        return yaml.safe_load(read_text(path)) or {}
    except (InputError, yaml.YAMLError) as error:
        raise InputError(f"cannot read the recipe {path}: {error}; start from config/{example}") from error


def _overridden(default: Any, change: Any, path: Path, *keys: str) -> Any:
    """`change` in place of `default`. A mapping keeps the keys that `change` leaves out."""
    change = validated(type(default), change, path, *keys)
    if not isinstance(default, dict):
        return change
    if unknown := [key for key in change if key not in default]:
        raise InputError(f"{path} sets the unknown {unknown[0]!r}; choose from {', '.join(default)}")
    return default | {
        key: _overridden(default[key], value, path, *keys, key) for key, value in change.items()
    }

"""The files of a generated dataset that its tables are written from: manifests and scene records."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np
from pydantic import TypeAdapter

from eqamx_ros.core.errors import InputError
from eqamx_ros.core.files import write_atomically
from eqamx_ros.data.world import Sighting, World

FORMAT_VERSION = 1
MANIFEST = "split.json"
SCENES = "scenes"
RECORD = "scene.json"
QUESTION_TABLE = "questions.parquet"
_WORLD = TypeAdapter(World)


@dataclass(frozen=True)
class SceneRecord:
    """One rendered scene: its world, and what each view sees of it."""

    folder: Path
    world: World
    sightings: dict[str, Sighting]

    @property
    def name(self) -> str:
        """Unique within a dataset, such as "test-000012"."""
        return self.folder.name

    def image_path(self, view: str) -> Path:
        """The view's JPEG."""
        return self.folder / f"{view}.jpg"

    def labels_path(self, view: str) -> Path:
        """The view's label mask, an 8-bit PNG."""
        return self.folder / f"{view}_labels.png"

    def write(self) -> None:
        """Write the record, which marks the scene as finished. Its images must be in place first."""
        sightings = {
            view: {"boxes": sighting.boxes.tolist(), "visibility": sighting.visibility.tolist()}
            for view, sighting in self.sightings.items()
        }
        fields = {"world": asdict(self.world), "sightings": sightings}
        write_atomically(self.folder / RECORD, json.dumps(fields, default=lambda number: number.tolist()))

    @classmethod
    def read(cls, folder: Path) -> "SceneRecord":
        """Read the record in a finished scene's folder. Raises InputError if it is damaged."""
        try:
            fields = json.loads((folder / RECORD).read_bytes())
            sightings = {
                view: Sighting(np.array(seen["boxes"]).reshape(-1, 4), np.array(seen["visibility"]))
                for view, seen in fields["sightings"].items()
            }
            return cls(folder, _WORLD.validate_python(fields["world"]), sightings)
        except (OSError, ValueError, KeyError, TypeError, AttributeError) as error:
            raise InputError(
                f"{folder / RECORD} is damaged; delete it and run `eqamx generate` again"
            ) from error


def scene_folder(dataset: Path, split: str, index: int) -> Path:
    """Where a scene's images and record go."""
    return dataset / split / SCENES / f"{split}-{index:06d}"


def question_files(dataset: Path, split: str) -> tuple[Path, Path]:
    """The split's answerable and ambiguous question files."""
    return dataset / f"{split}.jsonl", dataset / f"{split}_ambiguous.jsonl"


def claim_split(dataset: Path, split: str, seed: int) -> None:
    """Start a split, or make sure that the one already there has this seed and format."""
    folder = dataset / split
    # Listed before the manifest is looked for, as another shard may be starting too.
    taken = [path for path in (*folder.glob("[!.]*"), *question_files(dataset, split)) if path.exists()]
    if not (folder / MANIFEST).exists():
        if taken:
            raise InputError(
                f"{taken[0]} exists and is not part of a generated dataset; choose another --out"
            )
        write_atomically(
            folder / MANIFEST, json.dumps({"format_version": FORMAT_VERSION, "seed": seed}) + "\n"
        )
    if (found := read_seed(folder)) != seed:
        raise InputError(f"{folder} was made with seed {found}; pass --seed {found}, or choose another --out")


def read_seed(folder: Path) -> int:
    """The seed in a split's manifest. Raises InputError for a damaged one, or another format."""
    try:
        manifest = json.loads((folder / MANIFEST).read_bytes())
        if manifest["format_version"] != FORMAT_VERSION:
            raise InputError(
                f"{folder} has dataset format {manifest['format_version']}, but this eqamx uses "
                f"{FORMAT_VERSION}; generate it again in another folder"
            )
        return int(manifest["seed"])
    except InputError:
        raise
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise InputError(
            f"{folder / MANIFEST} is damaged; restore it, or generate in another folder"
        ) from error

"""Read a generated dataset. docs/dataset.md describes the files."""

from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
from pydantic import TypeAdapter

from eqamx_ros.core.errors import InputError
from eqamx_ros.core.query import Query
from eqamx_ros.core.terms import Status, Task
from eqamx_ros.data.records import MANIFEST, QUESTION_TABLE, RECORD, SCENES, SceneRecord, read_seed

_QUERY = TypeAdapter(Query)


@dataclass(frozen=True)
class QuestionRow:
    """One question about a scene, with its truth from all three views."""

    scene: str  # a SceneRecord's name
    text: str
    query: Query
    task: Task
    status: Status
    answers: tuple[str, ...]  # the canonical one first; empty when ambiguous
    referent: int | None  # an index into the world's things


class Dataset:
    """A folder written by `eqamx generate`."""

    def __init__(self, path: Path | str) -> None:
        self.path = Path(path)
        if not self.splits:
            raise InputError(
                f"{self.path} is not a dataset; make one with `eqamx generate --out {self.path}`"
            )

    @property
    def splits(self) -> tuple[str, ...]:
        """The splits that have been started."""
        return tuple(sorted(manifest.parent.name for manifest in self.path.glob(f"*/{MANIFEST}")))

    def scenes(self, split: str) -> list[SceneRecord]:
        """The scenes finished so far, in order. Generation may still be running."""
        records = (self._folder(split) / SCENES).glob(f"*/{RECORD}")
        return [SceneRecord.read(folder) for folder in sorted(record.parent for record in records)]

    def questions(self, split: str) -> list[QuestionRow]:
        """Every question, answerable or not, of a split whose generation has ended."""
        path = self._folder(split) / QUESTION_TABLE
        try:
            rows = pq.read_table(path).to_pylist()
        except (OSError, pa.ArrowException) as error:
            raise InputError(
                f"{path} is missing or damaged; run `eqamx generate` again to write it"
            ) from error
        return [
            QuestionRow(
                row["scene"],
                row["text"],
                _QUERY.validate_json(row["query"]),
                Task(row["task"]),
                Status(row["status"]),
                tuple(row["answers"]),
                row["referent"],
            )
            for row in rows
        ]

    def _folder(self, split: str) -> Path:
        if split not in self.splits:
            raise InputError(
                f"{self.path} has no {split} split; use {' or '.join(self.splits)}, "
                f"or add it with `eqamx generate --split {split}`"
            )
        read_seed(self.path / split)  # refuses another format version
        return self.path / split

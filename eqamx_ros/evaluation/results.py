"""Write and read the `--out` folder of `eqamx eval` and `eqamx replay`."""

import json
import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from eqamx_ros.core.errors import InputError
from eqamx_ros.core.files import check_writable, refuse_overwrite, write_atomically
from eqamx_ros.core.images import Rgb
from eqamx_ros.core.tables import read_text, write_csv
from eqamx_ros.evaluation.bags.writer import check_replaceable, write_answers
from eqamx_ros.evaluation.gallery import Gallery, kind
from eqamx_ros.evaluation.metrics import Metrics, summarize
from eqamx_ros.evaluation.predictions import Prediction

_FILES = ("metrics.json", "predictions.jsonl", "predictions.csv", "report.html", "gallery/question-1.jpg")
_COLUMNS = ("scene", "time", "question", "task", "expected", "status", "value", "confidence", "right", "iou")


@dataclass(frozen=True)
class EvalRun:
    """What a run's folder holds."""

    metrics: Metrics
    records: list[dict[str, Any]]  # the lines of predictions.jsonl
    pictures: dict[int, bytes]  # JPEG files by the index of their record


def collect(
    stream: Iterable[tuple[Prediction, Mapping[str, Rgb]]], draw: bool = True
) -> tuple[list[Prediction], EvalRun]:
    """All the predictions of a stream, and their run. With `draw`, it keeps pictures for the gallery."""
    predictions: list[Prediction] = []
    gallery = Gallery()
    for prediction, images in stream:
        gallery.offer(len(predictions), prediction, images if draw else {})
        predictions.append(prediction)
    records = [item.to_dict() | {"latency": item.latency, "verdict": kind(item)} for item in predictions]
    return predictions, EvalRun(summarize(predictions), records, gallery.pictures())


def check_folder(folder: Path, force: bool) -> None:
    """Raise InputError if a run's results could not be written to `folder`, before the run starts."""
    refuse_overwrite(folder, force)
    check_replaceable(folder / "answers")
    had_gallery = os.path.lexists(folder / "gallery")
    for name in _FILES:
        check_writable(folder / name)
    if not had_gallery:  # or a run that is stopped would need --force to start again
        (folder / "gallery").rmdir()


def write_run(
    folder: Path, predictions: Sequence[Prediction], run: EvalRun, report: str, start: int = 0
) -> None:
    """Write a run's files over an earlier run's. `metrics.json` comes last, and marks a whole run.

    `report` is the HTML page, and `start` is when a replayed bag began, in nanoseconds.
    """
    (folder / "metrics.json").unlink(missing_ok=True)
    for stale in (folder / "gallery").glob("question-*.jpg"):
        stale.unlink()
    for index, jpeg in run.pictures.items():
        write_atomically(_picture_path(folder, index), jpeg)
    write_atomically(
        folder / "predictions.jsonl", "".join(json.dumps(record) + "\n" for record in run.records)
    )
    write_csv(folder / "predictions.csv", _COLUMNS, map(_cells, predictions))
    write_answers(folder / "answers", predictions, start)
    write_atomically(folder / "report.html", report.encode(errors="replace"))
    write_atomically(folder / "metrics.json", json.dumps(run.metrics, indent=2) + "\n")


def read_run(folder: Path) -> EvalRun:
    """Read a folder that `write_run` wrote. Raises InputError if it is incomplete or damaged."""
    cure = "give the --out folder of eqamx eval or eqamx replay"
    if not (folder / "metrics.json").is_file():
        raise InputError(f"{folder} holds no metrics.json; {cure}")
    try:
        metrics = json.loads(read_text(folder / "metrics.json"))
        records = [json.loads(line) for line in read_text(folder / "predictions.jsonl").split("\n") if line]
        if len(records) != metrics["questions"]:
            raise ValueError("predictions.jsonl and metrics.json count different questions")
    except (ValueError, KeyError, TypeError) as error:
        raise InputError(f"the run in {folder} is damaged ({error}); {cure}") from error
    paths = {index: _picture_path(folder, index) for index in range(len(records))}
    return EvalRun(
        metrics, records, {index: path.read_bytes() for index, path in paths.items() if path.is_file()}
    )


def _picture_path(folder: Path, index: int) -> Path:
    return folder / "gallery" / f"question-{index + 1}.jpg"


def _cells(item: Prediction) -> list[object]:
    answer, expected = item.answer, " | ".join(item.expected.answers) or item.wanted
    verdict = {True: "yes", False: "no", None: ""}[item.right]
    return [
        *(item.scene, item.time, answer.question, item.task, expected, str(answer.status), answer.value),
        *(round(answer.confidence, 3), verdict, item.overlap and round(item.overlap, 3)),
    ]

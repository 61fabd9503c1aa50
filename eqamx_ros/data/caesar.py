"""Turn the referring expressions of the paper's authors' CAESAR dataset into a question file."""

import json
import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path, PurePosixPath
from typing import Any

from eqamx_ros.core.errors import InputError
from eqamx_ros.core.files import write_atomically
from eqamx_ros.core.tables import Row, parse_number, read_rows
from eqamx_ros.core.terms import VIEWS, Perspective, Status, Task

Line = dict[str, Any]

SPLITS = ("train", "valid", "test")
_COLUMNS = ("verbal_instruction", "setting_name", "object_category")
_SITUATIONS = {
    "both_gaze_gesture": "both",
    "wrong_gaze_gesture": "both",
    "only_gaze": "gaze",
    "only_gesture": "point",
    "only_objects": "no_human",
}
_PERSPECTIVES = {"ego": Perspective.SPEAKER, "exo": Perspective.OBSERVER}
_FLAGS = {"": False, "0": False, "0.0": False, "false": False, "1": True, "1.0": True, "true": True}
_SIDED_WORD = re.compile(r"\b(left|right|front|back|behind)\b")
_LAYOUT_DEPTH = 5  # <scene>/<setting>/<view>_view/canonical_frame*/<image>
_BOX_VIEWS = ("exo", "top", "ego")  # the robot's own camera first


def import_caesar(folder: Path, out: Path, splits: Sequence[str] = SPLITS) -> int:
    """Write questions for whichever of the splits the folder has, and return how many."""
    if unknown := set(splits) - set(SPLITS):
        raise InputError(f'"{min(unknown)}" is not a CAESAR split; use {", ".join(SPLITS)}')
    tables = [table for split in splits if (table := folder / f"{split}.csv").is_file()]
    if not tables:
        names = " or ".join(f"{split}.csv" for split in splits)
        raise InputError(f"{folder} has no {names}; give the folder that holds CAESAR's tables and scenes")
    # Keyed by their text, since every expression about a scene repeats "what is that".
    lines = dict.fromkeys(
        json.dumps(line | {"split": table.stem}) + "\n"
        for table in tables
        for row in read_rows(table, _COLUMNS)
        for line in _lines(row, folder, out.parent.resolve())
    )
    if not lines:
        raise InputError(f"{tables[0]} holds no expressions; download the dataset again")
    write_atomically(out, "".join(lines))
    return len(lines)


def _lines(row: Row, folder: Path, base: Path) -> Iterator[Line]:
    setting = row.text("setting_name").casefold()
    if setting not in _SITUATIONS:
        raise row.error(f'"{setting}" is not a CAESAR setting; use {", ".join(_SITUATIONS)}')
    images = {view: image for view in VIEWS if (image := _image(row, view, folder))}
    if not images:
        raise row.error("no image is named; fill in ego_view_image, exo_view_image or top_view_image")
    relative = {view: Path(os.path.relpath(image, base)).as_posix() for view, image in images.items()}
    scene = next(iter(images.values())).parts[-_LAYOUT_DEPTH:][0]
    groups = {"situation": _SITUATIONS[setting], "environment": "table", "scene": scene}
    for task, question, expected in _questions(row, setting, _box(row, images)):
        yield {"images": relative, "question": question, **expected, "task": str(task), **groups}


def _questions(row: Row, setting: str, box: Line) -> Iterator[tuple[Task, str, Line]]:
    """The questions whose answers follow from a row's labels."""
    words, category = (row.text(name).lower() for name in ("verbal_instruction", "object_category"))
    if not words or not category:
        raise row.error("verbal_instruction or object_category is empty; fill it in or remove the row")
    verify = f"{words.capitalize()}, is the object referred to appropriately?"
    if _flag(row, "is_contrastive") or setting == "wrong_gaze_gesture":
        yield Task.RG, verify, {"answer": "no"}  # the row does not say which thing is pointed at
        return
    if setting != "only_objects":
        yield Task.RG, verify, {"answer": "yes", **box}
        yield Task.OG, "What is the name of that object?", {"answer": category, **box}
    elif _flag(row, "is_instruction_ambiguous"):
        yield Task.OG, f"Where is {words}?", {"status": str(Status.AMBIGUOUS)}
        return
    if box:
        yield Task.OG, f"Where is {words}?", box
    # CAESAR also gives a perspective to "the orange fork", which the paper calls neutral.
    sided = _SIDED_WORD.search(words)
    perspective = _PERSPECTIVES.get(row.text("perspective").casefold()) if sided else Perspective.NEUTRAL
    if perspective:
        question = f"{words.capitalize()}. From which perspective is the object described?"
        yield Task.PG, question, {"answer": str(perspective), **box}


def _flag(row: Row, name: str) -> bool:
    flag = _FLAGS.get(row.text(name).casefold())
    if flag is None:
        raise row.error(f'{name} is "{row.text(name)}"; give 0 or 1')
    return flag


def _image(row: Row, view: str, folder: Path) -> Path | None:
    name = row.text(f"{view}_view_image").replace("\\", "/")
    if name.casefold() in ("", "none"):
        return None
    # A table may keep the full paths of the machine that wrote it.
    for path in (folder.joinpath(*PurePosixPath(name).parts[-_LAYOUT_DEPTH:]), folder / name):
        if os.path.isfile(path):
            return path.parent.resolve() / path.name
    raise row.error(f"image {name} is not under {folder}; unpack the scene folders beside the tables")


def _box(row: Row, images: dict[str, Path]) -> Line:
    """The fields `view` and `box` for the target, from the first view that shows it; or none."""
    for view in (view for view in _BOX_VIEWS if view in images):
        names = [f"{view}_view_image_object_{end}_point_{axis}" for end in ("start", "end") for axis in "xy"]
        if not any(row.text(name) for name in names):
            continue
        x0, y0, x1, y1 = (_coordinate(row, name) for name in names)
        if (x0, y0) == (-1, -1) or (x1, y1) == (-1, -1):  # out of view
            continue
        box = [round(max(edge, 0), 1) for edge in (min(x0, x1), min(y0, y1), max(x0, x1), max(y0, y1))]
        if box[0] < box[2] and box[1] < box[3]:
            return {"view": view, "box": box}
    return {}


def _coordinate(row: Row, name: str) -> float:
    number = parse_number(row.text(name))
    if number is None:
        raise row.error(f'{name} is "{row.text(name)}"; give pixels, or -1 for out of view')
    return number

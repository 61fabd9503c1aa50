"""Question files: pictures, a question and the expected answer, as JSON Lines or CSV."""

import re
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from eqamx_ros.core.boxes import Box
from eqamx_ros.core.errors import InputError
from eqamx_ros.core.tables import Row, column_name, parse_number, read_rows
from eqamx_ros.core.terms import VIEWS, Status, Task

LABEL_ALIASES = {
    **dict.fromkeys(("questions", "question_text"), "question"),
    **dict.fromkeys(("answers", "expected", "expected_answer", "correct_answer"), "answer"),
}
_IMAGE_ALIASES = {"image": "exo"} | {f"{view}_image": view for view in VIEWS}
_CORNERS = ("x0", "y0", "x1", "y1")
_FARTHEST_PIXEL = 100_000
_THOUSANDS = re.compile(r"[1-9][.,]\d{3}")  # or else a box that ends within ten pixels of the edge
_NUMBER_WORDS = "zero one two three four five six seven eight nine ten eleven twelve"
_SPELLINGS = {"grey": "gray", "true": "yes", "false": "no"} | {
    word: str(number) for number, word in enumerate(_NUMBER_WORDS.split())
}
_TRUTHS = dict.fromkeys(("yes", "y", "x", "1"), True) | dict.fromkeys(("no", "n", "0", ""), False)
_STATUSES = {str(status): status for status in Status}


@dataclass(frozen=True)
class Expectation:
    """What makes an answer right, and the groups that its question is counted in."""

    status: Status | None = None  # None when the question has no label at all
    answers: tuple[str, ...] = ()  # as `spell_answer` gives them; the first is the canonical one
    view: str = ""
    box: Box | None = None  # the referent in `view`, in pixels
    task: str = ""
    situation: str = ""
    environment: str = ""
    may_decline: bool = False  # any status but `answered` is right too


@dataclass(frozen=True)
class QuestionLine:
    """One line of a question file."""

    images: Mapping[str, Path]
    text: str
    expected: Expectation = Expectation()
    scene: str = ""  # questions of one scene are not independent; empty means that the images name it
    source: str = ""  # the file and line, for messages


def read_questions(path: Path) -> list[QuestionLine]:
    """Read a question file. Image paths are relative to it, and are not opened."""
    rows = read_rows(path, ["question"], LABEL_ALIASES | _IMAGE_ALIASES)
    if not rows:
        raise InputError(f"{path} holds no questions; add a row below the header")
    return [_question(row, path.parent) for row in rows]


def spell_answer(text: str) -> str:
    """One spelling for an answer: "Grey." is "gray", "A mug" is "mug", and "three" and "3.0" are "3"."""
    words = " ".join(unicodedata.normalize("NFKC", text).casefold().split()).strip(".!\"'[] ")
    words = re.sub(r"^(an?|the) ", "", words)
    number = parse_number(words)
    return str(int(number)) if number is not None and number.is_integer() else _SPELLINGS.get(words, words)


def read_expectation(row: Row, only_view: str = "") -> Expectation:
    """The labels in a row of a question file. A box with no `view` is taken to be in `only_view`."""
    answers, box, status = _answers(row), _box(row), _status(row)
    if named := _STATUSES.get(column_name(" ".join(answers))):  # one column is easier to correct than two
        answers, status = (), named
    view = column_name(row.text("view")) or only_view
    if box and view not in VIEWS:
        raise row.error(f'the box needs a "view"; give one of {", ".join(VIEWS)}')
    task, may_decline = row.text("task"), _may_decline(row)
    if answers or box:
        status = status or Status.ANSWERED
    return Expectation(
        status=status or (Status.UNSUPPORTED if may_decline else None),
        answers=answers,
        view=view if box else "",
        box=box,
        task=task.upper() if task.upper() in Task.__members__ else task,
        situation=row.text("situation").casefold(),
        environment=row.text("environment").casefold(),
        may_decline=may_decline,
    )


def _question(row: Row, folder: Path) -> QuestionLine:
    if not row.text("question"):
        raise row.error('"question" is empty; fill it in or remove the row')
    images = _images(row, folder)
    expected = read_expectation(row, next(iter(images)) if len(images) == 1 else "")
    if expected.box and expected.view not in images:
        raise row.error(f"the box is in {expected.view}, which has no image; give {' or '.join(images)}")
    return QuestionLine(images, row.text("question"), expected, row.text("scene"), row.source)


def _images(row: Row, folder: Path) -> dict[str, Path]:
    given = row.cells.get("images") or {view: row.cells[view] for view in VIEWS if view in row.cells}
    given = {"exo": given} if isinstance(given, str) else given
    names = (
        {column_name(view): name for view, name in given.items() if name} if isinstance(given, dict) else {}
    )
    if not names or not all(isinstance(name, str) for name in names.values()):
        raise row.error('no image is named; give "images": {"exo": "a.jpg"}, or a column ego, exo or top')
    if unknown := set(names) - set(VIEWS):
        raise row.error(f'"{min(unknown)}" is not a view; use {", ".join(VIEWS)}')
    return {view: folder / names[view].strip().replace("\\", "/") for view in VIEWS if view in names}


def _answers(row: Row) -> tuple[str, ...]:
    given = row.cells.get("answer")
    if isinstance(given, list):
        options = [Row(row.source, {"answer": item}).text("answer") for item in given if item is not None]
    else:
        text = row.text("answer")
        options = [text] if parse_number(text) is not None else re.split(r"[|;,]", text)
    return tuple(dict.fromkeys(filter(None, map(spell_answer, options))))


def _status(row: Row) -> Status | None:
    name = column_name(row.text("status"))
    if name and name not in _STATUSES:
        raise row.error(f'"{row.text("status")}" is not a status; use {", ".join(_STATUSES)}')
    return _STATUSES.get(name)


def _may_decline(row: Row) -> bool:
    given = spell_answer(row.text("may_decline"))
    if given not in _TRUTHS:
        raise row.error(f'"may_decline" cannot be "{row.text("may_decline")}"; give true or false')
    return _TRUTHS[given]


def _box(row: Row) -> Box | None:
    given = row.cells.get("box") or [row.cells[corner] for corner in _CORNERS if corner in row.cells]
    if not given:
        return None
    if not isinstance(given, list):
        text = str(given).strip("[]() ")
        given = text.split(",") if re.fullmatch(r"[^\s;]+", text) else re.split(r"[,;]?\s+|;", text)
    grouped = [isinstance(item, str) and bool(_THOUSANDS.fullmatch(item)) for item in given]
    if len(given) == 4 and any(grouped[2:]):
        raise row.error(f"{given} may hold thousands or decimals; write pixels with no thousands separator")
    numbers = [number for item in given if (number := parse_number(str(item))) is not None]
    if (
        len(numbers) != len(given)
        or len(numbers) != 4
        or numbers[2] <= numbers[0]
        or numbers[3] <= numbers[1]
    ):
        raise row.error(f"{given} is not a box; give x0, y0, x1, y1 in pixels, the top left corner first")
    if max(map(abs, numbers)) > _FARTHEST_PIXEL:
        raise row.error(f"{given} reaches beyond any picture; give the box in the picture's pixels")
    if max(numbers) <= 1:
        raise row.error(f"{given} is within one pixel; give the box in pixels, not in shares of the picture")
    return (numbers[0], numbers[1], numbers[2], numbers[3])

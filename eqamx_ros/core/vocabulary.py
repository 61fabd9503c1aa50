"""The file of object names that answers may use."""

import csv
import re
import unicodedata
from collections.abc import Iterator
from pathlib import Path

from eqamx_ros.core.errors import InputError
from eqamx_ros.core.tables import column_name, read_text

MAX_NAMES = 5000  # each is encoded when the file is loaded, so a longer list stalls the robot
MAX_NAME_CHARACTERS = 60  # the detector reads about ten words of a name
_HEADINGS = ("name", "names", "object_name", "object_names")
_SEPARATORS = "\t;|,"
_QUOTES = "\"'\u2018\u2019\u201c\u201d"
_BULLET = re.compile(r"^(?:[-*\u2022]|\d+[.)])\s+")


def read_vocabulary(path: Path | str) -> tuple[str, ...]:
    """The distinct names in the file, in lower case and in order.

    The file is a list with one name a line and `#` comments, or a table with a `name` column.
    """
    path = Path(path)
    names = dict.fromkeys(_checked(name, f"{path}, line {line}") for line, name in _entries(path) if name)
    if not names:
        raise InputError(f"{path} holds no names; write one object name a line")
    if len(names) > MAX_NAMES:
        raise InputError(f"{path} holds {len(names)} names; keep at most {MAX_NAMES}")
    return tuple(names)


def checked_name(name: object) -> str:
    """A name that a user teaches, as a question's names are read: in lower case, with single spaces."""
    if not isinstance(name, str):
        raise InputError(f"the name is a {type(name).__name__}; pass text")
    if len(name) > MAX_NAME_CHARACTERS:
        raise InputError(f"the name has {len(name)} characters; keep it to {MAX_NAME_CHARACTERS}")
    tidy = " ".join(unicodedata.normalize("NFC", name).lower().replace("\u2019", "'").split())
    if not tidy.isprintable() or not any(map(str.isalpha, tidy)):
        raise InputError(f"{name!r} is no name; give words that could be said, such as 'flux pot'")
    return tidy


def _entries(path: Path) -> Iterator[tuple[int, str]]:
    """Each line's number and name, which is empty where it has none."""
    lines = read_text(path).split("\n")
    rows = [_cells(line, path) for line in lines]
    header = next(
        (at for at, cells in enumerate(rows) if set(map(column_name, cells)) & set(_HEADINGS)), None
    )
    if header is not None:
        column = next(at for at, cell in enumerate(rows[header]) if column_name(cell) in _HEADINGS)
        rows = [[]] * (header + 1) + [cells[column : column + 1] for cells in rows[header + 1 :]]
    for line, cells in enumerate(rows, 1):
        filled = [cell for cell in cells if cell and column_name(cell) not in _HEADINGS]
        if len(filled) > 1:
            raise InputError(
                f'{path}, line {line} has several entries; write one name a line, or head their column "name"'
            )
        yield line, "".join(filled)


def _cells(line: str, path: Path) -> list[str]:
    line = unicodedata.normalize("NFKC", line)
    if re.match(rf"[\s{_QUOTES}{_SEPARATORS}]*(#|sep=)", line):
        return []
    line = re.sub(r"\s#.*", "", line)
    separator = next((mark for mark in _SEPARATORS if mark in line), ",")
    try:
        return [_tidy(cell) for cell in next(csv.reader([line], delimiter=separator, skipinitialspace=True))]
    except csv.Error as error:
        raise InputError(f"{path} is not a list of names ({error}); save it as text or CSV") from error


def _tidy(cell: str) -> str:
    visible = "".join(character for character in cell if unicodedata.category(character) != "Cf")
    name = _BULLET.sub("", " ".join(visible.lower().split()).strip(_QUOTES + " ")).replace("\u2019", "'")
    return name if name.strip("-=_") else ""  # a rule of dashes


def _checked(name: str, source: str) -> str:
    if not name.isprintable() or "\ufffd" in name:
        raise InputError(f"{source} is not readable text; save the list as UTF-8")
    if len(name) > MAX_NAME_CHARACTERS:
        raise InputError(f"{source} is over {MAX_NAME_CHARACTERS} characters; shorten it, or start it with #")
    if not any(map(str.isalpha, name)):
        raise InputError(f"{source} has {name!r}, which is no name; remove it, or start the line with #")
    return name

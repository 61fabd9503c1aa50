"""The file of object names that answers may use."""

import csv
import re
import unicodedata
from collections.abc import Iterator
from pathlib import Path

from eqamx_ros.core.errors import InputError
from eqamx_ros.core.tables import column_name, read_text, split_rows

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
    """A name that a user teaches, in lower case and with single spaces. Raises InputError if unfit."""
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
    lines = [_uncommented(line) for line in unicodedata.normalize("NFKC", read_text(path)).split("\n")]
    try:
        rows = [next(split_rows(line + "\n", _separator(line)))[1] for line in lines]
        for at, cells in enumerate(rows):
            if headed := [column for column, cell in enumerate(cells) if column_name(cell) in _HEADINGS]:
                table = split_rows("\n".join(lines[at:]), _separator(lines[at]))
                entries = [(at + line, cells[headed[0] : headed[0] + 1]) for line, cells in table]
                break
        else:
            entries = list(enumerate(rows, 1))
    except csv.Error as error:
        raise InputError(f"{path} is not a list of names ({error}); save it as text or CSV") from error
    for line, cells in entries:
        filled = [name for name in map(_tidy, cells) if name and column_name(name) not in _HEADINGS]
        if len(filled) > 1:
            raise InputError(
                f'{path}, line {line} has several entries; write one name a line, or head their column "name"'
            )
        yield line, "".join(filled)


def _uncommented(line: str) -> str:
    """A line without its comment. A `#` between double quotes begins none."""
    if re.match(rf"[\s{_QUOTES}{_SEPARATORS}]*(#|sep=)", line):
        return ""
    return re.sub(r'("[^"]*")|\s#.*', r"\1", line)


def _separator(line: str) -> str:
    return next((mark for mark in _SEPARATORS if mark in line), ",")


def _tidy(cell: str) -> str:
    cell = re.sub(r"\s#.*", "", cell)  # a spreadsheet puts quotes round a name and its comment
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

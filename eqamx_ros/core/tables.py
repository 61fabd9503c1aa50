"""Read the CSV and JSON Lines files that users write, and write CSV that a spreadsheet opens safely.

Such a file may have a title above its header, comments, any common separator, and decimal commas.
"""

import csv
import io
import json
import math
import re
import unicodedata
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

import chardet

from eqamx_ros.core.errors import InputError
from eqamx_ros.core.files import write_atomically

_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252")
_SEPARATORS = ",;\t|"
_NO_SEPARATOR = "\x1f"  # for a table of one column, whose commas belong to the text
_TITLE_ROWS = 50  # how far down the header may stand
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")  # a spreadsheet runs a cell that starts with one
_WORKBOOK_STARTS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")  # .xlsx and .ods; .xls
_ERROR_CELL = re.compile(r"#(N/A|REF!|VALUE!|NAME\?|DIV/0!|NUM!|NULL!)")
_JSON_FILLER = re.compile(r"(?:[\s,\[\]]+|(?:#|//|```)[^\n]*)*")  # between objects: comments, array syntax


@dataclass(frozen=True)
class Row:
    """One record of a file. `cells` is keyed as `column_name` spells headings, and lacks empty cells."""

    source: str  # "answers.csv, line 7"
    cells: Mapping[str, Any]

    def error(self, problem: str) -> InputError:
        """An InputError that puts this row's file and line before `problem`."""
        return InputError(f"{self.source}: {problem}")

    def text(self, name: str) -> str:
        """The cell `name` as one trimmed line, or "" when it is empty. Raises InputError for a list."""
        value = self.cells.get(name, "")
        if isinstance(value, list | dict):
            raise self.error(f'"{name}" holds several values; give one')
        text = " ".join(unicodedata.normalize("NFC", str(value)).replace("\0", " ").split())
        text = text.encode(errors="replace").decode()  # JSON can spell half of a surrogate pair
        if _ERROR_CELL.fullmatch(text):
            raise self.error(f'"{name}" holds the spreadsheet error {text}; mend that cell')
        return text


def read_text(path: Path) -> str:
    """The text of a UTF-8, UTF-16 or Windows-1252 file, with its line ends as newlines."""
    try:
        data = path.read_bytes()
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror or error}; check the path") from error
    if data.startswith(_WORKBOOK_STARTS):
        raise InputError(f"{path} is a workbook or an archive; save it as CSV")
    encoding = chardet.detect(data, include_encodings=_ENCODINGS, max_bytes=len(data) + 1)["encoding"]
    return re.sub(r"\r\n?", "\n", data.decode(encoding or "utf-8", "replace")).replace("\ufeff", "")


def column_name(heading: str) -> str:
    """A heading in lower case with underscores: " Time (s)" gives "time_s"."""
    return re.sub(r"[\W_]+", "_", unicodedata.normalize("NFKC", heading).casefold()).strip("_")


def parse_number(text: str) -> float | None:
    """A finite number with a decimal point or comma, or None. With both, the last is the decimal mark."""
    digits = re.sub(r"(?<=\d)[ '](?=\d{3}(?!\d))", "", unicodedata.normalize("NFKC", text).strip())
    marks = re.findall(r"[.,]", digits)
    if len(marks) > 1:
        if not re.fullmatch(r"-?\d{1,3}([.,])\d{3}(\1\d{3})*((?!\1)[.,]\d+)?", digits):
            return None
        digits = digits.replace(marks[0], "")
    try:
        number = float(digits.replace(",", ".").replace("\u2212", "-"))
    except ValueError:
        return None
    return number if math.isfinite(number) else None


def read_rows(path: Path, required: Collection[str], aliases: Mapping[str, str] | None = None) -> list[Row]:
    """The records of a CSV or JSON Lines file; the content decides which it is.

    A CSV's header is the first row that names every `required` column. `aliases` maps other names for a
    column to ours.
    """
    text, aliases = read_text(path), aliases or {}
    if text.startswith("{", _skip_filler(text, 0)):
        return list(_json_rows(path, text, aliases))
    if not text.strip():
        raise InputError(f"{path} is empty; give rows with {', '.join(required)}")
    try:
        return list(_csv_rows(path, text, required, aliases))
    except csv.Error as error:
        raise InputError(f"cannot read {path} as CSV ({error}); save it as CSV or JSON Lines") from error


def _named(heading: str, aliases: Mapping[str, str]) -> str:
    return aliases.get(column_name(heading), column_name(heading))


def _skip_filler(text: str, position: int) -> int:
    filler = _JSON_FILLER.match(text, position)
    return filler.end() if filler else position


def _json_rows(path: Path, text: str, aliases: Mapping[str, str]) -> Iterator[Row]:
    decoder, line, start, end = json.JSONDecoder(strict=False), 1, 0, 0
    while (position := _skip_filler(text, end)) < len(text):
        line, start = line + text.count("\n", start, position), position
        source = f"{path}, line {line}"
        try:
            record, end = decoder.raw_decode(text, position)
        except (ValueError, RecursionError) as error:
            cause = getattr(error, "msg", error)
            raise InputError(f"{source} is not valid JSON ({cause}); write one object a line") from error
        if not isinstance(record, dict):
            raise InputError(f"{source} is not a JSON object; write one object a line")
        cells = {_named(key, aliases): value for key, value in record.items() if value not in (None, "")}
        yield Row(source, cells)


def split_rows(text: str, separator: str) -> Iterator[tuple[int, list[str]]]:
    """Each CSV row's first line number, from 1, and its trimmed cells. Raises `csv.Error`."""
    reader = csv.reader(io.StringIO(text.replace("\0", " ")), delimiter=separator, skipinitialspace=True)
    line = 1
    for cells in reader:
        yield line, [cell.strip() for cell in cells]
        line = reader.line_num + 1


def _find_header(
    path: Path, text: str, required: Collection[str], aliases: Mapping[str, str]
) -> tuple[str, int, list[str]]:
    """The separator, the header's line number and its column names.

    Of the rows that name every `required` column, the widest wins, since a title may be such a name too.
    """
    headers = [
        (separator, line, names)
        for separator in _NO_SEPARATOR + _SEPARATORS
        for line, cells in islice(split_rows(text, separator), _TITLE_ROWS)
        if set(required) <= set(names := [_named(cell, aliases) for cell in cells])
    ]
    if not headers:
        raise InputError(f"{path} has no header row that names {' and '.join(required)}; add one")
    return max(headers, key=lambda header: (sum(map(bool, header[2])), len(header[2]), -header[1]))


def _csv_rows(path: Path, text: str, required: Collection[str], aliases: Mapping[str, str]) -> Iterator[Row]:
    separator, header_line, names = _find_header(path, text, required, aliases)
    if twice := [name for name in names if name and names.count(name) > 1]:
        raise InputError(f'{path} has two columns for "{twice[0]}"; remove or rename one')
    for line, cells in split_rows(text, separator):
        if line <= header_line or _is_remark(cells) or [_named(cell, aliases) for cell in cells] == names:
            continue
        source = f"{path}, line {line}"
        if any(cells[len(names) :]):
            raise InputError(
                f"{source} has more cells than the header; put quotes round text with {separator!r}"
            )
        yield Row(
            source, {name: _unguard(cell) for name, cell in zip(names, cells, strict=False) if name and cell}
        )


def _is_remark(cells: Sequence[str]) -> bool:
    """An empty row, a rule of dashes, a Markdown fence, or a comment."""
    is_comment = cells and cells[0].startswith(("#", "```")) and not _ERROR_CELL.match(cells[0])
    return bool(is_comment) or not "".join(cells).strip("-=")


def _unguard(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and cell[1:].startswith(_FORMULA_STARTS) else cell


def _guard(cell: object) -> object:
    """A cell with an apostrophe before it, if a spreadsheet would run it as a formula."""
    return f"'{cell}" if isinstance(cell, str) and cell.lstrip(" ").startswith(_FORMULA_STARTS) else cell


def write_csv(path: Path, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Write a table that a spreadsheet opens with its accents, and in which no text runs as a formula."""
    sheet = io.StringIO()
    # Quoted, so that a spreadsheet that splits at semicolons cannot start a cell inside somebody's text.
    writer = csv.writer(sheet, quoting=csv.QUOTE_NONNUMERIC)
    writer.writerow(header)
    writer.writerows([_guard(cell) for cell in row] for row in rows)
    write_atomically(path, sheet.getvalue().encode("utf-8-sig", "replace"))

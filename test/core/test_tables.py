import csv

import pytest

from eqamx_ros.core.errors import InputError
from eqamx_ros.core.tables import parse_number, read_rows, write_csv

CLEAN = 'time,question\n1.5,"café, or tea"\n'
SAVED = {
    "clean": CLEAN.encode(),
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.encode("utf-16"),
    "utf-16 with no mark": CLEAN.encode("utf-16-be"),
    "accent after a long title": ("Kitchen " * 9000 + "\n").encode() * 4 + CLEAN.encode("cp1252"),
    "windows": CLEAN.replace("\n", "\r\n").encode("cp1252"),
    "semicolons": "sep=;\nTime; QUESTION ;\n1,5;café, or tea;\n".encode(),
    "tabs": "time\tquestion\n1.5\tcafé, or tea\n".encode(),
    "title and gaps": 'Question\nKitchen run,\n,\ntime,question\n,\n# noon\n1.5,"café, or tea"\n\n'.encode(),
    "json lines": '# noon\n\n{"Time": 1.5, "question": "cafe\u0301, or tea"}\n'.encode(),
    "json array": '[\n {\n "time": "1.5",\n "question": "café, or tea"\n }\n]'.encode(),
}


def rows_of(tmp_path, content, required=("time", "question")):
    (tmp_path / "table").write_bytes(content)
    return read_rows(tmp_path / "table", required)


@pytest.mark.parametrize("form", SAVED)
def test_every_way_of_saving_gives_the_same_row(tmp_path, form):
    [row] = rows_of(tmp_path, SAVED[form])
    assert (parse_number(row.text("time")), row.text("question")) == (1.5, "café, or tea")


def test_a_single_column_keeps_its_commas(tmp_path):
    [row] = rows_of(tmp_path, b"question\nwell, what is that\n", ["question"])
    assert row.text("question") == "well, what is that"


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "is empty"),
        (b"PK\x03\x04", "save it as CSV"),
        (b"1,what\n", "no header row"),
        (b"time,question,Time\n", "two columns"),
        (b"time,question\n\n1,5,what\n", "line 3 has more cells"),
        (b"time,question\n1,#REF!\n", "line 2.*spreadsheet error"),
        (b'{"time": 1}\n\n{"time": \n', "line 3 is not valid JSON"),
    ],
)
def test_a_file_that_cannot_be_read_is_refused_with_its_cause(tmp_path, content, message):
    with pytest.raises(InputError, match=message):
        [row.text("question") for row in rows_of(tmp_path, content)]


@pytest.mark.parametrize(
    ("text", "number"),
    [("1,5", 1.5), ("1.234,5", 1234.5), ("1,234.5", 1234.5), ("1 234", 1234), ("1.2.3", None), ("nan", None)],
)
def test_numbers_are_read_with_either_decimal_mark(text, number):
    assert parse_number(text) == number


def test_a_formula_is_written_as_text_and_read_back_unchanged(tmp_path):
    write_csv(tmp_path / "out.csv", ["time", "question"], [[-1.5, "=1+1"]])
    with open(tmp_path / "out.csv", encoding="utf-8-sig") as sheet:
        assert list(csv.reader(sheet))[1] == ["-1.5", "'=1+1"]
    assert read_rows(tmp_path / "out.csv", ["question"])[0].text("question") == "=1+1"

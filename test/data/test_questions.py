import json

import pytest

from eqamx_ros.core.errors import InputError
from eqamx_ros.data.questions import Expectation, read_questions

LINE = {"images": {"exo": "a.jpg"}, "question": "what is that"}


def read(tmp_path, content):
    (tmp_path / "questions").write_text(content if isinstance(content, str) else json.dumps(LINE | content))
    return read_questions(tmp_path / "questions")


@pytest.mark.parametrize(
    "content",
    [
        {"answer": ["cup", "mug"], "view": "exo", "box": [1.5, 2, 30, 40], "labelled_by": "model"},
        'exo,question,answer,box\na.jpg,what is that,cup|mug,"1.5,2,30,40"\n',
        "\ufeffKitchen\n\nImage;Question;Answer;x0;y0;x1;y1\na.jpg;what is that;Cup, a mug.;1,5;2;30;40\n",
        "```csv\nexo,question,answer,box\na.jpg,what is that,cup|mug,1.5 2 30 40\n```\n",
        "EXO;Question;Answer;View;Box\na.jpg;what is that;CUP | MUG;Exo;1,5 2 30 40\n",
    ],
)
def test_a_spreadsheet_gives_the_same_question_as_json(tmp_path, content):
    [question] = read(tmp_path, content)
    assert (question.images, question.text) == ({"exo": tmp_path / "a.jpg"}, "what is that")
    assert question.expected == Expectation("answered", ("cup", "mug"), "exo", (1.5, 2, 30, 40))


@pytest.mark.parametrize(
    ("given", "spelt"), [(0, "0"), (3.0, "3"), ("3,0", "3"), ("Three", "3"), (False, "no"), ("Grey", "gray")]
)
def test_an_answer_has_one_spelling(tmp_path, given, spelt):
    assert read(tmp_path, {"answer": given})[0].expected.answers == (spelt,)


@pytest.mark.parametrize(("given", "read_as"), [(True, True), ("TRUE", True), ("x", True), ("0", False)])
def test_may_decline_is_read_as_spreadsheets_write_it(tmp_path, given, read_as):
    assert read(tmp_path, {"may_decline": given})[0].expected.may_decline is read_as


def test_a_status_may_stand_in_the_answer_column(tmp_path):
    assert read(tmp_path, {"answer": "Not found"})[0].expected == Expectation("not_found")


@pytest.mark.parametrize(
    ("labels", "message"),
    [
        ({"question": " "}, "is empty"),
        ({"images": {}}, "no image"),
        ({"images": ["a.jpg"]}, "no image"),
        ({"images": {"side": "a.jpg"}}, "not a view"),
        ({"may_decline": "perhaps"}, "true or false"),
        ({"status": "fine"}, "not a status"),
        ({"box": [30, 40, 5, 5]}, "not a box"),
        ({"box": "1,200 30 1,467 90"}, "thousands or decimals"),
        ({"box": [0.1, 0.2, 0.5, 1]}, "not in shares"),
        ({"box": [0, 0, 1e308, 1e308]}, "beyond any picture"),
        ({"box": [1, 2, 3]}, "not a box"),
        ({"box": [1, 2, 3, 4], "view": "top"}, "has no image"),
    ],
)
def test_a_bad_line_is_named(tmp_path, labels, message):
    with pytest.raises(InputError, match=f"line 1: .*{message}"):
        read(tmp_path, labels)

import csv

import pytest
from typer.testing import CliRunner

from eqamx_ros.cli.main import app
from eqamx_ros.core.errors import InputError
from eqamx_ros.data.caesar import import_caesar
from eqamx_ros.data.questions import read_questions


def expression(folder, setting="both_gaze_gesture", words="the left  Beer Can", root="", **cells):
    row = {"verbal_instruction": words, "setting_name": setting, "object_category": "Beer Can"}
    row |= {"perspective": "ego", "is_contrastive": int(setting == "wrong_gaze_gesture")}
    row |= {"is_instruction_ambiguous": 0}
    for view, corners in {"ego": (1, 2, 3, 4), "exo": (-1, -1, -1, -1), "top": (10.04, 40, 30, 20)}.items():
        image = folder / "12" / setting / f"{view}_view" / "canonical_frame_7" / "frame.png"
        image.parent.mkdir(parents=True, exist_ok=True)
        image.touch()
        row[f"{view}_view_image"] = root + image.relative_to(folder).as_posix()
        names = ("start_point_x", "start_point_y", "end_point_x", "end_point_y")
        row |= {f"{view}_view_image_object_{name}": edge for name, edge in zip(names, corners, strict=True)}
    return row | cells


def write_table(path, rows):
    with path.open("w", newline="") as file:
        writer = csv.DictWriter(file, rows[0])
        writer.writeheader()
        writer.writerows(rows)


def imported(folder, *rows):
    write_table(folder / "test.csv", rows)
    import_caesar(folder, folder / "out" / "questions.jsonl")
    return read_questions(folder / "out" / "questions.jsonl")


def test_an_expression_with_a_gesture_becomes_four_questions(tmp_path):
    questions = imported(tmp_path, expression(tmp_path))
    assert [(q.expected.task, q.text, q.expected.answers) for q in questions] == [
        ("RG", "The left beer can, is the object referred to appropriately?", ("yes",)),
        ("OG", "What is the name of that object?", ("beer can",)),
        ("OG", "Where is the left beer can?", ()),
        ("PG", "The left beer can. From which perspective is the object described?", ("speaker",)),
    ]
    assert {(q.expected.view, q.expected.box, q.scene) for q in questions} == {
        ("top", (10, 20, 30, 40), "12")
    }
    assert all(questions[0].images[view].is_file() for view in ("ego", "exo", "top"))


def test_a_contrastive_expression_is_a_no_without_a_box(tmp_path):
    (question,) = imported(tmp_path, expression(tmp_path, "wrong_gaze_gesture"))
    assert (question.expected.answers, question.expected.box) == (("no",), None)


def test_an_ambiguous_expression_stays_so_without_a_person(tmp_path):
    (question,) = imported(tmp_path, expression(tmp_path, "only_objects", is_instruction_ambiguous=1))
    assert (question.expected.status, question.expected.situation) == ("ambiguous", "no_human")


def test_words_without_a_side_are_neutral_and_naming_is_asked_once(tmp_path):
    questions = imported(
        tmp_path, expression(tmp_path, words="the Beer Can"), expression(tmp_path, perspective="exo")
    )
    assert [q.expected.answers for q in questions if q.expected.task == "PG"] == [("neutral",), ("observer",)]
    assert sum(q.text.startswith("What") for q in questions) == 1


def test_paths_of_another_machine_are_found_and_none_is_no_image(tmp_path):
    question = imported(tmp_path, expression(tmp_path, root="/data/caesar/", ego_view_image="none"))[0]
    assert {view: path.is_file() for view, path in question.images.items()} == {"exo": True, "top": True}


@pytest.mark.parametrize(
    "cell", ["exo_view_image", "setting_name", "is_contrastive", "top_view_image_object_end_point_x"]
)
def test_a_bad_cell_is_named_with_its_line(tmp_path, cell):
    with pytest.raises(InputError, match=r"line 2: .*oops"):
        imported(tmp_path, expression(tmp_path, **{cell: "oops"}))


def test_a_box_with_one_empty_corner_is_refused(tmp_path):
    with pytest.raises(InputError, match="start_point_x"):
        imported(tmp_path, expression(tmp_path, top_view_image_object_start_point_x=""))


def test_the_command_selects_a_split_and_keeps_an_existing_file(tmp_path):
    command = ["import-caesar", str(tmp_path), "--out", str(tmp_path / "questions.jsonl")]
    assert "has no train.csv" in str(CliRunner().invoke(app, command).exception)
    write_table(tmp_path / "train.csv", [expression(tmp_path)])
    write_table(tmp_path / "test.csv", [expression(tmp_path, "wrong_gaze_gesture")])
    assert "Wrote 5 " in CliRunner().invoke(app, command).output
    assert "--force" in str(CliRunner().invoke(app, command).exception)
    assert "Wrote 1 " in CliRunner().invoke(app, [*command, "--force", "--split", "test"]).output

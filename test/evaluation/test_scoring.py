import weakref
from dataclasses import replace

import pytest
from support.stand_in_squares import BOX, PAINTS, StandInSquareEngine, line, write_questions

from eqamx_ros.core.errors import InputError
from eqamx_ros.evaluation.accuracy import mean_with_interval
from eqamx_ros.evaluation.scoring import score


@pytest.fixture
def run(tmp_path):
    def run(lines, engine=None, **options):
        return score(
            engine or StandInSquareEngine(), write_questions(tmp_path / "test.jsonl", lines), **options
        )

    return run


def counts(result):
    return result["count"], result["total"]


def test_macro_accuracy_averages_the_answers_that_occur_five_times(run):
    lines = [line("red", answer="red")] * 10 + [line("red", answer="green")] * 4
    metrics = run([*lines, line("green", answer="green"), *[line("red", answer="blue")] * 4])
    assert metrics["macro_accuracy"] == {"OAQ": pytest.approx((10 / 10 + 1 / 5) / 2)}
    assert counts(metrics["accuracy"]) == (11, 19)
    assert metrics["confusions"][0] == {"task": "OAQ", "expected": "green", "answered": "red", "count": 4}


def test_a_synonym_is_right_and_counts_towards_the_first_answer(run):
    metrics = run([line("red", answer=["crimson", "red"])] * 3 + [line("blue", answer="crimson")] * 2)
    assert (metrics["macro_accuracy"]["OAQ"], metrics["tasks"]["OAQ"]["answers_averaged"]) == (0.6, 1)


def test_a_list_is_right_when_it_names_all_the_answers_and_no_other(run):
    lines = [
        line("red", answer=answer) for answer in ("Cup, a bowl", ["bowl, cup"], "cup", "cup, bowl, fork")
    ]
    assert counts(run(lines, StandInSquareEngine(["bowl, cup"]))["accuracy"]) == (2, 4)


def test_with_only_rare_answers_plain_accuracy_stands_in_and_a_note_says_so(run):
    metrics = run([line("red", answer="red", task="og")] * 3 + [line("red", answer="blue", task="OG")])
    assert metrics["macro_accuracy"] == {"OG": 0.75}
    assert "No answer occurs 5 times in OG" in metrics["notes"][0]


@pytest.mark.parametrize(
    ("labelled", "right", "grounded"),
    [
        (line("red", box=[16, 16, 32, 47]), (1, 1), (1, 1)),
        (line("red", box=[16, 16, 32, 48]), (0, 1), (0, 1)),  # IoU is exactly one half
        (line("red", "maybe", box=BOX), (0, 1), (0, 1)),
        (line("red", answer="red", box=[0, 0, 9, 9]), (1, 1), (0, 1)),
        (line("red", answer="blue", box=BOX), (0, 1), (1, 1)),
        (line("red", "where is the red", answer="red", box=BOX), (1, 1), (1, 1)),
        (line("red", "where is the red", answer="red", box=[0, 0, 9, 9]), (0, 1), (0, 1)),
        (line("red", "Where's the square?", answer="red", box=[0, 0, 9, 9]), (0, 1), (0, 1)),
        (line("red", "which are the reds", answer="red", box=[0, 0, 9, 9]), (0, 1), (0, 1)),
        (line("red", "the crimson one", answer=["red", "deep crimson"], box=[0, 0, 9, 9]), (0, 1), (0, 1)),
        (line("red", "get that", answer="red", task="CMD", box=[0, 0, 9, 9]), (0, 1), (0, 1)),
        (line("red", "where is the square", answer="blue", box=BOX), (0, 1), (1, 1)),
        (line("red", "maybe", status="unsupported"), (0, 1), (0, 0)),
        (line("red", "maybe", status="unsupported", may_decline=True), (1, 1), (0, 0)),
        (line("red", "maybe", answer="blue", may_decline=True), (1, 1), (0, 0)),
        (line("red", answer="red", may_decline=True), (1, 1), (0, 0)),
        (line("red", may_decline=True), (0, 1), (0, 0)),
        (line("red", "maybe", status="ambiguous"), (1, 1), (0, 0)),
        (line("red", status="ambiguous"), (0, 1), (0, 0)),
        (line("red", "why " * 200, answer="red"), (0, 1), (0, 0)),
        (line("red"), (0, 0), (0, 0)),
    ],
)
def test_a_line_is_judged_by_the_labels_that_it_has(run, labelled, right, grounded):
    metrics = run([labelled])
    assert (counts(metrics["accuracy"]), counts(metrics["grounding"])) == (right, grounded)


def test_an_abstention_is_wrong_but_its_guess_counts_for_calibration(run):
    metrics = run([line("red", "maybe", answer="red"), line("red", answer="blue")])
    assert [counts(metrics[name]) for name in ("accuracy", "best_guess", "abstentions")] == [
        (0, 2),
        (1, 2),
        (1, 2),
    ]
    assert metrics["calibration"]["expected_error"] == pytest.approx(0.75 - 0.5)


def test_sure_answers_are_counted_with_how_many_of_them_are_wrong(run):
    class SureOfRed(StandInSquareEngine):
        def ask(self, scene, question):
            answer = super().ask(scene, question)
            return replace(answer, confidence=0.8 if answer.value == "red" else 0.79)

    sure = [line("red", answer="red"), line("red", answer="blue"), line("red", status="not_found")]
    others = [line("blue", answer="red"), line("red", "maybe", answer="blue"), line("red")]
    metrics = run(sure + others, SureOfRed())
    assert (counts(metrics["wrong_when_sure"]), counts(metrics["sure"])) == ((2, 3), (3, 4))


def test_the_ambiguous_questions_of_a_dataset_are_reported_apart(tmp_path):
    write_questions(tmp_path / "val.jsonl", [line("red", answer="red"), line("blue", answer="blue")])
    write_questions(tmp_path / "val_ambiguous.jsonl", [line("red", "maybe", answer="blue"), line("red")])
    engine = StandInSquareEngine()
    metrics = score(engine, tmp_path, split="val")
    assert (counts(metrics["accuracy"]), engine.observed) == ((2, 2), 2)
    assert [counts(result) for result in metrics["ambiguity"].values()] == [(2, 4), (1, 2), (0, 2)]
    with pytest.raises(InputError, match=r"--split with one of val$"):
        score(engine, tmp_path)


def test_each_scene_is_observed_once_and_let_go_before_the_next(run):
    class Scene(list):
        pass

    class Watchful(StandInSquareEngine):
        last = staticmethod(lambda: None)

        def observe(self, images):
            assert self.last() is None
            scene = Scene(super().observe(images))
            self.last = weakref.ref(scene)
            return scene

    engine = Watchful()
    assert counts(run([line(color, answer=color) for color in PAINTS * 3], engine)["accuracy"]) == (9, 9)
    assert engine.observed == 3


def test_results_are_broken_down_by_situation_and_cameras(run):
    both = line("red", views=("exo", "top"), answer="red", situation="pointing", view="top", box=BOX)
    lines = [both, line("blue", answer="red", situation="gaze")]
    metrics = run(lines)
    assert counts(metrics["breakdowns"]["situation"]["gaze"]["accuracy"]) == (0, 1)
    assert counts(metrics["breakdowns"]["cameras"]["exo+top"]["grounding"]) == (1, 1)
    assert counts(metrics["referent_in_several_views"]) == (1, 1)
    one_camera = run(lines, views=["exo"], limit=1)
    assert list(one_camera["breakdowns"]["cameras"]) == ["exo"]
    assert (counts(one_camera["accuracy"]), counts(one_camera["grounding"])) == ((1, 1), (0, 0))


def test_a_missing_image_is_named_before_anything_is_observed(run):
    engine = StandInSquareEngine()
    with pytest.raises(InputError, match=r"line 2: image .*pink\.png"):
        run([line("red"), line("pink")], engine)
    assert engine.observed == 0


def test_the_interval_matches_the_binomial_one_and_repeats_within_a_scene_do_not_narrow_it():
    verdicts, scenes = [True] * 320 + [False] * 80, [str(index) for index in range(400)]
    _, interval = mean_with_interval(verdicts, scenes)
    margin = 1.96 * (0.8 * 0.2 / 400) ** 0.5
    assert interval == pytest.approx([0.8 - margin, 0.8 + margin], abs=0.006)
    assert mean_with_interval(verdicts * 9, scenes * 9)[1] == pytest.approx(interval)

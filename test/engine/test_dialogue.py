"""Commands and conversations about the demo's table: a blue pitcher, which is pointed at, a gray and a black
one, and an orange."""

import functools
from types import SimpleNamespace

import numpy as np
import pytest
from support.shipped import demo_lines, engine, first_scene, images_of

from eqamx_ros.engine.verdict import Solver
from eqamx_ros.engine.vlm import Vlm

CAMERA = {"exo": [[500, 0, 320], [0, 500, 240], [0, 0, 1]]}


def talk(*sentences, scene=None):
    answers = [None]
    for sentence in sentences:
        answers.append(engine().ask(scene or first_scene(), sentence, after=answers[-1]))
    return answers[1:]


def roles(answer):
    return list(dict.fromkeys((item.role, item.color, item.label) for item in answer.objects))


@functools.cache
def with_depth():
    images, depth = images_of(demo_lines()[0]), {"exo": np.full((480, 640), 1.5, np.float32)}
    return engine().observe(images, depth=depth, intrinsics=CAMERA, previous=first_scene())


@pytest.mark.parametrize(
    ("command", "verb"), [("bring me that", "bring"), ("don't touch that", "do not touch")]
)
def test_a_command_gives_its_verb_and_its_referent(command, verb):
    (answer,) = talk(command)
    assert (answer.status, answer.task, answer.value) == ("answered", "CMD", verb)
    assert roles(answer) == [("referent", "blue", "pitcher")]


def test_a_destination_follows_the_referent_and_a_missing_one_is_named():
    put, missing = talk("put the orange in the black pitcher", "put the orange on the piano")
    assert roles(put) == [("referent", "orange", "orange"), ("destination", "black", "pitcher")]
    assert (missing.status, missing.task, missing.sentence) == ("not_found", "CMD", "I do not see a piano.")


def test_a_question_about_a_room_is_answered_only_if_the_cameras_show_that_room(monkeypatch):
    monkeypatch.setattr(Solver, "rooms", lambda _: {"kitchen": 0.7, "garage": 0.3})
    plain, here, away = talk(
        *(f"is there an orange{room}" for room in ("", " in the kitchen", " in the garage"))
    )
    assert (here.value, here.objects) == ("yes", plain.objects)
    assert here.confidence <= 0.7 < plain.confidence
    assert (away.status, away.sentence) == ("unsupported", "I do not seem to be looking at the garage.")


def test_one_gesture_cannot_say_both_what_and_where_to():
    where, put = talk("put that there", "next to the orange")
    assert (where.status, put.status, put.value) == ("ambiguous", "answered", "put")
    assert roles(put) == [("referent", "blue", "pitcher"), ("destination", "orange", "orange")]


def test_each_rejected_thing_stays_ruled_out():
    answers = talk(
        "what colour is that pitcher", "no, the other one", "the gray one", *["no, the other one"] * 2
    )
    assert [answer.status for answer in answers] == [
        "answered",
        "ambiguous",
        "answered",
        "answered",
        "not_found",
    ]
    assert [answers[at].value for at in (0, 2, 3)] == ["blue", "gray", "black"]


def test_a_reply_moves_a_command_to_a_neighbour_and_yes_keeps_it_there():
    _, moved, _, confirmed = talk(
        "pick up the orange", "no, the gray pitcher", "nice weather today", "yes, that one"
    )
    assert roles(moved) == roles(confirmed) == [("referent", "gray", "pitcher")]
    assert (confirmed.status, confirmed.value) == ("answered", "pick up")


def test_the_one_next_to_it_is_another_thing_of_the_same_question():
    first, second = talk("what colour is the black pitcher", "the one next to it")
    assert (second.status, second.task, second.objects[0].label) == ("answered", "OAQ", "pitcher")
    assert second.objects[0].id != first.objects[0].id


def test_a_neighbour_of_another_kind_does_not_take_the_earlier_name():
    assert talk("where is the orange", "the one next to it")[1].value == "pitcher"


def test_a_thing_keeps_the_speakers_name_for_it():
    *_, there, where = talk("where is the man", "is it still there", "where is it")
    assert (there.sentence, where.value) == ("Yes, the man is still there.", "man")


@pytest.mark.parametrize("reply", ["yes", "no, the other one", "is it still there"])
def test_a_reply_to_nothing_is_declined(reply):
    assert talk(reply)[0].status == "unsupported"


@pytest.mark.parametrize(
    ("question", "status", "words"),
    [
        ("where is the pitcher that i bought", "unsupported", '"that i bought"'),
        ("is there an empty pitcher", "unsupported", '"empty"'),
        ("is this one bigger than that one", "unsupported", "one gesture"),
        ("what is in the black pitcher", "unsupported", "cannot see what is in the black pitcher"),
        ("is there any milk in the fridge", "not_found", "a fridge"),
        ("how far away is that", "unsupported", "depth camera"),
        ("is that empty", "unsupported", "vision-language model"),
    ],
)
def test_what_cannot_be_checked_is_declined_with_the_cause(question, status, words):
    (answer,) = talk(question)
    assert (answer.status, answer.value, words in answer.sentence) == (status, "", True), answer.sentence


def test_a_question_with_alternatives_gets_the_one_that_holds():
    assert talk("is that a pitcher or a banana")[0].value == "pitcher"


def test_depth_gives_distances_and_sizes_in_metres():
    far, tall = talk("how far away is that", "how tall is it", scene=with_depth())
    _, y0, _, y1 = tall.objects[0].box
    assert (far.task, float(far.value)) == ("OAQ", pytest.approx(1.55, abs=0.1))
    assert float(tall.value) == pytest.approx((y1 - y0) * 1.5 / 500, abs=0.01)


def test_the_vlm_is_shown_the_referent_and_may_be_left_for_later(monkeypatch):
    shown = []
    stand_in = SimpleNamespace(ask=lambda rgb, _: (shown.append(rgb), (" Yes. It is empty.", 0.99))[1])
    stand_in.complete = functools.partial(Vlm.complete, stand_in)
    (unaided,) = talk("is that empty")
    monkeypatch.setattr(engine(), "vlm", stand_in)
    deferred = engine().ask(first_scene(), "is that empty", defer=True)
    assert (shown, deferred.objects) == ([], unaided.objects)
    whole = deferred._finish()
    assert (whole.status, whole.task, whole.value, whole.confidence < 0.8) == (
        "answered",
        "OPEN",
        "yes",
        True,
    )
    assert whole == talk("is that empty")[0]
    red, _, blue = shown[0][len(shown[0]) // 2, shown[0].shape[1] // 2].tolist()
    assert blue > 2 * red


def test_a_shown_thing_is_found_and_called_by_its_name_until_it_is_forgotten():
    (taught,) = talk("this is my red flux pot")
    try:
        found, named = talk("where is the red flux pot")[0], talk("what is that")[0]
    finally:
        forgotten, again = talk(*["forget the red flux pot"] * 2)
    assert [each.value for each in (taught, found, named, forgotten)] == [
        "remember",
        *["red flux pot"] * 2,
        "forget",
    ]
    assert (found.objects[0].id, again.status) == (taught.objects[0].id, "not_found")

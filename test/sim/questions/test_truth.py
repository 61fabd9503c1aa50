from dataclasses import replace

import pytest
from support.tabletop import SHELF, seen, solve, thing, world_of

from eqamx_ros.core.query import Deixis, Intent, Mention, Query
from eqamx_ros.core.terms import Perspective
from eqamx_ros.data.world import Situation

THINGS = (
    thing("mug", "red", -0.45, -0.3),
    thing("bowl", "blue", 0.0),
    thing("mug", "blue", 0.3, 0.3, size=0.15),
    thing("book", "green", 0.5, -0.3, size=0.25),
)
THAT, MUG, BOWL = Mention(deixis=Deixis.THAT), Mention("mug"), Mention("bowl")
MUG_COLOR = Query(Intent.COLOR, MUG)
LEFT_MUG_COLOR = Query(Intent.COLOR, MUG, "left", BOWL)


def ask(query, target=None, things=THINGS, views=("ego", "exo", "top"), visibility=None, **options):
    world = world_of(*things, target=target, **options)
    return solve(world, seen(world, views, visibility), query)


def test_a_gesture_chooses_among_the_things_that_fit():
    assert ask(MUG_COLOR, target=2)[:4] == ("answered", "blue", "neutral", 2)


@pytest.mark.parametrize("target", [None, 1])
def test_two_mugs_are_ambiguous_unless_one_is_pointed_at(target):
    truth = ask(MUG_COLOR, target)
    assert (truth.status, truth.candidates, truth.unclear) == ("ambiguous", (0, 2), False)


def test_words_that_fit_one_thing_outweigh_the_gesture():
    assert ask(Query(Intent.COLOR, Mention("book")), target=0).value == "green"


@pytest.mark.parametrize(
    ("query", "status", "value"),
    [
        (Query(Intent.COLOR, Mention("lamp")), "not_found", ""),
        (Query(Intent.EXISTS, Mention("lamp")), "answered", "no"),
        (Query(Intent.EXISTS, MUG, "left", Mention("lamp")), "answered", "no"),
        (Query(Intent.COUNT, Mention("lamp")), "answered", "0"),
        (Query(Intent.COUNT, MUG, "left", Mention("lamp")), "not_found", ""),
        (Query(Intent.UNSUPPORTED), "unsupported", ""),
    ],
)
def test_questions_about_what_is_not_there(query, status, value):
    assert ask(query)[:2] == (status, value)


def test_an_unnamed_perspective_is_the_gestures_or_the_scenes_or_else_the_speakers():
    assert ask(LEFT_MUG_COLOR)[1:5] == ("red", "speaker", 0, 1)
    assert ask(LEFT_MUG_COLOR, target=2)[1:3] == ("blue", "observer")
    assert ask(Query(Intent.COLOR, Mention("book"), "left", BOWL))[1:3] == ("green", "observer")


def test_a_named_perspective_outweighs_the_gesture():
    assert ask(replace(LEFT_MUG_COLOR, perspective=Perspective.OBSERVER), target=0).value == "blue"


def test_existence_does_not_borrow_the_other_perspective():
    assert ask(Query(Intent.EXISTS, Mention("book"), "left", BOWL)).value == "no"


def test_with_no_speaker_in_sight_left_is_the_pictures():
    assert ask(LEFT_MUG_COLOR, views=["exo"]).value == "red"
    assert ask(LEFT_MUG_COLOR, views=["exo"], fov=5)[1:3] == ("blue", "observer")
    assert ask(Query(Intent.NAME, Mention(location="right")), views=["top"], fov=5).referent == 2


@pytest.mark.parametrize(
    ("situation", "view", "fov", "status"),
    [
        (Situation.POINT, "exo", 120, "answered"),
        (Situation.POINT, "exo", 5, "ambiguous"),
        (Situation.POINT, "ego", 5, "ambiguous"),
        (Situation.GAZE, "exo", 120, "answered"),
        (Situation.GAZE, "exo", 5, "ambiguous"),
        (Situation.GAZE, "ego", 5, "answered"),
    ],
)
def test_a_gesture_counts_only_where_a_view_shows_it(situation, view, fov, status):
    assert ask(Query(Intent.NAME, THAT), 0, views=[view], situation=situation, fov=fov).status == status


def test_a_hidden_thing_does_not_exist_and_a_barely_visible_one_is_unclear():
    assert ask(MUG_COLOR, visibility=[1, 1, 0, 1]).value == "red"
    assert ask(MUG_COLOR, visibility=[1, 1, 0.1, 1]).unclear
    assert ask(MUG_COLOR, target=0, visibility=[1, 1, 0.1, 1]).value == "red"


def test_the_gesture_anchors_a_count():
    truth = ask(Query(Intent.COUNT, Mention(), "right", Mention()), target=1)
    assert (truth.value, truth.anchor, truth.counted, truth.referent) == ("2", 1, (2, 3), None)


def test_a_count_with_a_borderline_thing_is_unclear():
    things = (*THINGS, thing("pen", "red", 0.03, 0.3))
    assert ask(Query(Intent.COUNT, Mention(), "right", BOWL), things=things).unclear


def test_a_motley_thing_has_a_name_but_no_colour():
    things = (*THINGS, thing("toy car", "", 0.0, 0.3))
    assert ask(Query(Intent.NAME, THAT), 4, things).value == "toy car"
    assert ask(Query(Intent.COLOR, THAT), 4, things).unclear
    assert ask(Query(Intent.COUNT, Mention(color="red")), 4, things).unclear


def test_a_mug_is_neither_plainly_a_cup_nor_plainly_not():
    assert ask(Query(Intent.EXISTS, Mention("cup"))).unclear


def test_size_and_the_left_one_compare_things_of_a_kind():
    assert ask(Query(Intent.LOCATE, Mention("mug", size="large"))).referent == 2
    assert ask(Query(Intent.LOCATE, Mention(size="large"))).referent == 3
    both_right = (thing("mug", "red", 0.3), thing("mug", "blue", 0.5))
    assert ask(Query(Intent.COLOR, Mention("mug", location="left")), things=both_right).value == "red"
    assert ask(Query(Intent.COLOR, Mention("mug", size="small")), things=both_right).unclear


def test_colours_are_compared():
    assert ask(Query(Intent.SAME_COLOR, THAT, "", BOWL), target=2)[1:5] == ("yes", "neutral", 2, 1)
    assert ask(Query(Intent.SAME_COLOR, THAT, "", MUG), target=2)[1:5] == ("no", "neutral", 2, 0)
    assert ask(Query(Intent.IS_COLOR, THAT, "", Mention(color="red")), target=0).value == "yes"


@pytest.mark.parametrize(
    ("target", "perspective", "value"),
    [(0, None, "yes"), (2, None, "yes"), (3, None, "no"), (2, Perspective.SPEAKER, "no"), (None, None, "")],
)
def test_words_and_gesture_agree_in_the_stated_perspective_or_in_either(target, perspective, value):
    truth = ask(Query(Intent.VERIFY, MUG, "left", BOWL, perspective), target)
    assert (truth.value, truth.referent) == (value, target)


def test_perspective_grounding_needs_exactly_one_side_to_fit():
    query = Query(Intent.PERSPECTIVE, MUG, "left", BOWL)
    assert [ask(query, target).value for target in (0, 2)] == ["speaker", "observer"]
    assert ask(query).status == "ambiguous"
    assert ask(replace(query, relation="next")).value == "neutral"
    shelved = (thing("mug", "red", -0.4, level=0.9), thing("bowl", "red", 0, level=0.9))
    assert ask(query, 0, shelved, surface=SHELF, exo_side=0).status == "ambiguous"

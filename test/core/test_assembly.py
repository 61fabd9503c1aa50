"""From tagged words to a `Request`."""

import pytest
from support.notation import request_of, written

from eqamx_ros.core.query import Intent


@pytest.mark.parametrize(
    ("intent", "pattern", "meaning"),
    [
        (
            "check",
            "is the name[bowl] second[anchor[in[in] the name[dishwasher]]]",
            "check: bowl => in(dishwasher)",
        ),
        ("exists", "name[cups] or[or] name[bowls] anchor[on[on] name[tray]]", "exists: cup / bowl on(tray)"),
        ("exists", "a red[red] or[or] blue[blue] name[cup]", "exists: red cup / blue cup"),
        ("count", "name[cups] are not[not] denied[red[red]]", "count: cup not(red)"),
        (
            "locate",
            "name[cup] anchor[next[by] name[bowl] on[on] name[tray]]",
            "locate: cup next(bowl on(tray))",
        ),
        (
            "locate",
            "name[cup] anchor[on[on] name[tray] next[by] name[bowl]]",
            "locate: cup on(tray) next(bowl)",
        ),
        ("color", "the rank[second] name[cup] @left[from the left]", "color: cup #2 @left"),
        ("list", "what is anchor[the name[man] held[holding]]", "list: held(man)"),
        ("list", "what is anchor[held[in] the name[man] held[hand]]", "list: held(man)"),
        (
            "check",
            "is somebody[anyone] second[anchor[holding[holding] name[cup]]]",
            "exists: person holding(cup)",
        ),
        ("check", "is that[that] second[a name[cup]]", "verify: cup"),
        ("command", "not[don't] verb[touch] that[that]", "command do_not_touch: that"),
        ("command", "verb[pick] it[it] verb[up]", "command pick_up: it"),
        ("command", "verb[toss] it[it] anchor[in[in] name[bin]]", "command toss: it => in(bin)"),
        (
            "check",
            "name[cup] second[anchor[left[left of] red[red] thing[one]]]",
            "check: cup => left(red cup)",
        ),
        ("command", "verb[move] it[it] second[anchor[on[off] the name[tray]]]", "command move: it on(tray)"),
        (
            "command",
            "verb[move] it[it] second[anchor[in[out of] the name[box] on[onto] the name[tray]]]",
            "command move: it in(box) => on(tray)",
        ),
        ("command", "i want[need] the name[pen]", "command bring: pen"),
        ("command", "verb[put] it[it] second[anchor[on[on] name[tray]]]", "command put: it => on(tray)"),
    ],
)
def test_tags_give_the_meaning(intent, pattern, meaning):
    assert written(request_of(intent, pattern)) == meaning


@pytest.mark.parametrize(
    ("intent", "pattern", "clause"),
    [
        ("locate", "the name[cup] unchecked[that i bought]", "that i bought"),
        ("locate", "the red[red] name[cup] that is blue[blue]", "red blue"),
        ("locate", "the name[cup] anchor[left[left of]]", "left of"),
        ("locate", "the name[cup] near the name[bowl]", "cup near the bowl"),
        ("exists", "was there a name[cup] yesterday", "yesterday"),
        ("exists", "is somebody[anyone] lying anchor[on[on] the name[floor]]", "lying"),
        ("count", "how many name[chairs] are empty", "empty"),
        ("all", "is thing[nothing] second[red[red]]", "nothing"),
        ("count", "how many name[cups] can you verb[lift]", "lift"),
        ("command", "don't verb[touch] the name[knife]", "don't"),
        ("list", "what anchor[are somebody[you] held[holding]]", "you holding"),
        ("command", "verb[put] it[it] second[unchecked[in the kitchen]]", "in the kitchen"),
        ("count", "how many name[cups] are not[not] unchecked[in the kitchen]", "in the kitchen"),
    ],
)
def test_words_that_find_no_place_are_named_and_not_dropped(intent, pattern, clause):
    assert request_of(intent, pattern).unchecked == clause


@pytest.mark.parametrize(
    ("intent", "pattern"), [("command", "verb[bring] me"), ("check", "is the name[cup]")]
)
def test_half_a_sentence_is_unsupported(intent, pattern):
    assert request_of(intent, pattern).intent is Intent.UNSUPPORTED


@pytest.mark.parametrize(
    ("intent", "pattern", "meaning", "room"),
    [
        ("exists", "is somebody[anyone] unchecked[in the living room] now", "exists: person", "living room"),
        ("check", "is the name[cat] second[anchor[in[in] the name[kitchen]]]", "exists: cat", "kitchen"),
        ("command", "verb[get] the name[cup] unchecked[from my office]", "command get: cup", "office"),
        ("locate", "the name[cup] anchor[in[in] the name[kitchen sink]]", "locate: cup in(kitchen_sink)", ""),
    ],
)
def test_a_room_is_where_to_look_and_no_thing(intent, pattern, meaning, room):
    request = request_of(intent, pattern)
    assert (written(request), request.room) == (meaning, room)

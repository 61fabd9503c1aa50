import re

import numpy as np
import pytest

from eqamx_ros.core.errors import InputError
from eqamx_ros.core.nouns import plural
from eqamx_ros.core.query import LOCATIONS, RELATIONS, Deixis, Intent, Mention, Query
from eqamx_ros.core.terms import Perspective
from eqamx_ros.sim.phrasing import STYLES, frames, phrase, small_talk
from eqamx_ros.sim.phrasing.examples import names_for, random_example
from eqamx_ros.sim.phrasing.patterns import lines

THAT = Deixis.THAT
TABLE_11 = {
    "Is there a green cucumber in the scene?": Query(Intent.EXISTS, Mention("cucumber", "green")),
    "What is the name of that right yellow object to the right of the yellow cheese?": Query(
        Intent.NAME, Mention("", "yellow", "", "right", THAT), "right", Mention("cheese", "yellow")
    ),
    "Considering the observer's perspective, what is the name of that object?": Query(
        Intent.NAME, Mention(deixis=THAT), perspective=Perspective.OBSERVER
    ),
    "How many objects are left of the yellow thing?": Query(
        Intent.COUNT, Mention(), "left", Mention(color="yellow")
    ),
    "What is the color of the hand soap dispenser?": Query(Intent.COLOR, Mention("hand soap dispenser")),
    "Is the color of that thing the same color as the cheese?": Query(
        Intent.SAME_COLOR, Mention(deixis=THAT), anchor=Mention("cheese")
    ),
    "The soap above the soda bottle. From which perspective is the object described?": Query(
        Intent.PERSPECTIVE, Mention("soap"), "above", Mention("soda bottle")
    ),
    "The soap next to the coffee maker, is the object referred to appropriately?": Query(
        Intent.VERIFY, Mention("soap"), "next", Mention("coffee maker")
    ),
}


def examples(style, count, seed=0):
    rng, names = np.random.default_rng(seed), names_for(("mug", "knife", "can of soda"), ("walrus", "ledger"))
    return [random_example(names, rng, style) for _ in range(count)]


@pytest.mark.parametrize(("sentence", "query"), TABLE_11.items())
def test_the_templates_give_the_papers_wordings(sentence, query):
    rng = np.random.default_rng(0)
    assert sentence in {phrase(query, rng) for _ in range(40)}


@pytest.mark.parametrize("style", STYLES)
def test_spans_hold_the_names_and_no_notation_is_left(style):
    for query, sentence in examples(style, 1500):
        assert not re.search(r"[$(){}<>\[\]|]|  ", sentence.text)
        for mention, span in ((query.target, sentence.target), (query.anchor, sentence.anchor)):
            name = mention.name if mention else ""
            said = sentence.text[slice(*span)] if span else ""
            anybody = name == "person" and said.startswith(("any", "some"))
            assert anybody or said in ((name, plural(name)) if name else ("",)), sentence


def test_random_queries_cover_every_intent_place_and_perspective():
    queries = [query for query, _ in examples("template", 2000)]
    assert {query.intent for query in queries} == set(Intent)
    assert {query.relation for query in queries} == {"", *RELATIONS}
    assert {query.target.location for query in queries} == {"", *LOCATIONS}
    assert {query.perspective for query in queries} == {None, *Perspective}


@pytest.mark.parametrize(
    ("perspective", "own", "other"), [("speaker", "my", "your"), ("observer", "your", "my")]
)
def test_my_left_is_the_speakers_and_your_left_the_observers(perspective, own, other):
    rng = np.random.default_rng(0)
    query = Query(Intent.NAME, Mention(location="left"), perspective=Perspective(perspective))
    said = "\n".join(phrase(query, rng, "spoken") for _ in range(100))
    assert f"{own} left" in said
    assert f"{other} left" not in said


def test_a_place_to_look_is_never_a_relation():
    rng, query = np.random.default_rng(0), Query(Intent.COUNT, Mention("mug"), "next", Mention("desk"))
    related = "\n".join(phrase(query, rng, "spoken") for _ in range(200))
    plain = "\n".join(phrase(Query(Intent.COUNT, Mention("mug")), rng, "spoken") for _ in range(200))
    assert "on the desk" in plain
    assert "next to the desk" in related
    assert "next to the desk" not in plain


def test_a_reply_can_rule_a_thing_out():
    said = [sentence.text for query, sentence in examples("spoken", 1500) if query.rules_out]
    assert any("other one" in text for text in said)
    assert not any(query.rules_out for query, _ in examples("template", 1500))


def test_held_out_frames_are_not_among_the_spoken_ones():
    spoken = lines("\n".join((*frames.SPOKEN.values(), small_talk.SPOKEN)))
    held_out = lines("\n".join((*frames.HELD_OUT.values(), small_talk.HELD_OUT)))
    assert set(spoken) & set(held_out) <= {""}


def test_a_seed_fixes_the_sentences():
    assert examples("spoken", 50) == examples("spoken", 50) != examples("spoken", 50, seed=1)


def test_an_unknown_style_lists_the_known_ones():
    with pytest.raises(InputError, match="template, spoken, held_out"):
        phrase(Query(Intent.NAME), np.random.default_rng(0), "sung")

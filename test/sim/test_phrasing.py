import re

import numpy as np
import pytest

from eqamx_ros.core.assembly import assemble
from eqamx_ros.core.query import Deixis, Intent, Mention, Query
from eqamx_ros.core.tags import ROLES, UNTAGGED
from eqamx_ros.core.terms import Perspective
from eqamx_ros.core.writer import write_program
from eqamx_ros.sim.phrasing import phrase
from eqamx_ros.sim.phrasing.examples import names_for, random_example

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


def examples(count, seed=0):
    rng, names = np.random.default_rng(seed), names_for(("mug", "knife", "can of soda"), ("walrus", "ledger"))
    return [random_example(names, rng) for _ in range(count)]


@pytest.mark.parametrize(("sentence", "query"), TABLE_11.items())
def test_the_templates_give_the_papers_wordings(sentence, query):
    rng = np.random.default_rng(0)
    assert sentence in {phrase(query, rng) for _ in range(40)}


def test_the_grammar_covers_every_intent_and_nearly_all_its_sentences_make_a_program():
    drawn, written = examples(2000), []
    assert {example.intent for example in drawn} == set(Intent) - {Intent.IS_COLOR}  # a CHECK becomes that
    for example in drawn:
        assert not re.search(r"[$(){}<>\[\]|]|  ", example.text)
        roles = {word.role for word in example.words}
        assert roles <= set(ROLES), example
        if example.intent not in UNTAGGED and "unchecked" not in roles:
            request = assemble(*example, lambda name: (name, False))
            written.append(
                not (request.unchecked or request.intent in UNTAGGED or write_program(request).too_long)
            )
    assert np.mean(written) > 0.98


def test_a_seed_fixes_the_sentences():
    assert examples(50) == examples(50) != examples(50, seed=1)

import pytest

from eqamx_ros.core.nouns import plural, singular

PAIRS = [
    ("cup", "cups"),
    ("knife", "knives"),
    ("box", "boxes"),
    ("battery", "batteries"),
    ("cookie", "cookies"),
    ("toy", "toys"),
    ("vase", "vases"),
    ("shoe", "shoes"),
    ("tomato", "tomatoes"),
    ("computer mouse", "computer mice"),
    ("wine glass", "wine glasses"),
    ("can of soda", "cans of soda"),
    ("scissors", "scissors"),
]


@pytest.mark.parametrize(("one", "many"), PAIRS)
def test_a_name_goes_to_its_plural_and_back(one, many):
    assert plural(one) == many
    assert singular(many) == singular(one) == one


@pytest.mark.parametrize("name", ["asparagus", "thermos", "glasses", "compass", "bag of chips"])
def test_one_thing_that_ends_in_s_keeps_it(name):
    assert singular(name) == name


def test_glasses_are_worn_unless_they_are_counted():
    known = {"glass", "glasses", "scissors"}
    assert singular("glasses", known) == "glasses"
    assert singular("glasses", known, counting=True) == "glass"
    assert singular("scissors", known, counting=True) == "scissors"


def test_the_vocabulary_settles_a_doubtful_ending():
    assert singular("quiches", {"quiche"}) == "quiche"

import pytest

from eqamx_ros.core.nouns import article, plural, singular

PAIRS = [
    ("cup", "cups"),
    ("knife", "knives"),
    ("box", "boxes"),
    ("battery", "batteries"),
    ("cookie", "cookies"),
    ("hoodie", "hoodies"),
    ("sheep", "sheep"),
    ("thermos", "thermoses"),
    ("toy", "toys"),
    ("vase", "vases"),
    ("shoe", "shoes"),
    ("tomato", "tomatoes"),
    ("computer mouse", "computer mice"),
    ("wine glass", "wine glasses"),
    ("can of soda", "cans of soda"),
    ("scissors", "scissors"),
    ("child", "children"),
    ("old man", "old men"),
    ("woman", "women"),
    ("ottoman", "ottomans"),
]


@pytest.mark.parametrize(("one", "many"), PAIRS)
def test_a_name_goes_to_its_plural_and_back(one, many):
    assert plural(one) == many
    assert singular(many) == singular(one) == one


@pytest.mark.parametrize("name", ["asparagus", "thermos", "glasses", "compass", "ramen", "bag of chips"])
def test_one_thing_that_ends_in_s_keeps_it(name):
    assert singular(name) == name


@pytest.mark.parametrize("phrase", ["a mug", "an apple", "an umbrella", "a usb stick", "an hourglass"])
def test_the_article_goes_by_sound(phrase):
    first, name = phrase.split(" ", 1)
    assert article(name) == first


def test_glasses_are_worn_unless_they_are_counted():
    known = {"glass", "glasses", "scissors"}
    assert singular("glasses", known) == "glasses"
    assert singular("glasses", known, counting=True) == "glass"
    assert singular("scissors", known, counting=True) == "scissors"


def test_the_vocabulary_settles_a_doubtful_ending():
    assert singular("quiches", {"quiche"}) == "quiche"

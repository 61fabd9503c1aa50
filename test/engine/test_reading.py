"""How logits become a Query. The reader here is a stand-in that gives the logits it is told to."""

import pytest
import torch
from support.minilm import sentence_encoder

from eqamx_ros.core.query import Deixis, Intent, Mention, Query
from eqamx_ros.engine.reading import read_question
from eqamx_ros.model.reader import SLOTS, TAGS, QuestionReader

SURE = 20.0


def read(text, target="", anchor="", known=(), sureness=SURE, **values):
    starts, ends = sentence_encoder()([text]).offsets[0].unbind(1)
    logits = {slot: torch.zeros(1, len(options)) for slot, options in SLOTS.items()}
    for slot, options in SLOTS.items():
        logits[slot][0, options.index(values.get(slot, options[0]))] = sureness
    logits["tags"] = torch.tensor([SURE, 0, 0]).repeat(1, len(starts), 1)
    for role, words in (("target", target), ("anchor", anchor)):
        start = text.index(words)
        logits["tags"][0, (starts < start + len(words)) & (ends > start), TAGS.index(role)] = 2 * SURE
    return read_question(text, sentence_encoder(), lambda *_: logits, known)


def test_names_come_back_whole_in_lower_case_and_singular():
    text = "🙂 How many red T-Shirts are behind the Cans of Kombucha?"
    slots = {"intent": Intent.COUNT, "target_color": "red", "relation": "behind", "anchored": True}
    query, probability = read(text, "T-Shirts", "Cans of Kombucha", **slots)
    assert query == Query(Intent.COUNT, Mention("t-shirt", "red"), "behind", Mention("can of kombucha"))
    assert probability > 0.99


@pytest.mark.parametrize(
    ("text", "intent", "name"),
    [
        ("is there a pair of glasses", Intent.EXISTS, "glasses"),
        ("how many glasses", Intent.COUNT, "glass"),
        ("how many pairs of glasses", Intent.COUNT, "glasses"),
    ],
)
def test_the_vocabulary_and_the_question_settle_what_glasses_are(text, intent, name):
    assert read(text, "glasses", known={"glass", "glasses"}, intent=intent)[0].target.name == name


def test_a_generic_noun_is_no_name():
    assert read("how many things", "things", intent=Intent.COUNT)[0].target == Mention()


def test_a_word_is_not_both_the_colour_and_part_of_the_name():
    assert read("the red mug", "red mug", target_color="red")[0].target == Mention("mug", "red")
    juice = read("the orange juice is orange", "orange juice")[0]
    assert juice.target == Mention("orange juice")


def test_anybody_is_a_person():
    assert read("is anybody here", "anybody")[0].target == Mention("person")


@pytest.mark.parametrize(
    ("heard", "name"),
    [
        *(("pairs", "pear"), ("tooth brush", "toothbrush"), ("sissors", "scissors"), ("mgu", "mug")),
        *(("coffe ladel", "coffee ladle"), ("screwdiver", "screwdriver")),
        *(("rug", "rug"), ("trowel", "trowel"), ("cattle", "cattle"), ("portafilter", "portafilter")),
    ],
)
def test_a_slip_in_a_name_is_mended_but_another_thing_keeps_its_name(heard, name):
    known = ("pear", "toothbrush", "scissors", "mug", "coffee cup", "ladle", "screwdriver", "towel", "kettle")
    assert read(f"where is the {heard}", heard, known=known)[0].target.name == name


def test_only_a_reply_may_have_an_anchor_and_no_relation():
    slots = {"anchored": True, "anchor_deixis": Deixis.IT}
    assert read("the other one", intent=Intent.REPLY, **slots)[0].rules_out
    assert read("the other one", intent=Intent.NAME, **slots)[0].intent is Intent.UNSUPPORTED


def test_a_colour_check_keeps_only_the_anchors_colour():
    slots = {"intent": Intent.IS_COLOR, "anchor_color": "red", "anchor_size": "large", "relation": "left"}
    query, _ = read("is the mug red", "mug", "red", **slots)
    assert query == Query(Intent.IS_COLOR, Mention("mug"), anchor=Mention(color="red"))


def test_doubt_in_the_slots_lowers_the_probability():
    assert read("is there a mug", "mug", sureness=3.0)[1] < 0.5


def test_a_reading_that_is_unlikely_as_a_whole_is_refused():
    assert read("is there a mug", "mug", sureness=1.0)[0] == Query(Intent.UNSUPPORTED)


@pytest.mark.parametrize("text", ["?!...", "🙂", " "])
def test_text_without_words_is_unsupported_whatever_the_reader_says(text):
    assert read(text, intent=Intent.NAME)[0] == Query(Intent.UNSUPPORTED)


@pytest.mark.parametrize("text", ["这" * 400, "한국어" * 130, "a'" * 200, "İ\0\u200b x", "half \ud83d pair"])
def test_odd_text_gets_a_reading(text):
    torch.manual_seed(0)
    _, probability = read_question(text, sentence_encoder(), QuestionReader().eval())
    assert 0 <= probability <= 1

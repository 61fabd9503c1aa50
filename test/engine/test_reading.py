"""How logits become a Request. The reader here is a stand-in that gives the tags that it is told to."""

import pytest
import torch
from support.minilm import sentence_encoder
from torch.nn.functional import one_hot

from eqamx_ros.core.query import Intent
from eqamx_ros.core.request import Link, Phrase, Request
from eqamx_ros.core.tags import ROLES
from eqamx_ros.engine.reading import read_question
from eqamx_ros.model.reader import PERSPECTIVES, QuestionReader, Reading
from eqamx_ros.sim.phrasing.patterns import tagged


def read(pattern, intent=Intent.LOCATE, known=(), sureness=20.0, change=lambda logits: None):
    said = tagged(pattern)
    text = " ".join(word.text for word in said)
    words = [said[text.count(" ", 0, start)] for start, _ in sentence_encoder()([text]).offsets[0].tolist()]
    logits = Reading(
        one_hot(torch.tensor([tuple(Intent).index(intent)]), len(Intent)) * 20.0,
        one_hot(torch.tensor([0]), len(PERSPECTIVES)) * 20.0,
        one_hot(torch.tensor([[ROLES.index(word.role) for word in words]]), len(ROLES)) * sureness,
        torch.tensor([[word[2:] for word in words]]) * 40.0 - 20,
    )
    change(logits)
    return read_question(f"🙂 {text}?", sentence_encoder(), lambda *_: logits, known)


def test_names_come_back_whole_in_lower_case_and_singular():
    pattern = "How many red[red] name[T-Shirts] are anchor[behind[behind] the name[Cans of Kombucha]]"
    request, probability = read(pattern, Intent.COUNT)
    behind = Link("behind", Phrase("can of kombucha", plural=True))
    assert request == Request(Intent.COUNT, Phrase("t-shirt", "red", links=(behind,), plural=True))
    assert probability > 0.99


@pytest.mark.parametrize(
    ("pattern", "intent", "name"),
    [
        ("is there a pair of name[glasses]", Intent.EXISTS, "glasses"),
        ("how many name[glasses]", Intent.COUNT, "glass"),
        ("how many pairs of name[glasses]", Intent.COUNT, "glasses"),
    ],
)
def test_the_vocabulary_and_the_question_settle_what_glasses_are(pattern, intent, name):
    assert read(pattern, intent, {"glass", "glasses"})[0].target.name == name


def test_a_word_that_may_be_a_name_is_not_dropped_as_a_generic_noun():
    def doubt(logits):
        logits.roles[..., ROLES.index("name")] = logits.roles[..., ROLES.index("thing")] - 0.5

    assert read("is there a thing[wug]", Intent.EXISTS)[0].target == Phrase()
    assert read("is there a thing[wug]", Intent.EXISTS, change=doubt)[0].target == Phrase("wug")


def test_the_scopes_of_a_rooms_words_do_not_lower_the_probability():
    def doubt(logits):
        logits.scopes[logits.roles.argmax(-1) == ROLES.index("unchecked")] = -0.1

    request, probability = read("is there a name[mug] unchecked[in the garage]", Intent.EXISTS, change=doubt)
    assert (request.room, probability > 0.99) == ("garage", True)


def test_a_generic_noun_is_no_name():
    assert read("how many name[things]", Intent.COUNT)[0].target == Phrase(plural=True)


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
    assert read(f"where is the name[{heard}]", known=known)[0].target.name == name


def test_a_name_that_is_being_taught_is_not_mended():
    assert read("this is my name[mgu]", Intent.TEACH, {"mug"})[0].target.name == "mgu"


def test_doubt_in_the_tags_lowers_the_probability_until_the_sentence_is_refused():
    request, probability = read("where is the name[mug]", sureness=7.0)
    assert (request.intent, 0.5 < probability < 0.9) == (Intent.LOCATE, True)
    assert read("where is the name[mug]", sureness=3.0)[0] == Request(Intent.UNSUPPORTED)


@pytest.mark.parametrize("text", ["?!...", "🙂", " "])
def test_text_without_words_is_unsupported_and_is_not_read(text):
    assert read_question(text, None, None)[0] == Request(Intent.UNSUPPORTED)


@pytest.mark.parametrize("text", ["这" * 400, "한국어" * 130, "a'" * 200, "İ\0\u200b x", "half \ud83d pair"])
def test_odd_text_gets_a_reading(text):
    torch.manual_seed(0)
    _, probability = read_question(text, sentence_encoder(), QuestionReader().eval())
    assert 0 <= probability <= 1

"""The shipped question reader on everyday sentences."""

import numpy as np
import pytest
import torch
from support.minilm import sentence_encoder

from eqamx_ros.core.query import Deixis, Intent, Mention, Query
from eqamx_ros.core.resources import resource
from eqamx_ros.core.terms import Perspective
from eqamx_ros.core.vocabulary import read_vocabulary
from eqamx_ros.inference.loading import load_network
from eqamx_ros.inference.reading import read_question
from eqamx_ros.model.config import ModelConfig
from eqamx_ros.sim.phrasing.examples import names_for, random_example

KNOWN = read_vocabulary(resource("config") / "vocabulary.txt")
READINGS = {
    "um what colour is that": Query(Intent.COLOR, Mention(deixis=Deixis.THAT)),
    "How many knives are on the table?": Query(Intent.COUNT, Mention("knife")),
    "where's the navy oscilloscope": Query(Intent.LOCATE, Mention("oscilloscope", "blue")),
    "is there an orange": Query(Intent.EXISTS, Mention("orange")),
    "am i pointing at the bowl": Query(Intent.VERIFY, Mention("bowl")),
    "what's on your left": Query(Intent.NAME, Mention(location="left"), perspective=Perspective.OBSERVER),
    "how many things are left of it": Query(Intent.COUNT, Mention(), "left", Mention(deixis=Deixis.IT)),
    "no the red one": Query(Intent.REPLY, Mention(color="red")),
}


@pytest.fixture(scope="module")
def reader():
    folder = resource("models")
    return load_network(folder, ModelConfig.read(folder), torch.device("cpu")).question_reader


def read(text, reader):
    return read_question(text, sentence_encoder(), reader, KNOWN)[0]


@pytest.mark.parametrize(("text", "query"), READINGS.items())
def test_everyday_questions_are_understood(reader, text, query):
    assert read(text, reader) == query


@pytest.mark.parametrize(
    "text",
    ["pick up the mug", "how many days are in a week", "That mug is red.", "это что", "blah " * 80],
)
def test_other_talk_is_unsupported(reader, text):
    assert read(text, reader) == Query(Intent.UNSUPPORTED)


@pytest.mark.parametrize(("style", "floor"), [("template", 0.97), ("spoken", 0.7)])
def test_new_sentences_from_the_grammar_are_read_whole(reader, style, floor):
    rng, names = np.random.default_rng(1), names_for(KNOWN)
    examples = [random_example(names, rng, style) for _ in range(150)]
    assert np.mean([read(sentence.text, reader) == query for query, sentence in examples]) >= floor

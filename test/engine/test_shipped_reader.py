"""The shipped question reader on everyday sentences."""

from pathlib import Path

import numpy as np
import pytest
import torch
from support.minilm import sentence_encoder

from eqamx_ros.core.query import SIZES, Deixis, Intent, Mention, Query
from eqamx_ros.core.resources import resource
from eqamx_ros.core.terms import COLORS, Perspective
from eqamx_ros.core.vocabulary import read_vocabulary
from eqamx_ros.engine.loading import load_network
from eqamx_ros.engine.reading import read_question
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
    "no the other one": Query(Intent.REPLY, anchor=Mention(deixis=Deixis.IT)),
    "how many people are in this room": Query(Intent.COUNT, Mention("person")),
    "how many books are on the white shelf": Query(Intent.COUNT, Mention("book")),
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


def labelled_mention(words):
    fields = {}
    for word in words:
        kinds = {"deixis": ("that", "it"), "color": COLORS, "size": SIZES}
        field = next((kind for kind in kinds if word in kinds[kind]), "location" if "@" in word else "name")
        fields[field] = Deixis(word) if field == "deixis" else word.lstrip("@").replace("_", " ")
    return Mention(**fields)


def labelled_query(label):
    label, _, perspective = label.partition(";")
    (intent, *target), related = (part.split() for part in label.partition("/")[::2])
    rest = (related[0].strip("-"), labelled_mention(related[1:])) if related else ("", None)
    side = Perspective(perspective.strip()) if perspective else None
    return Query(Intent(intent), labelled_mention(target), *rest, side)


def test_unseen_everyday_questions_are_mostly_read_whole(reader):
    lines = Path(__file__).with_name("unseen_questions.tsv").read_text().splitlines()
    rows = [line.split("\t") for line in lines if not line.startswith("#")]
    right = [read(text, reader) in map(labelled_query, labels.split("||")) for text, labels in rows]
    print(f"{sum(right)} of {len(right)} right")
    assert np.mean(right) >= 0.93


@pytest.mark.parametrize(("style", "floor"), [("template", 0.97), ("spoken", 0.88)])
def test_new_sentences_from_the_grammar_are_read_whole(reader, style, floor):
    rng, names = np.random.default_rng(1), names_for(KNOWN)
    examples = [random_example(names, rng, style) for _ in range(150)]
    assert np.mean([read(sentence.text, reader) == query for query, sentence in examples]) >= floor

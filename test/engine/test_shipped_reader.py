"""The shipped question reader on everyday sentences."""

from pathlib import Path

import numpy as np
import pytest
import torch
from support.minilm import sentence_encoder
from support.notation import same, written

from eqamx_ros.core.resources import resource
from eqamx_ros.core.vocabulary import read_vocabulary
from eqamx_ros.engine.loading import load_network
from eqamx_ros.engine.reading import read_question
from eqamx_ros.model.config import ModelConfig

KNOWN = read_vocabulary(resource("config") / "vocabulary.txt")
READINGS = {
    "um what colour is that": "color: that",
    "How many knives are on the table?": "count: knife on(table)",
    "where's the navy oscilloscope": "locate: blue oscilloscope",
    "is there an orange": "exists: orange",
    "is the bowl in the dishwasher": "check: bowl => in(dishwasher)",
    "what's in the bowl": "list: in(bowl)",
    "is there a screwdriver or a drill": "exists: screwdriver / drill",
    "where are my keys": "locate: key",
    "bring me my wallet": "command bring: wallet",
    "bring me that": "command bring: that",
    "don't touch that": "command do_not_touch: that",
    "put the cup on the tray": "command put: cup => on(tray)",
    "how far away is it": "distance: it",
    "is it empty": "open",
    "no the other one": "reply: other",
    "the one next to it": "reply: next(it)",
    "yes, that one": "confirm",
    "is it still there": "exists: it",
    "this is my flux pot": "teach: flux_pot",
    "forget the flux pot": "forget: flux_pot",
}


@pytest.fixture(scope="module")
def reader():
    folder = resource("models")
    return load_network(folder, ModelConfig.read(folder), torch.device("cpu")).question_reader


def read(text, reader):
    return read_question(text, sentence_encoder(), reader, KNOWN)[0]


@pytest.mark.parametrize(("text", "meaning"), READINGS.items())
def test_everyday_sentences_are_understood(reader, text, meaning):
    assert written(read(text, reader)) == meaning


def test_my_left_is_the_speakers_and_your_left_the_observers(reader):
    sides = [read(f"what's on {whose} left", reader).perspective for whose in ("my", "your", "the")]
    assert sides == ["speaker", "observer", None]


@pytest.mark.parametrize(
    "text",
    [
        "play some music",
        "where is my order",
        "how many days are in a week",
        "That mug is red.",
        "это что",
        "blah " * 80,
    ],
)
def test_other_talk_is_unsupported(reader, text):
    assert written(read(text, reader)) == "refuse"


def test_unseen_sentences_are_mostly_read_whole_and_seldom_as_something_else(reader):
    lines = Path(__file__).with_name("unseen_questions.tsv").read_text().splitlines()
    rows = [line.split("\t") for line in lines if not line.startswith("#")]
    requests = [(read(text, reader), labels) for text, labels in rows]
    right = [same(request, labels) for request, labels in requests]
    wrong = [not same(request, labels) and written(request) != "refuse" for request, labels in requests]
    print(f"Of {len(right)}, {sum(right)} are read right and {sum(wrong)} as something else")
    assert np.mean(right) >= 0.88
    assert np.mean(wrong) <= 0.07

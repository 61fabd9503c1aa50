"""Compare a recogniser's transcripts with the questions that were spoken."""

import json
import os
import re
from collections.abc import Callable, Sequence
from pathlib import Path

import torch
from torchmetrics.functional.text import word_error_rate

from eqamx_ros.core.errors import ModelError
from eqamx_ros.core.files import write_atomically
from eqamx_ros.core.request import Request
from eqamx_ros.data.questions import QuestionLine
from eqamx_ros.engine.loading import load_model
from eqamx_ros.engine.reading import read_question
from eqamx_ros.inference.encoders import find_encoder, reading_encoder
from eqamx_ros.model.config import GROUNDED, ModelConfig
from eqamx_ros.model.sentence_encoder import SentenceEncoder


def load_reader(model: Path, known: Sequence[str], encoders: Path | None = None) -> Callable[[str], Request]:
    """A function from text to its `Request`, by the model in the folder `model` and the `known` names.

    It loads no encoder for pictures.
    """
    config = ModelConfig.read(model)
    if config.kind != GROUNDED:
        raise ModelError(
            f"{model} holds a {config.kind} model, which has no question reader; use a grounded one"
        )
    reader = load_model(model, torch.device("cpu"))[1].question_reader
    with reading_encoder(find_encoder(config.encoders["sentences"], encoders)) as folder:
        encoder = SentenceEncoder(folder)
    return lambda text: read_question(text, encoder, reader, known)[0]


def error_rate(said: Sequence[str], heard: Sequence[str]) -> float:
    """The word error rate of `heard` against `said`, apart from case, punctuation and British spelling."""

    def plain(text: str) -> str:
        words = " ".join(re.findall(r"\w+", text.lower().replace("'", "")))
        return words.replace("colour", "color").replace("grey", "gray").replace("centre", "center")

    return float(word_error_rate(list(map(plain, heard)), list(map(plain, said))))


def write_transcripts(path: Path, questions: Sequence[QuestionLine], heard: Sequence[str]) -> None:
    """Write a question file with the pictures and labels of `questions`, and `heard` as their words."""
    lines = []
    for question, text in zip(questions, heard, strict=True):
        expected = question.expected
        images = {view: os.path.relpath(image, path.parent) for view, image in question.images.items()}
        line = {
            "images": images,
            "question": text or "...",
            "said": question.text,
            "answer": expected.answers,
        }
        line |= {key: getattr(expected, key) for key in ("status", "view", "box", "task", "situation")}
        line |= {"environment": expected.environment, "scene": question.scene}
        lines.append(json.dumps({key: value for key, value in line.items() if value}) + "\n")
    write_atomically(path, "".join(lines))

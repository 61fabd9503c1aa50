"""The real node around a stand-in for the engine, which questions can make stall or fail."""

import sys
import time
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
from support.stand_in_squares import PAINTS, StandInSquareEngine, square

from eqamx_ros.core.answer import Answer
from eqamx_ros.core.errors import ModelError
from eqamx_ros.core.terms import Status
from eqamx_ros.core.vocabulary import read_vocabulary


def node_command(prelude="pass"):
    """The command line of the node with the stand-in, which runs `prelude` first."""
    return (
        sys.executable,
        "-Wignore:failed to send response",  # to a client that the node has not discovered yet
        "-c",
        f"import sys; sys.path.insert(0, {str(Path(__file__).parents[1])!r}); {prelude}; "
        "from support.stand_in_node import StandInNodeEngine; from eqamx_ros.ros.main import main; "
        "main(StandInNodeEngine.load)",
    )


def pointed_at(color, clarity=1.0):
    """A square with a white arm beside it, as long as the gesture is clear."""
    rgb = square(color)
    rgb[40:44, : round(60 * clarity)] = 255
    return rgb


def _wait_for_file(path):
    while not Path(path).exists():
        time.sleep(0.02)


def _pondered(answer, gate):
    if gate == "too much":
        raise RuntimeError("CUDA out of memory")
    _wait_for_file(gate)
    return replace(answer, value="empty")


class StandInNodeEngine(StandInSquareEngine):
    """Also knows "wait for FILE", "run out of memory", "nice weather", "report" and "ponder FILE"."""

    min_confidence = 0.25

    def __init__(self):
        super().__init__()
        self.warm = False
        self.clarity_calls = []
        self.observations = []
        self.thorough = []

    @classmethod
    def load(cls, model=None, *, device="auto", encoders=None, vocabulary=None, memory=None, vlm=None):
        """A model called "damaged" fails, and any other loads once a file of its name exists."""
        if model == "damaged":
            raise ModelError("the model is damaged; install it again")
        if model:
            _wait_for_file(model)
        return cls()

    def warm_up(self):
        self.warm = True

    def set_vocabulary(self, path):
        self.names = read_vocabulary(path) if path else PAINTS

    def gesture_clarity(self, images):
        self.clarity_calls.append(list(images))
        (rgb,) = images.values()
        return float(np.mean(rgb[42, :60].min(axis=1) > 200))

    def observe(self, images, *, depth=None, intrinsics=None, previous=None, thorough=()):
        self.observations = [*self.observations[-1:], {"intrinsics": intrinsics, "previous": previous}]
        self.thorough += thorough
        return super().observe(images, depth=depth, intrinsics=intrinsics)

    def ask(self, scene, question, *, after=None, defer=False):
        if question.startswith("ponder "):
            answer = super().ask(scene, question)
            finish = partial(_pondered, answer, question.removeprefix("ponder "))
            return replace(answer, value="", _finish=finish) if defer else finish()
        if question.startswith("wait for "):
            gate = question.removeprefix("wait for ")
            Path(f"{gate}.reached").touch()
            _wait_for_file(gate)
        if question == "run out of memory":
            raise RuntimeError("CUDA out of memory")
        if question == "nice weather":
            talk = Answer(Status.UNSUPPORTED, sentence="I cannot answer that.", question=question)
            return replace(talk, _context=after and after._context)
        answer = super().ask(scene, question, after=after)
        return replace(answer, value=f"{self.warm} {self.min_confidence}") if question == "report" else answer

"""A stand-in for the engine that knows one thing: the colour and place of a square on a grey ground."""

import json

import numpy as np
from PIL import Image
from typer.testing import CliRunner

from eqamx_ros.cli.main import app
from eqamx_ros.core.answer import Answer, Gesture, GroundedObject
from eqamx_ros.core.errors import InputError
from eqamx_ros.core.limits import MAX_QUESTION_CHARACTERS
from eqamx_ros.core.solid import fit_solid
from eqamx_ros.core.terms import Role, Status, Task

PAINTS = ("red", "green", "blue")
BOX = [16, 16, 32, 32]


def square(color, size=(48, 64)):
    rgb = np.full((*size, 3), 120, np.uint8)
    rgb[16:32, 16:32] = 255 * np.eye(3, dtype=np.uint8)[PAINTS.index(color)]
    return rgb


class StandInSquareEngine:
    """Says the square's colour. It is unsure of a question that says "maybe", and repeats itself for "it"."""

    device = "cpu"
    min_confidence = 0.0

    def __init__(self, names=PAINTS):
        self.names = names
        self.observed = 0

    def warm_up(self):
        pass

    def set_vocabulary(self, path):
        pass

    def gesture_clarity(self, images):
        return 0.0

    def needs_gesture(self, question, *, after=None):
        words = question.split()
        return "that" in words or "this" in words or ("it" in words and after is None)

    def observe(self, images, *, depth=None, intrinsics=None, previous=None):
        self.observed, self._images = self.observed + 1, images
        self._depth, self._intrinsics = depth, intrinsics
        return [
            item for view, rgb in images.items() for item in self._find(view, rgb, (depth or {}).get(view))
        ]

    def _find(self, view, rgb, depth):
        rows, columns = np.nonzero(np.ptp(rgb, axis=2) > 128)
        if len(rows):
            box = tuple(map(float, (columns.min(), rows.min(), columns.max() + 1, rows.max() + 1)))
            color = self.names[rgb[rows, columns].mean(0).argmax()]
            position = None if depth is None else (0.0, 0.0, float(depth[rows, columns].mean()))
            yield GroundedObject(0, Role.REFERENT, view, "square", color, 0.5, box, position, position)

    def mask(self, scene, item):
        return np.ptp(self._images[item.view], axis=2) > 128

    def solid(self, scene, item):
        return fit_solid(self.mask(scene, item), self._depth[item.view], self._intrinsics[item.view])

    def ask(self, scene, question, *, after=None):
        if not 0 < len(question.strip()) <= MAX_QUESTION_CHARACTERS:
            raise InputError("the question is empty or too long")
        objects = after._context if after and after._context and question.endswith(" it") else tuple(scene)
        if not objects:
            return Answer(Status.NOT_FOUND, sentence="I see no square.", task=Task.OAQ, question=question)
        verb = next((verb for verb in ("bring", "do not touch") if question.startswith(verb)), "")
        value, task = (verb, "CMD") if verb else (objects[0].color, Task.OAQ)
        return Answer(
            Status.AMBIGUOUS if "maybe" in question else Status.ANSWERED,
            value,
            f"That square is {objects[0].color}.",
            task,
            confidence=0.75,
            objects=objects,
            gestures=(Gesture(objects[0].view, "point", (60.0, 24.0), (-1.0, 0.0), 0.5),),
            question=question,
            _context=objects,
        )


def line(color, question="what colour is that", views=("exo",), **labels):
    """A line of a question file about a square of `color`."""
    return {"images": dict.fromkeys(views, f"{color}.png"), "question": question, **labels}


def write_questions(path, lines):
    for color in PAINTS:
        Image.fromarray(square(color)).save(path.parent / f"{color}.png")
    path.write_text("".join(json.dumps(item) + "\n" for item in lines))
    return path


def eqamx(*arguments, engine=None):
    """Run a command in this process with the stand-in. Bad input is raised, not printed."""
    return CliRunner().invoke(
        app, list(map(str, arguments)), obj=engine or StandInSquareEngine(), catch_exceptions=False
    )

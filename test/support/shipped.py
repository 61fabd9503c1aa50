"""The shipped model and the demo recording, each loaded once for all tests."""

import functools
import json

from eqamx_ros import Engine
from eqamx_ros.core.images import read_image
from eqamx_ros.core.resources import resource


@functools.cache
def engine():
    return Engine.load(device="cpu")


def demo_lines():
    return [json.loads(line) for line in (resource("demo") / "questions.jsonl").read_text().splitlines()]


def images_of(line):
    return {view: read_image(resource("demo") / name) for view, name in line["images"].items()}


@functools.cache
def first_scene():
    return engine().observe(images_of(demo_lines()[0]))

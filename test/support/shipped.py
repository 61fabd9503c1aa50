"""The shipped model and the demo recording, each loaded once for all tests."""

import functools
import json
import os
from pathlib import Path

from eqamx_ros import Engine
from eqamx_ros.core.images import read_image
from eqamx_ros.core.resources import resource
from eqamx_ros.model.encoders.cache import EncoderCache


def load(model=None):
    """An engine that encodes no picture which another test's has encoded."""
    loaded = Engine.load(model, device="cpu")
    loaded.encoders.use_cache(EncoderCache(Path(os.environ["EQAMX_TEST_FEATURES"])))
    return loaded


engine = functools.cache(load)


def demo_lines():
    return [json.loads(line) for line in (resource("demo") / "questions.jsonl").read_text().splitlines()]


def images_of(line):
    return {view: read_image(resource("demo") / name) for view, name in line["images"].items()}


@functools.cache
def first_scene():
    return engine().observe(images_of(demo_lines()[0]))

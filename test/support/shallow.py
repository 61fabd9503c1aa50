"""Frozen encoders of one block each, for tests of plumbing. They have a tenth of the size and of the cost."""

from contextlib import contextmanager

import pytest

from eqamx_ros.model.encoders.towers import Published


@contextmanager
def shallow_towers(*but):
    whole = Published.tower

    def shallow(self, name):
        tower = whole(self, name)
        if name not in ("sentences", *but):
            del tower.stack.blocks[1:]
        return tower

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Published, "tower", shallow)
        patch.setenv("EQAMX_BACKEND", "onnx")
        yield

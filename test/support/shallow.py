"""Frozen encoders of one block each, for tests of plumbing. They have a tenth of the size and of the cost."""

from contextlib import contextmanager

import pytest

from eqamx_ros.model.encoders.towers import Published
from eqamx_ros.training.mask_teacher import MaskTeacher


@contextmanager
def shallow_towers(*but):
    whole = Published.tower

    def shallow(self, name):
        tower = whole(self, name)
        if name not in ("sentences", *but):
            del tower.stack.blocks[1:]
        return tower

    def shallow_teacher(self, *arguments, whole=MaskTeacher.__init__):
        whole(self, *arguments)
        del self._sam.vision_encoder.layers[1:]

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Published, "tower", shallow)
        patch.setattr(MaskTeacher, "__init__", shallow_teacher)
        patch.setenv("EQAMX_BACKEND", "onnx")
        yield

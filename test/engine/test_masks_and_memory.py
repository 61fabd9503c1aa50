"""The shipped model on the demo's table, which has three like pitchers."""

from dataclasses import replace
from functools import partial

import numpy as np
import pytest
from support.shipped import demo_lines, engine, first_scene, images_of

from eqamx_ros.core.errors import InputError
from eqamx_ros.engine.loading import _mask_tower
from eqamx_ros.engine.masks import Segmenter
from eqamx_ros.engine.memory import Memory

POINTED = demo_lines()[0]
EXO = images_of(POINTED)["exo"]


def pitcher():
    return next(item for item in engine().ask(first_scene(), "what is that").objects if item.view == "exo")


def opened(folder):
    return Memory(first_scene().segmenter, engine().recognizer, folder)


def test_the_mask_of_the_blue_pitcher_holds_its_blue_pixels_and_few_others():
    mask, (x0, y0, x1, y1) = engine().mask(first_scene(), pitcher()), POINTED["box"]
    blue = np.zeros(EXO.shape[:2], bool)
    blue[y0:y1, x0:x1] = (EXO[..., 2] > 1.3 * EXO[..., 0])[y0:y1, x0:x1]
    assert mask.dtype == bool
    assert (mask & blue).sum() / (mask | blue).sum() > 0.75
    with pytest.raises(InputError, match="one of an answer's `objects`"):
        engine().mask(first_scene(), POINTED["box"])


def test_encoders_without_sam_2_give_a_rough_mask_and_a_warning(tmp_path):
    rough = Segmenter(engine().network.mask_head, partial(_mask_tower, tmp_path), engine().encoders)
    with pytest.warns(UserWarning, match="masks will be rough.*eqamx download"):
        mask = engine().mask(replace(first_scene(), segmenter=rough, outlines={}), pitcher())
    fine = engine().mask(first_scene(), pitcher())
    assert 0.75 < (mask & fine).sum() / (mask | fine).sum() < 1


def test_a_shown_thing_is_found_after_a_restart_and_one_from_elsewhere_is_not(tmp_path, monkeypatch):
    teapot = demo_lines()[6]
    opened(tmp_path).remember("flux pot", EXO, POINTED["box"])
    opened(tmp_path).remember("wug", images_of(teapot)["exo"], teapot["box"])
    monkeypatch.setattr(engine(), "memory", opened(tmp_path))
    assert engine().ask(first_scene(), "what is that").value == "flux pot"
    assert engine().ask(first_scene(), "is there a flux pot").value == "yes"
    assert engine().ask(first_scene(), "where is the wug").status == "not_found"


def test_a_counterexample_is_no_longer_taken_for_the_thing_that_it_resembles():
    scene, memory = first_scene(), opened(None)
    number = scene.row(pitcher().id)
    x0, y0, x1, y1 = POINTED["box"]
    memory.remember("flux pot", EXO[:, ::-1], (EXO.shape[1] - x1, y0, EXO.shape[1] - x0, y1))
    assert memory.name_of(scene, number) == ("flux pot", pytest.approx(1, abs=0.05))
    memory.rule_out("flux pot", scene, spared=scene.objects.valid)
    assert memory.find(scene, "flux pot").argmax() == number
    memory.rule_out("flux pot", scene, spared=~scene.objects.valid)
    assert memory.name_of(scene, number) is None

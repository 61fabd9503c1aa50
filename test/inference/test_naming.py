import copy
from dataclasses import replace

import pytest
import torch
from support.shipped import demo_lines, engine, first_scene, images_of

from eqamx_ros.core.terms import COLORS
from eqamx_ros.inference.lexicon import Lexicon
from eqamx_ros.inference.naming import SecondLook

NAMES = ("mug", "bowl", "vase")
UNSURE = torch.tensor([0.5, 0.4, 0.1])


class SeesABowl:
    def __init__(self):
        self.crops = []

    def look(self, crop):
        self.crops.append(crop)
        return torch.tensor([0.0, 0.05, 0.0])


def second_look(namer):
    inventory = copy.copy(first_scene().inventory)
    inventory.familiarity, inventory.second_looks = 0.0, {}
    return SecondLook(namer, Lexicon(NAMES, torch.eye(3), None), replace(first_scene(), inventory=inventory))


def test_a_second_look_settles_an_unsure_name_and_is_taken_once():
    look = second_look(namer := SeesABowl())
    assert look.names(0, NAMES, UNSURE).argmax() == look.names(0, NAMES, UNSURE).argmax() == 1
    assert len(namer.crops) == 1


def test_a_sure_name_costs_no_second_look():
    sure = torch.tensor([0.95, 0.04, 0.01])
    assert second_look(namer := SeesABowl()).names(0, NAMES, sure).equal(sure)
    assert not namer.crops


def test_the_real_namer_picks_the_referents_name_from_even_chances():
    answer = engine().ask(first_scene(), "what is that")
    names = (answer.value, "banana", "laptop", "shoe")
    captions = Lexicon(names, torch.stack([engine()._captions.embed(name) for name in names]), None)
    look = SecondLook(engine()._namer, captions, first_scene())
    assert look.names(answer.objects[0].id, names, torch.full((4,), 0.25)).argmax() == 0


def test_a_search_finds_the_referent_by_name_and_colour_from_one_pass_that_is_kept():
    images, passes = {"exo": images_of(demo_lines()[0])["exo"]}, []
    scene, namer = engine().observe(images), engine()._namer
    referent = engine().ask(scene, "what is that").objects[0]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(namer, "survey", lambda *args, run=namer.survey: passes.append(args) or run(*args))
        look = SecondLook(namer, engine()._captions, scene)
        found, absent = look.name_evidence(referent.label), look.name_evidence("bicycle")
        later = SecondLook(namer, engine()._captions, engine().observe(images, previous=scene))
        assert COLORS[later.color_evidence()[referent.id].argmax()] == referent.color
    assert found[referent.id] > max(found.quantile(0.8), absent.max())
    assert len(passes) == 1

import copy
from dataclasses import replace

import torch
from support.shipped import engine, first_scene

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
    assert look.names(0, UNSURE).argmax() == look.names(0, UNSURE).argmax() == 1
    assert len(namer.crops) == 1


def test_a_sure_name_costs_no_second_look():
    sure = torch.tensor([0.95, 0.04, 0.01])
    assert second_look(namer := SeesABowl()).names(0, sure).equal(sure)
    assert not namer.crops


def test_the_real_namer_picks_the_referents_name_from_even_chances():
    answer = engine().ask(first_scene(), "what is that")
    names = (answer.value, "banana", "laptop", "shoe")
    captions = Lexicon(names, torch.stack([engine()._captions.embed(name) for name in names]), None)
    look = SecondLook(engine()._namer, captions, first_scene())
    assert look.names(answer.objects[0].id, torch.full((4,), 0.25)).argmax() == 0

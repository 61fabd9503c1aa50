from types import SimpleNamespace

import numpy as np
import torch

from eqamx_ros.model.words import BODY_NAMES
from eqamx_ros.training.box_labels import UNKNOWN, photo_labels

NAMES = (*BODY_NAMES, "cup", "lamp")
CUP, PERSON = [0.0, 0.0, 0.1, 0.1], [0.3, -0.3, 0.6, 0.4]
# What the detector takes each box for, and where it is.
BOXES = {
    "the cup": ("cup", CUP),
    "its double": ("cup", [0.01, 0.0, 0.1, 0.1]),
    "no cup after all": ("cup", [-0.4, 0.2, -0.3, 0.3]),
    "an unlabelled lamp": ("lamp", [-0.4, -0.3, -0.2, 0.0]),
    "the person": ("person", PERSON),
    "their hand": ("hand", [0.32, 0.0, 0.38, 0.06]),
}


def labels():
    eye = torch.eye(len(NAMES))
    found = SimpleNamespace(
        boxes=torch.tensor([box for _, box in BOXES.values()]),
        vectors=eye[[NAMES.index(name) for name, _ in BOXES.values()]] * 5,
    )
    shows = torch.tensor([0, 0, -1, -1, 1, -1])
    best = torch.tensor([True, False, False, False, True, False])
    view = SimpleNamespace(detections=found, truth=np.array([CUP, PERSON]), shows=shows, best=best)
    example = SimpleNamespace(views={"exo": view}, names=("cup", "person"), crowds=frozenset())
    words = SimpleNamespace(detector=eye, body_names=len(BODY_NAMES))
    table = photo_labels(example, "exo", words, eye[[NAMES.index("cup"), NAMES.index("person")]])
    return {fact: dict(zip(BOXES, column.tolist(), strict=True)) for fact, column in table.items()}


def test_an_unlabelled_thing_is_not_taught_as_background_but_a_false_cup_is():
    assert list(labels()["whole"].values()) == [1, 0, 0, UNKNOWN, 1, 0]


def test_a_person_is_whole_but_no_thing_and_a_hand_is_a_part_of_one():
    assert labels()["thing"]["the person"] == 0
    assert list(labels()["person"].values()) == [0, 0, 0, 0, 1, 1]

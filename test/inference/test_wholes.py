import pytest
import torch

from eqamx_ros.inference.wholes import credit_wholes

WHOLE, PART, ELSEWHERE = (0.0, 0.0, 0.4, 0.4), (0.05, 0.2, 0.35, 0.38), (0.6, 0.6, 0.8, 0.8)
BOXES = torch.tensor([WHOLE, PART, ELSEWHERE])
CHANCES, MERIT = torch.tensor([0.1, 0.5, 0.4]), torch.tensor([3.0, 0.0, 9.0])


def test_a_part_hands_its_chance_to_a_better_whole_and_to_nothing_else():
    chances = credit_wholes(CHANCES, BOXES, torch.eye(3), MERIT)
    assert chances.argmax() == 0
    assert chances[2] == pytest.approx(0.4)
    assert chances.sum() == pytest.approx(1)


def test_one_of_a_row_of_like_things_keeps_its_chance():
    assert credit_wholes(CHANCES, BOXES, torch.eye(3)[[0, 0, 2]], MERIT)[1] >= 0.5


def test_a_thing_is_no_part_of_the_table_that_it_stands_on():
    boxes = torch.tensor([(-1.0, -1.0, 1.0, 1.0), PART, ELSEWHERE])
    assert credit_wholes(CHANCES, boxes, torch.eye(3), MERIT) == pytest.approx(CHANCES)

import torch

from eqamx_ros.model.detector import BOXES, suppress
from eqamx_ros.model.settings import Thresholds


def strip(count):
    """Boxes side by side that do not touch."""
    left = torch.arange(count) / count
    return torch.stack([left, left * 0, left + 0.5 / count, left * 0 + 0.1], 1)


def test_a_double_gives_way_and_moves_the_corners_of_the_box_that_it_doubles():
    boxes = torch.cat([torch.tensor([[0.2, 0.5, 0.6, 0.9], [0.22, 0.5, 0.62, 0.9]]), strip(BOXES)])
    kept, refined = suppress(boxes, torch.cat([torch.tensor([1.0, 0.99]), -torch.rand(BOXES)]), Thresholds())
    assert kept[0] == 0
    assert 1 not in kept
    torch.testing.assert_close(refined[0], torch.tensor([0.21, 0.5, 0.61, 0.9]), atol=1e-3, rtol=0)


def test_a_box_that_has_lost_beats_no_other():
    chain = torch.tensor([[0.0, 0.5, 0.4, 0.9], [0.1, 0.5, 0.5, 0.9], [0.2, 0.5, 0.6, 0.9]])
    kept, _ = suppress(torch.cat([chain, strip(BOXES)]), -torch.arange(BOXES + 3.0), Thresholds())
    assert kept[:2].tolist() == [0, 2]


def test_the_shapes_are_fixed_when_all_boxes_are_one_or_have_no_area():
    for box in ([0.1, 0.1, 0.5, 0.5], [0.3] * 4):
        kept, refined = suppress(torch.tensor([box] * 120), torch.rand(120), Thresholds())
        assert len(kept.unique()) == BOXES
        torch.testing.assert_close(refined, torch.tensor([box] * BOXES))

import torch
from support.demo_table import network

from eqamx_ros.core.program import Ask


def confidences(ask, chances):
    """For answers of these chances, whose referent is surely found and clear."""
    rows = torch.nn.functional.pad(chances[:, None], (0, 2), value=1.0)
    return network().calibration(torch.tensor([ask]), rows).sigmoid()


def test_confidence_rises_with_the_answers_chance_and_renders_alone_never_raise_it():
    chances = torch.linspace(0.05, 0.95, 10)
    for ask in Ask:
        assert (confidences(ask, chances).diff() > 0).all(), ask
    assert (confidences(Ask.COLOR, chances) <= chances + 1e-6).all()

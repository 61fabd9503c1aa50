import math

import pytest
import torch

from eqamx_ros.model.fusion import AttentionFusion
from eqamx_ros.model.quantizer import Quantizer


@pytest.fixture
def quantizer():
    quantizer = Quantizer(dim=4, groups=2, codes=2, beta=0.25)
    quantizer.codebooks.data = torch.tensor([[[0.0, 0.0], [2.0, 2.0]], [[1.0, 0.0], [-1.0, 0.0]]])
    return quantizer


def test_each_segment_becomes_the_nearest_code_of_its_own_codebook(quantizer):
    quantized, indices, _ = quantizer(torch.tensor([[1.5, 2.0, 0.5, 1.0], [0.0, 1.0, -3.0, 0.0]]))
    assert indices.tolist() == [[1, 0], [0, 1]]
    assert quantized.tolist() == [[2, 2, 1, 0], [0, 0, -1, 0]]


def test_the_loss_pulls_codes_fully_and_commits_segments_by_beta(quantizer):
    embedding = torch.tensor([1.5, 2.0, 0.5, 1.0], requires_grad=True)
    loss = quantizer(embedding)[2]
    loss.backward()
    # The squared distances are 0.25 and 1.25, averaged over the two groups.
    assert loss.item() == pytest.approx(1.25 * 0.75)
    assert embedding.grad.tolist() == pytest.approx([-0.125, 0, -0.125, 0.25])
    assert quantizer.codebooks.grad.flatten().tolist() == pytest.approx([0, 0, 0.5, 0, 0.5, -1, 0, 0])


def test_a_tasks_gradient_passes_straight_through(quantizer):
    embedding = torch.zeros(4, requires_grad=True)
    (quantizer(embedding)[0] @ torch.tensor([1.0, 2, 3, 4])).backward()
    assert embedding.grad.tolist() == [1, 2, 3, 4]


def test_an_unused_code_moves_onto_the_data_and_a_used_one_stays(quantizer):
    quantizer.usage.copy_(torch.tensor([[1.0, 0.0], [0.5, 0.5]]))
    batch = torch.tensor([[0.1, 0.2, 1.0, 0.0]])
    quantizer.revive(batch, quantizer(batch)[1])
    assert quantizer.codebooks.flatten().tolist() == pytest.approx([0, 0, 0.1, 0.2, 1, 0, -1, 0])


def test_codebooks_must_divide_the_embedding():
    with pytest.raises(ValueError, match="3 codebooks"):
        Quantizer(dim=8, groups=3, codes=4)


def test_fusion_weighs_present_views_by_the_softmax_of_their_scores():
    fusion = AttentionFusion(2)
    fusion.score.weight.data = torch.tensor([[1.0, 0.0]])
    views = torch.tensor([[math.log(3), 4.0], [0.0, 8.0], [9.0, 9.0]])
    fused, weights = fusion(views, torch.tensor([True, True, False]))
    assert weights.tolist() == pytest.approx([0.75, 0.25, 0])
    assert fused.tolist() == pytest.approx([0.75 * math.log(3), 5])

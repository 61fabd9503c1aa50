"""Section 6's equations, against values worked out by hand and against plain loops."""

import math
import runpy
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import torch

from eqamx_ros.model.torchscript import from_torchscript, to_torchscript
from eqamx_ros.paper.training.learning import FrozenLearning, network_options
from eqamx_ros.paper.training.recipe import read_paper_recipe
from eqamx_ros.paper.vq_fusion import PaperNetwork, VQFusion

ANSWERS = {"EP": ["no", "yes"], "OC": ["0", "1", "2", "3"]}
VIEWS = torch.tensor([[[0.9, 0.2], [0.1, 1.5]]])


@pytest.fixture
def adapter():
    adapter = VQFusion(2, codebooks=2, codes=2, beta=0.5)
    adapter.quantizer.codebooks.data = torch.tensor([[[0.0], [1.0]], [[0.0], [2.0]]])
    adapter.attention.score.weight.data = torch.tensor([[math.log(2), 0.0]])
    return adapter


def learning_of(rows=4, **changes):
    recipe = replace(read_paper_recipe("clip"), embedding=8, codebooks=2, dropout=0.0, **changes)
    torch.manual_seed(0)
    table = {
        "visual": torch.randn(rows, 3, 5),
        "verbal": torch.randn(rows, 6),
        "task": torch.arange(rows) % 2,
    }
    table["answer"] = torch.ones(rows, dtype=torch.long)
    return FrozenLearning(PaperNetwork(**network_options(recipe, 5, 6, ANSWERS)), recipe, table).eval(), table


def test_views_are_quantized_and_the_words_join_them_as_they_are(adapter):
    fusion = adapter(VIEWS, verbal=torch.tensor([[2.0, 0.7]]))
    # The views become (1, 0) and (0, 2). With the words, the scores are ln 2, 0 and ln 4.
    assert fusion.codes.tolist() == [[1, 0], [0, 1]]
    assert fusion.weights[0].tolist() == pytest.approx([2 / 7, 1 / 7, 4 / 7])
    assert fusion.fused[0].tolist() == pytest.approx([10 / 7, 4.8 / 7])
    # Squared distances of 0.01, 0.04, 0.01 and 0.25, once for the codes and half again for commitment.
    assert fusion.loss.item() == pytest.approx(1.5 * 0.31 / 4)


def test_an_absent_modality_counts_for_nothing_even_if_it_is_not_a_number(adapter):
    broken = torch.cat([VIEWS, torch.full((1, 1, 2), math.nan)], 1)
    masked, alone = adapter(broken, present=torch.tensor([[True, True, False]])), adapter(VIEWS)
    assert torch.allclose(masked.fused, alone.fused)
    assert masked.loss == alone.loss


def test_without_codebooks_it_only_attends(adapter):
    plain = VQFusion(2, codebooks=0)
    plain.attention = adapter.attention
    fusion, share = plain(VIEWS), 2**0.9 / (2**0.9 + 2**0.1)
    assert fusion.fused[0].tolist() == pytest.approx([0.1 + 0.8 * share, 1.5 - 1.3 * share])
    assert fusion.loss == 0


@pytest.mark.parametrize("groups", [2, 4, 8, 16])
def test_it_equals_the_equations_written_as_loops(groups):
    torch.manual_seed(groups)
    adapter, views, words = VQFusion(32, groups, codes=5, beta=0.3), torch.randn(1, 3, 32), torch.randn(1, 32)
    books, w = (
        adapter.quantizer.codebooks.detach().numpy(),
        adapter.attention.score.weight.detach().numpy()[0],
    )
    members, loss = [], 0
    for view in views[0].numpy():
        chosen = []
        for segment, book in zip(np.split(view, groups), books, strict=True):
            chosen.append(book[np.argmin([np.linalg.norm(segment - code) for code in book])])
            loss += 1.3 / groups * np.linalg.norm(segment - chosen[-1]) ** 2 / 3
        members.append(np.concatenate(chosen))
    members.append(words[0].numpy())
    gammas = [math.exp(w @ member) for member in members]
    fused = sum(gamma / sum(gammas) * member for gamma, member in zip(gammas, members, strict=True))
    fusion = adapter(views, words)
    assert fusion.fused[0].tolist() == pytest.approx(fused.tolist(), abs=1e-5)
    assert fusion.loss.item() == pytest.approx(loss, rel=1e-5)


def test_the_loss_weighs_each_questions_own_head_and_the_vq_loss():
    learning, table = learning_of(task_weight=3.0, vq_weight=0.5)
    for head in learning.network.heads:
        head[-1].weight.data.zero_()
        head[-1].bias.data.zero_()
    losses, fusion = learning.losses(table), learning.network(table["visual"], table["verbal"])[2]
    assert losses["task"].item() == pytest.approx(3 * (math.log(2) + math.log(4)) / 2)
    assert losses["vq"].item() == pytest.approx(0.5 * fusion.loss.item())


def test_the_router_trains_no_part_of_the_papers_model():
    learning, table = learning_of()
    learning.losses(table)["router"].backward()
    moved = {name for name, weight in learning.network.named_parameters() if weight.grad is not None}
    assert moved == {"router.weight", "router.bias"}


def test_the_rate_restarts_after_four_epochs_and_then_after_eight():
    setup = learning_of(rows=4, batch=2, lr=1.0, epoch_steps=0)[0].configure_optimizers()
    rates = []
    for _ in range(25):
        rates.append(setup["optimizer"].param_groups[0]["lr"])
        setup["optimizer"].step()
        setup["lr_scheduler"]["scheduler"].step()
    assert [rates[2 * epoch] for epoch in (0, 2, 4, 8, 12)] == pytest.approx([1, 0.5, 1, 0.5, 1])


def test_calibration_brings_an_overconfident_head_down_to_its_accuracy():
    learning, table = learning_of(rows=80)
    head = learning.network.heads[0][-1]
    head.weight.data.zero_()
    head.bias.data = torch.tensor([0.0, 5.0])
    table["answer"][:20] = 0  # a quarter of EP's
    learning.calibrate(table)
    assert learning.predict(table)[0].softmax(1)[0, 1].item() == pytest.approx(0.75, abs=0.02)


@pytest.mark.parametrize("views", [0, 1, 3])
def test_torchscript_equals_eager(views):
    learning, table = learning_of()
    graph = from_torchscript(to_torchscript(learning.network), torch.device("cpu"))
    inputs = table["visual"][:, :views], table["verbal"]
    assert torch.allclose(
        torch.cat(graph(*inputs)[0], 1), torch.cat(learning.network(*inputs)[0], 1), atol=1e-6
    )


@pytest.mark.parametrize("recogniser", ["Hamlet", "Mumu"])
def test_the_examples_recognisers_learn_through_the_codebooks(recogniser):
    example = runpy.run_path(Path(__file__).parents[2] / "examples" / "activity_recognition.py")
    torch.manual_seed(0)
    activities = torch.arange(40) % 4
    split = 0.1 * torch.randn(40, 2, 10, 3) + activities[:, None, None, None] - 1.5, activities
    assert example["f1_after_training"](example[recogniser](8), split, split, steps=30) > 90

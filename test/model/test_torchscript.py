import re
import shutil
import zipfile

import pytest
import torch
from support.demo_table import network, views
from support.shipped import demo_lines, engine, first_scene
from torch.utils._pytree import tree_leaves, tree_map

from eqamx_ros.core.resources import resource
from eqamx_ros.core.writer import write_program
from eqamx_ros.engine import loading
from eqamx_ros.model.config import GRAPH, ModelConfig
from eqamx_ros.model.mask import GRID, MASK_SIDE
from eqamx_ros.model.torchscript import from_torchscript, unprofiled

CPU = torch.device("cpu")


@pytest.fixture(autouse=True)
def _as_the_engine_runs_it():
    with torch.no_grad(), unprofiled():
        yield


def programs():
    solver = engine().solver(first_scene())
    return [solver.tensors(write_program(engine().read(line["question"])[0])) for line in demo_lines()]


def assert_same(first, second):
    torch.testing.assert_close(tree_leaves(first), tree_leaves(second), atol=1e-4, rtol=1e-4)


def test_torchscript_perceives_and_answers_as_eager_does():
    scripted, eager = engine().network, network()
    for cameras in (("exo",), ("ego", "exo", "top")):
        assert_same(scripted.perceive(views(cameras)), eager.perceive(views(cameras)))
    for program in programs():
        assert_same(
            scripted.answer(first_scene().objects, program), eager.answer(first_scene().objects, program)
        )


def test_the_shipped_readers_and_mask_head_equal_eager():
    torch.manual_seed(0)
    patches, tokens = torch.randn(1, 384, 8, 10), (torch.randn(1, 6, 384), torch.ones(1, 6, dtype=torch.bool))
    crop = (
        torch.randint(256, (1, MASK_SIDE, MASK_SIDE, 3), dtype=torch.uint8),
        torch.randn(1, 384, GRID, GRID),
    )
    inputs = dict.fromkeys(("gesture_reader", "hand_reader", "face_reader"), (patches,))
    for name, arguments in (inputs | {"question_reader": tokens, "mask_head": crop}).items():
        assert_same(getattr(engine().network, name)(*arguments), getattr(network(), name)(*arguments))


def test_the_graphs_name_no_device():
    """They may ask a tensor where it is, but put none anywhere."""
    with zipfile.ZipFile(resource("models") / GRAPH) as archive:
        code = [archive.read(name).decode() for name in archive.namelist() if name.endswith(".py")]
    assert any("class Executor" in text for text in code)
    assert not [text for text in code if re.search(r"(?<!is_)cpu|cuda|torch\.device\(", text)]
    assert not [text for text in code if "torch.tensor(" in text], "a CUDA graph cannot copy from the host"


def test_both_calls_have_fixed_shapes_and_never_wait_for_the_device():
    """The meta device holds no values to wait for, and like a GPU it refuses a tensor left on the CPU."""
    meta = from_torchscript((resource("models") / GRAPH).read_bytes(), torch.device("meta"))
    inputs, program = tree_map(lambda tensor: tensor.to("meta"), (views(), programs()[0]))
    objects = meta.perceive(inputs)
    expected = first_scene().objects, engine().network.answer(first_scene().objects, programs()[0])
    assert [
        (out.device.type, out.shape) for out in tree_leaves((objects, meta.answer(objects, program)))
    ] == [("meta", out.shape) for out in tree_leaves(expected)]


def test_a_torch_that_cannot_read_the_graph_runs_the_same_weights_eagerly(tmp_path):
    folder = shutil.copytree(resource("models"), tmp_path / "model")
    (folder / GRAPH).write_bytes(b"from a later torch")
    config = ModelConfig.read(folder)
    config.checksums[GRAPH] = loading.checksum(b"from a later torch")
    fallen_back = loading.load_network(folder, config, CPU)
    assert not isinstance(fallen_back, torch.jit.ScriptModule)
    objects = fallen_back.perceive(views())
    assert_same(objects, engine().network.perceive(views()))
    assert_same(fallen_back.answer(objects, programs()[0]), engine().network.answer(objects, programs()[0]))

import re
import shutil
import zipfile

import pytest
import torch
from support.shipped import demo_lines, engine, first_scene, images_of
from torch.utils._pytree import tree_leaves, tree_map

from eqamx_ros.core.resources import resource
from eqamx_ros.inference import loading
from eqamx_ros.inference.parts import Parts
from eqamx_ros.model.config import GRAPH, ModelConfig
from eqamx_ros.model.torchscript import from_torchscript, to_torchscript

CPU = torch.device("cpu")
PARTS = (
    "read_question",
    "read_gesture",
    "read_hand",
    "looks",
    "screen",
    "encode",
    "fuse",
    "geometry",
    "match",
    "reason",
    "calibrate",
)


@pytest.fixture(scope="module")
def eager():
    return loading.load_eager(resource("models"), ModelConfig.read(resource("models")))


@pytest.fixture(scope="module")
def calls():
    """What the shipped TorchScript was given, and gave back, while answering real questions."""
    recorded = {name: [] for name in PARTS}

    def spy(name, part):
        def call(*inputs):
            recorded[name].append((inputs, part(*inputs)))
            return recorded[name][-1][1]

        return call

    with pytest.MonkeyPatch.context() as patch:
        for name in PARTS:
            patch.setattr(engine()._parts, name, spy(name, getattr(engine()._parts, name)))
        scene = engine().observe(images_of(demo_lines()[0]))
        for line in demo_lines():
            engine().ask(scene, line["question"])
    return recorded


@pytest.mark.parametrize("name", PARTS)
def test_the_shipped_torchscript_equals_eager(name, eager, calls):
    assert calls[name]
    for inputs, scripted in calls[name]:
        torch.testing.assert_close(
            tree_leaves(getattr(Parts(eager, CPU), name)(*inputs)), tree_leaves(scripted)
        )


def test_a_fresh_export_equals_the_shipped_one(eager, calls):
    fresh = Parts(from_torchscript(to_torchscript(eager), CPU), CPU)
    for name in PARTS:
        inputs, shipped = calls[name][0]
        torch.testing.assert_close(tree_leaves(getattr(fresh, name)(*inputs)), tree_leaves(shipped))


def test_the_graphs_name_no_device():
    with zipfile.ZipFile(resource("models") / GRAPH) as archive:
        code = [archive.read(name).decode() for name in archive.namelist() if name.endswith(".py")]
    assert any("class Reasoner" in text for text in code)
    assert not [text for text in code if re.search(r"cpu|cuda|torch\.device\(", text)]


def test_the_graphs_run_on_a_device_they_were_not_exported_on(calls):
    """The meta device, like a GPU, refuses to mix with a tensor that was left on the CPU."""
    network = from_torchscript((resource("models") / GRAPH).read_bytes(), torch.device("meta"))
    parts = {
        "read_gesture": network.gesture_reader,
        "screen": network.screening,
        "encode": network.appearance,
    }
    parts |= {"geometry": network.geometry, "match": network.matcher, "reason": network.reasoner}
    for name, part in parts.items():
        inputs, expected = calls[name][0]
        with torch.no_grad():
            outputs = tree_leaves(part(*tree_map(lambda tensor: tensor.to("meta"), inputs)))
        assert [(out.device.type, out.shape) for out in outputs] == [
            ("meta", out.shape) for out in tree_leaves(expected)
        ]


def test_a_torch_that_cannot_read_the_graph_runs_the_same_weights_eagerly(tmp_path, eager):
    folder = shutil.copytree(resource("models"), tmp_path / "model")
    (folder / GRAPH).write_bytes(b"from a later torch")
    config = ModelConfig.read(folder)
    config.checksums[GRAPH] = loading.checksum(b"from a later torch")
    torch.testing.assert_close(loading.load_network(folder, config, CPU).state_dict(), eager.state_dict())


def test_appearance_reaches_the_reasoner_only_as_codes(eager):
    codebooks = eager.appearance.quantizer.codebooks
    for percept in first_scene().inventory.percepts.values():
        segments = percept.codes.unflatten(1, (len(codebooks), -1))
        assert (segments[:, :, None] - codebooks).abs().amax(-1).amin(-1).max() < 1e-4

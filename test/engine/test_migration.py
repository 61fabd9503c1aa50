"""Format 1 models open, and keep what they were taught.

The old model is put together here, from the shipped weights under format 1's keys. The vectors in
`format_1_wug.safetensors` are real: the last release of format 1 was taught that the demo's blue pitcher,
in table_exo.jpg, is a "wug".
"""

import json
from dataclasses import replace
from pathlib import Path

import pytest
import torch
from safetensors.torch import load_file, save, save_file
from support import shipped
from torch import nn

from eqamx_ros.core.errors import ModelError
from eqamx_ros.core.images import read_image
from eqamx_ros.core.resources import resource
from eqamx_ros.core.terms import COLORS
from eqamx_ros.engine import migration
from eqamx_ros.engine.loading import checksum, load_model, open_model
from eqamx_ros.model.config import CONFIG, ENCODERS, VOCABULARY, WEIGHTS, ModelConfig
from eqamx_ros.model.encoders.glosses import COLOR_NAMES
from eqamx_ros.model.torchscript import write_torchscript
from eqamx_ros.training.export import export

CPU = torch.device("cpu")
NAMES = ModelConfig.read(resource("models")).options["names"]
SHIPPED = load_file(resource("models") / WEIGHTS)
WUG = load_file(Path(__file__).with_name("format_1_wug.safetensors"))
RENAMED = {
    "vq_fusion.color_encoder.": "appearance.color_encoder.",
    "vq_fusion.color_head.": "appearance.color_head.",
    "pointing.judges.": "geometry.aims.",
}


def untaught():
    """The options and the weights of a format 1 model."""
    weights = {key: tensor for key, tensor in SHIPPED.items() if key.split(".")[0].endswith("_reader")}
    for new, old in RENAMED.items():
        weights |= {key.replace(new, old): tensor for key, tensor in SHIPPED.items() if key.startswith(new)}
    for key in [key for key in weights if key.startswith("geometry.") and key.endswith(".entry.0.weight")]:
        # Familiarity came before the person's share, which came before the view's 27 features.
        before, after = weights[key].tensor_split([-28], 1)
        weights[key] = torch.cat([before, torch.full((len(before), 1), 9.0), after], 1)
    for table in ("codebooks", "usage"):
        weights[f"appearance.quantizer.{table}"] = SHIPPED[f"vq_fusion.adapter.quantizer.{table}"]
    weights |= {
        "probes": SHIPPED["words.detector"],
        "color_probes": SHIPPED["words.detector_colors"],
        "captions": torch.cat([SHIPPED["words.namer_colors"], SHIPPED["words.namer"]]).half(),
        "reasoner.presence": torch.ones(2),
    }
    options = {"probes": list(NAMES), "captions": [*COLOR_NAMES, *NAMES], "quantize": True}
    return options, {key: tensor.clone() for key, tensor in weights.items()}


def taught():
    """The same with a new name, with blue called brown, and with other judges of pointing."""
    options, weights = untaught()
    for table in ("probes", "captions"):
        options[table].append("wug")
        weights[table] = torch.cat([weights[table], WUG[table][None]])
    swapped = [COLORS.index("blue"), COLORS.index("brown")]
    for key in ("appearance.color_head.2.weight", "appearance.color_head.2.bias", "color_probes", "captions"):
        weights[key][swapped] = weights[key][swapped[::-1]]
    weights["geometry.aims.0.exit.weight"] *= 1.1
    return options, weights


def config_text(options, checksums):
    fields = {"kind": "grounded", "encoders": ENCODERS, "options": options, "checksums": checksums}
    return json.dumps(fields | {"format_version": 1})


def write_folder(folder, options, weights):
    folder.mkdir()
    (folder / WEIGHTS).write_bytes(save(weights))
    (folder / CONFIG).write_text(config_text(options, {WEIGHTS: checksum(save(weights))}))
    (folder / VOCABULARY).write_text((resource("config") / VOCABULARY).read_text() + "wug\n")
    return folder


def module_of(weights):
    root = nn.Module()
    for key, tensor in weights.items():
        *path, leaf = key.split(".")
        module = root
        for name in path:
            if name not in dict(module.named_children()):
                module.add_module(name, nn.Module())
            module = module.get_submodule(name)
        module.register_buffer(leaf, tensor)
    return root


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return write_folder(tmp_path_factory.mktemp("format_1") / "taught", *taught())


def test_a_fine_tuned_model_gives_its_taught_name_and_colour_and_its_folder_is_untouched(folder):
    before = contents(folder)
    engine = shipped.load(folder)
    scene = engine.observe({"exo": read_image(resource("demo") / "table_exo.jpg")})
    assert engine.ask(scene, "what is that").value == "wug"
    assert engine.ask(scene, "what colour is that").value == "brown"
    assert contents(folder) == before


def test_taught_judges_lose_only_their_input_for_familiarity(folder):
    config, network = load_model(folder, CPU)
    assert config.format_version == 2
    assert config.options["names"] == [*NAMES, "wug"]
    judges = {key: tensor for key, tensor in network.state_dict().items() if key.startswith("pointing.")}
    scaled = "pointing.judges.0.exit.weight"
    expected = {key: SHIPPED[key] for key in judges} | {scaled: SHIPPED[scaled] * 1.1}
    torch.testing.assert_close(judges, expected)


def test_parts_that_are_as_released_give_way_to_the_shipped_ones(tmp_path, monkeypatch):
    options, weights = untaught()
    for part in list(migration.RELEASED):
        next(tensor for key, tensor in weights.items() if key.startswith(part)).add_(1)
        monkeypatch.setitem(migration.RELEASED, part, migration.digest(weights, part))
    _, network = load_model(write_folder(tmp_path / "old", options, weights), CPU)
    torch.testing.assert_close(network.state_dict(), SHIPPED, atol=1e-3, rtol=0)


def test_of_a_name_that_stands_twice_the_last_counts(tmp_path):
    options, weights = untaught()
    options["probes"].insert(0, "mug")
    weights["probes"] = torch.cat([WUG["probes"][None], weights["probes"]])
    _, network = load_model(write_folder(tmp_path / "old", options, weights), CPU)
    torch.testing.assert_close(network.words.detector, SHIPPED["words.detector"])


def test_a_bundle_gives_the_network_of_its_folder_and_keeps_its_own_towers(folder, tmp_path):
    (options, weights), tower = taught(), nn.Linear(2, 2)
    weights["appearance.color_encoder.place"] = torch.zeros(3, 16, 16)  # TorchScript saves every buffer
    texts = {VOCABULARY: "mug\nwug\n", CONFIG: config_text(options, {})}
    write_torchscript(
        nn.ModuleDict({"network": module_of(weights), "boxes": tower}), tmp_path / "old.pt", texts
    )
    model, (config, network) = open_model(tmp_path / "old.pt", CPU, None), load_model(folder, CPU)
    assert (model.config, model.names) == (config, ("mug", "wug"))
    torch.testing.assert_close(model.network.state_dict(), network.state_dict())
    torch.testing.assert_close(model.towers.tower("boxes").weight, tower.weight)


def test_a_finished_run_is_exported_in_todays_format_and_an_unfinished_one_is_refused(folder, tmp_path):
    (options, weights), run = taught(), tmp_path / "run"
    run.mkdir()
    (run / "recipe.yaml").write_text("seed: 0\n")
    (run / CONFIG).write_text(config_text(options, {}))
    save_file({key: weights[key] for key in weights if "." not in key}, run / "probes.safetensors")
    with pytest.raises(ModelError, match=r"format 1 run whose gesture_reader\.safetensors is missing"):
        export(run, ModelConfig.read(run), tmp_path / "model")
    for name, part in module_of(weights).named_children():
        save_file(part.state_dict(), run / f"{name}.safetensors")
    export(run, ModelConfig.read(run), tmp_path / "model")
    config, network = load_model(folder, CPU)
    assert replace(ModelConfig.read(tmp_path / "model"), checksums={}) == config
    torch.testing.assert_close(load_file(tmp_path / "model" / WEIGHTS), network.state_dict())


@pytest.mark.parametrize("lost", ["captions", "geometry.aims.", "hand_reader."])
def test_weights_that_lack_a_part_are_refused(tmp_path, lost):
    options, weights = taught()
    kept = {key: tensor for key, tensor in weights.items() if not key.startswith(lost)}
    with pytest.raises(ModelError, match="do not fit its config"):
        load_model(write_folder(tmp_path / "old", options, kept), CPU)

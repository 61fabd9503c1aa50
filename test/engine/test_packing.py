import itertools
import json
import os
import shutil
import subprocess
import sys
import zipfile

import numpy as np
import pytest
import torch
from support.shallow import shallow_towers
from support.shipped import demo_lines, images_of
from typer.testing import CliRunner

from eqamx_ros import Engine
from eqamx_ros.cli.main import app
from eqamx_ros.core.errors import InputError, ModelError
from eqamx_ros.core.resources import resource
from eqamx_ros.engine import packing
from eqamx_ros.engine.memory_files import Showing, write_showing
from eqamx_ros.model.detector import BOXES
from eqamx_ros.model.export import reader_programs, tower_programs, write_programs

ALONE = """
import json, sys
sys.modules.update(transformers=None, huggingface_hub=None, onnxruntime=None)
from eqamx_ros import Engine
from eqamx_ros.core.images import read_image
from pathlib import Path
engine = Engine.load(sys.argv[1], device="cpu")
answer = engine.ask(engine.observe({"exo": read_image(Path(sys.argv[2]))}), "is there a kazoo")
print(json.dumps([answer.value, answer.confidence]))
"""


@pytest.fixture(scope="module", autouse=True)
def _shallow_towers():
    with shallow_towers():
        yield


@pytest.fixture(scope="module")
def bundle(tmp_path_factory):
    path = tmp_path_factory.mktemp("bundle") / "model.pt"
    model = shutil.copytree(resource("models"), path.with_name("taught"))
    write_showing(model / "memory", Showing.cut("flux pot", images_of(demo_lines()[0])["exo"], (0, 0, 9, 9)))
    CliRunner().invoke(
        app, ["export", str(model), "--format", "bundle", "--out", str(path)], catch_exceptions=False
    )
    yield path
    path.unlink()


def test_a_bundle_answers_as_its_folder_does_with_neither_transformers_nor_the_hub(bundle):
    def ask(engine):
        answer = engine.ask(engine.observe({"exo": images_of(demo_lines()[0])["exo"]}), "is there a kazoo")
        return [answer.value, answer.confidence]

    command = [sys.executable, "-c", ALONE, bundle, resource("demo") / "table_exo.jpg"]
    alone = subprocess.run(
        command, capture_output=True, check=True, env=os.environ | {"EQAMX_BACKEND": "plain"}
    )
    folder = Engine.load(device="cpu")
    expected = pytest.approx(ask(folder), abs=0.01)
    assert json.loads(alone.stdout) == expected
    bundled = Engine.load(bundle, device="cpu")
    assert (ask(bundled), bundled.memory.names) == (expected, ("flux pot",))
    crop, box = images_of(demo_lines()[0])["exo"], np.array(demo_lines()[0]["box"], float)
    ours, theirs = (each._segmenter.outline(crop, box).logits for each in (bundled, folder))
    assert ours == pytest.approx(theirs, abs=1e-3)


def test_a_bundle_names_no_device_and_no_path_of_this_machine(bundle):
    with zipfile.ZipFile(bundle) as archive:
        code = "".join(archive.read(name).decode() for name in archive.namelist() if name.endswith(".py"))
        assert not [name for name in archive.namelist() if "debug" in name]
    assert "class BoxTower" in code
    assert "torch.device(" not in code


@pytest.mark.parametrize("damage", ["cut short", "one byte"])
def test_a_damaged_bundle_is_refused(tmp_path, damage):
    with zipfile.ZipFile(path := tmp_path / "model.pt", "w") as archive:
        for name in ("extra/config.json", "extra/vocabulary.txt", "data/0"):
            archive.writestr(f"archive/{name}", "weights" if "data" in name else "")
    content = path.read_bytes()
    path.write_bytes(content[:-30] if damage == "cut short" else content.replace(b"weights", b"weighty"))
    with pytest.raises(ModelError, match="no whole bundle"):
        Engine.load(path)


def test_a_bundle_replaces_no_file_unasked(bundle):
    result = CliRunner().invoke(app, ["export", "--format", "bundle", "--out", str(bundle)])
    assert isinstance(result.exception, InputError)
    assert "--force" in str(result.exception)


def test_exported_programs_take_other_sizes_and_equal_eager(tmp_path):
    model = packing._eager_model(resource("models"), None)
    first_parts = itertools.islice(reader_programs(model.network), 2)
    write_programs(tmp_path, [*first_parts, *tower_programs(model.towers, ["patches"])], {})
    pictures = torch.randint(256, (3, 70, 126, 3), dtype=torch.uint8)
    (exported,) = torch.export.load(tmp_path / "towers/patches.pt2").module()(pictures)
    torch.testing.assert_close(exported, model.towers.tower("patches")(pictures), atol=1e-3, rtol=0)
    features, mask = torch.randn(1, 48, 384), torch.arange(48)[None] < 5
    logits = torch.export.load(tmp_path / "parts/read_question.pt2").module()(features, mask)[:2]
    torch.testing.assert_close(
        logits,
        tuple(model.network.question_reader(features[:, :5], mask[:, :5]))[:2],
        atol=1e-3,
        rtol=0,
    )


def test_the_exported_perceive_gives_a_row_for_each_box():
    model = packing._eager_model(resource("models"), None)
    name, program = next(packing.network_programs(model, cameras=[1]))  # `answer` takes a minute to trace
    members, valid, *_ = program.module()(*program.example_inputs[0])
    assert (name, members.shape, bool(valid.all())) == ("network/perceive_1", (BOXES, 3), True)

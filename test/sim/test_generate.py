import json
import sys
from types import SimpleNamespace

import numpy as np
import pyarrow.parquet as pq
import pytest
from PIL import Image
from support.tabletop import solve
from typer.testing import CliRunner

from eqamx_ros.cli.main import app
from eqamx_ros.core.errors import InputError
from eqamx_ros.data.dataset import Dataset
from eqamx_ros.data.questions import read_questions
from eqamx_ros.sim.generate import GenerationResult, generate_split
from eqamx_ros.sim.world.layout import make_world
from eqamx_ros.sim.world.sight import sight


@pytest.fixture(autouse=True)
def stage(monkeypatch):
    """Stands in for the renderer, which has its own tests, and can be interrupted."""

    class FlatRenderer:
        shots_left = 1000

        def __init__(self, world):
            self.world = world

        def __enter__(self):
            return self

        def __exit__(self, *_):
            pass

        def shoot(self, camera):
            FlatRenderer.shots_left -= 1
            if FlatRenderer.shots_left < 0:
                raise KeyboardInterrupt
            rgb = np.full((6, 8, 3), self.world.seed % 256, np.uint8)
            return SimpleNamespace(
                rgb=rgb, labels=np.eye(6, 8, dtype=np.uint8), sighting=sight(self.world, camera)
            )

    monkeypatch.setitem(sys.modules, "eqamx_ros.sim.render.renderer", SimpleNamespace(Renderer=FlatRenderer))
    return FlatRenderer


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture
def whole(tmp_path):
    generate_split(tmp_path / "whole", "test", 4, 7)
    return tmp_path / "whole"


def test_scenes_and_questions_read_back_as_they_were_made(whole):
    dataset = Dataset(whole)
    scenes = {record.name: record for record in dataset.scenes("test")}
    assert [record.world for record in scenes.values()] == [
        make_world(7, index, "test") for index in range(4)
    ]
    assert (np.array(Image.open(scenes["test-000000"].labels_path("top"))) == np.eye(6, 8)).all()
    rows = dataset.questions("test")
    assert len(rows) == 4 * 24
    for row in rows:
        truth = solve(scenes[row.scene].world, scenes[row.scene].sightings, row.query)
        assert (row.status, "".join(row.answers[:1]), row.referent) == (
            truth.status,
            truth.value,
            truth.referent,
        )
    objects = pq.read_table(whole / "test" / "objects.parquet")
    assert objects["category"].to_pylist() == [t.category for s in scenes.values() for t in s.world.things]
    assert objects.schema.metadata[b"format_version"] == b"1"


def test_question_files_split_the_answerable_from_the_ambiguous(whole):
    dataset = Dataset(whole)
    scenes = {record.name: record for record in dataset.scenes("test")}
    rows = [row for row in dataset.questions("test") if row.status == "answered"]
    for row, question in zip(rows, read_questions(whole / "test.jsonl"), strict=True):
        assert (question.text, question.expected.answers) == (row.text, row.answers)
        assert all(path.is_file() for path in question.images.values())
        if row.referent is not None:
            box = scenes[row.scene].sightings[question.expected.view].boxes[row.referent]
            assert question.expected.box == pytest.approx(box, abs=0.06)
    statuses = [question.expected.status for question in read_questions(whole / "test_ambiguous.jsonl")]
    assert statuses == ["ambiguous"] * (4 * 24 - len(rows))


def test_an_interrupted_run_resumes_to_the_same_bytes(whole, tmp_path, stage):
    stage.shots_left = 7
    with pytest.raises(KeyboardInterrupt):
        generate_split(tmp_path / "cut", "test", 4, 7)
    assert len(Dataset(tmp_path / "cut").scenes("test")) == 2
    with pytest.raises(InputError, match="run `eqamx generate` again"):
        Dataset(tmp_path / "cut").questions("test")
    stage.shots_left = 6
    assert generate_split(tmp_path / "cut", "test", 4, 7) == GenerationResult(2, 0, 4)
    assert contents(tmp_path / "cut") == contents(whole)


def test_shards_and_extension_give_the_same_bytes(whole, tmp_path):
    assert generate_split(tmp_path / "parts", "test", 1, 7) == GenerationResult(1, 0, 1)
    assert generate_split(tmp_path / "parts", "test", 4, 7, (1, 2)) == GenerationResult(2, 1, 0)
    assert generate_split(tmp_path / "parts", "test", 4, 7, (0, 2)) == GenerationResult(1, 0, 4)
    assert contents(tmp_path / "parts") == contents(whole)


def test_a_complete_split_is_rewritten_from_its_records_and_never_shrinks(whole, monkeypatch):
    before = contents(whole)
    (whole / "test.jsonl").unlink()
    monkeypatch.delattr("eqamx_ros.sim.generate.make_world")
    assert generate_split(whole, "test", 2, 7) == GenerationResult(0, 0, 4)
    assert contents(whole) == before


def test_splits_share_a_folder(whole):
    result = CliRunner().invoke(app, ["generate", "--scenes", "1", "--seed", "3", "--out", str(whole)])
    assert result.exit_code == 0
    assert Dataset(whole).splits == ("test", "train")
    with pytest.raises(InputError, match="no valid split"):
        Dataset(whole).scenes("valid")


def test_another_seed_or_format_is_refused(whole):
    with pytest.raises(InputError, match="pass --seed 7"):
        generate_split(whole, "test", 5, 8)
    (whole / "test" / "split.json").write_text(json.dumps({"format_version": 99, "seed": 7}))
    with pytest.raises(InputError, match="format 99"):
        generate_split(whole, "test", 5, 7)
    with pytest.raises(InputError, match="format 99"):
        Dataset(whole).scenes("test")


def test_a_damaged_record_is_named_and_the_tables_are_kept(whole):
    before = (whole / "test.jsonl").read_bytes()
    (whole / "test/scenes/test-000001/scene.json").write_text("{")
    with pytest.raises(InputError, match=r"test-000001.*damaged"):
        generate_split(whole, "test", 4, 7)
    assert (whole / "test.jsonl").read_bytes() == before


def test_a_users_own_question_file_is_not_overwritten(tmp_path):
    (tmp_path / "train.jsonl").write_text("mine")
    with pytest.raises(InputError, match="not part of a generated dataset"):
        generate_split(tmp_path, "train", 1, 0)
    with pytest.raises(InputError, match="not a dataset"):
        Dataset(tmp_path)
    assert (tmp_path / "train.jsonl").read_text() == "mine"


@pytest.mark.parametrize(
    "option",
    [("--shard", "2/2"), ("--shard", "two"), ("--split", "dev"), ("--seed", "-1"), ("--scenes", "0")],
)
def test_a_bad_option_is_named_and_nothing_is_written(tmp_path, option):
    result = CliRunner().invoke(app, ["generate", "--scenes", "1", "--out", str(tmp_path / "data"), *option])
    assert isinstance(result.exception, InputError)
    assert option[1] in str(result.exception)
    assert not (tmp_path / "data").exists()


def test_a_robots_install_is_told_which_extra_it_lacks(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "eqamx_ros.sim.render.renderer", None)
    result = CliRunner().invoke(app, ["generate", "--scenes", "1", "--out", str(tmp_path)])
    assert 'pip install ".[train]"' in str(result.exception)

from pathlib import Path

import numpy as np
import pytest

from eqamx_ros.core.errors import SetupError
from eqamx_ros.core.terms import COLORS
from eqamx_ros.sim.render.assets import library_parts
from eqamx_ros.sim.render.produce import PRODUCE
from eqamx_ros.sim.render.room import FURNITURE
from eqamx_ros.sim.render.wares import WARES
from eqamx_ros.sim.world.catalogue import CATALOGUE, CATEGORIES, SYNONYMS

FRAME = CATALOGUE["sh3d_frame1"].file
load_afresh = library_parts.__wrapped__


def test_every_category_keeps_a_mesh_to_train_on():
    assert {model.category for model in CATALOGUE.values() if not model.unseen} == set(CATEGORIES)
    assert len(CATEGORIES) >= 52


def test_entries_name_known_colors_categories_and_builders():
    assert {model.color for model in CATALOGUE.values()} <= {"", *COLORS}
    assert set(SYNONYMS) <= set(CATEGORIES)
    assert {key for key, model in CATALOGUE.items() if not model.file} == {*PRODUCE, *WARES}


def test_every_library_model_is_credited():
    credits = (Path(__file__).parents[3] / "docs" / "assets.md").read_text()
    files = [*FURNITURE, *(model.file for model in CATALOGUE.values() if model.file)]
    assert [file for file in files if f"`{Path(file).stem}`" not in credits] == []


def test_missing_furniture_names_the_package(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    monkeypatch.setenv("EQAMX_FURNITURE", str(tmp_path))
    with pytest.raises(SetupError, match="apt install sweethome3d-furniture"):
        load_afresh(FRAME)


def test_a_damaged_cache_is_rebuilt(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    first = load_afresh(FRAME)
    (cached,) = tmp_path.rglob("*.npz")
    cached.write_bytes(cached.read_bytes()[:200])
    np.testing.assert_array_equal(load_afresh(FRAME)[0].vertices, first[0].vertices)

import pytest

from eqamx_ros.core.errors import InputError
from eqamx_ros.training.recipe import read_recipe


def test_a_recipe_changes_only_what_it_names(tmp_path):
    (tmp_path / "a.yaml").write_text("stages:\n  name_fit: {lr: 1e-3}\n", encoding="utf-8-sig")
    recipe = read_recipe(tmp_path / "a.yaml")
    assert recipe.stages["name_fit"].lr == 0.001
    assert recipe.stages["geometry"] == read_recipe().stages["geometry"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("speed: 1", "unknown 'speed'"),
        ("seed: many", "sets seed to 'many'.*integer"),
        ("questions: 0", "sets questions to 0.*greater than 0"),
        ("held_out: 1", "sets held_out to 1.*less than 1"),
        ("stages: {places: {lr: .nan}}", r"sets stages\.places\.lr to nan"),
        ("stages: 3", "sets stages to 3.*dictionary"),
        ("[", "cannot read"),
    ],
)
def test_a_wrong_recipe_is_refused_with_the_cause(tmp_path, text, message):
    (tmp_path / "a.yaml").write_text(text)
    with pytest.raises(InputError, match=message):
        read_recipe(tmp_path / "a.yaml")

from unittest import mock

import pytest
from support.square_bags import values
from support.stand_in_squares import PAINTS, eqamx, line, write_questions

from eqamx_ros.core.errors import InputError
from eqamx_ros.sim.generate import GenerationResult


def test_generate_writes_its_scenes_as_a_bag_once_they_are_all_there(tmp_path):
    """The simulator has its own tests, so a stand-in leaves the question file that it would."""
    write_questions(tmp_path / "test.jsonl", [line(color, answer=color) for color in PAINTS])
    command = ("generate", "--scenes", 2, "--split", "test", "--out", tmp_path, "--bag", tmp_path / "bag")
    with mock.patch("eqamx_ros.sim.generate.generate_split") as simulator:
        simulator.return_value = GenerationResult(rendered=1, missing=1, tabulated=0)
        assert "needs every scene" in eqamx(*command).stdout
        simulator.return_value = GenerationResult(rendered=1, missing=0, tabulated=3)
        eqamx(*command)
        with pytest.raises(InputError, match="--force"):
            eqamx(*command)
        assert eqamx(*command, "--force").exit_code == 0
    assert values(tmp_path / "bag") == ["red", "green"]

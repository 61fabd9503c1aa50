import pytest
import yaml
from rcl_interfaces.srv import DescribeParameters
from support.stand_in_squares import square

from eqamx_ros.core.resources import resource
from eqamx_ros.ros.settings import SETTINGS


def test_the_shipped_file_lists_every_parameter_at_its_default():
    shipped = yaml.safe_load((resource("config") / "eqa.yaml").read_text())["/**"]["ros__parameters"]
    assert shipped == {name: setting.default for name, setting in SETTINGS.items()}


def test_every_parameter_is_described(eqa):
    described = eqa.request("/eqa/describe_parameters", DescribeParameters, names=list(SETTINGS)).descriptors
    assert [bool(d.description and d.additional_constraints) for d in described] == [True] * len(SETTINGS)


def test_an_integer_is_accepted_for_a_float(eqa):
    assert eqa.set(slop=1).successful


@pytest.mark.parametrize(
    ("name", "value"),
    [
        *(("slop", value) for value in (-1.0, float("nan"), "wide", True)),
        ("max_waiting", 1.5),
        ("sync_by", "luck"),
        ("exo_rotation", 45),
        ("exo_topic", "/elsewhere"),
    ],
)
def test_a_bad_value_is_refused_by_name(eqa, name, value):
    result = eqa.set(**{name: value})
    assert (result.successful, name in result.reason) == (False, True)


def test_the_vocabulary_and_the_threshold_change_while_it_runs(eqa, tmp_path):
    eqa.show({"exo": square("red")})
    names = tmp_path / "names.txt"
    assert "names.txt" in eqa.set(vocabulary=str(names)).reason
    names.write_text("crimson\nlime\nnavy\n")
    assert eqa.set(vocabulary=str(names), min_confidence=0.9).successful
    assert [eqa.ask(text).value for text in ("what colour is that", "report")] == ["crimson", "True 0.9"]
    assert eqa.set(vocabulary="", min_confidence=-1).successful
    assert [eqa.ask(text).value for text in ("what colour is that", "report")] == ["red", "True 0.25"]

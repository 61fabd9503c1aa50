import sys

import pytest

from eqamx_ros.core.imports import import_alone


@pytest.fixture
def package(tmp_path, monkeypatch):
    (tmp_path / "bulky").mkdir()
    (tmp_path / "bulky/__init__.py").write_text("from bulky.small import VALUE\n")
    (tmp_path / "bulky/small.py").write_text("VALUE = 7\n")
    monkeypatch.syspath_prepend(tmp_path)
    yield "bulky"
    for name in ("bulky", "bulky.small"):
        sys.modules.pop(name, None)


def test_a_module_is_imported_without_its_package(package):
    assert (import_alone(f"{package}.small").VALUE, package in sys.modules) == (7, False)


def test_the_package_stands_in_for_a_module_that_has_moved(package):
    assert import_alone(f"{package}.gone").VALUE == 7


def test_a_missing_package_is_named():
    with pytest.raises(ImportError, match="not_installed"):
        import_alone("not_installed.small")

import sys
from types import SimpleNamespace
from unittest.mock import Mock

import pytest

from eqamx_ros.ros.worker import why_on_cpu

OLD_DRIVER = (
    "The NVIDIA driver on your system is too old (found version 12020). Please update your GPU driver"
)


@pytest.mark.parametrize(
    ("requested", "cuda", "visible", "cause"),
    [
        ("cpu", "13.0", "0", "the parameter device"),
        ("auto", None, "0", "built without CUDA"),
        ("auto", "13.0", "", "CUDA_VISIBLE_DEVICES"),
        (
            "auto",
            "13.0",
            "0",
            "CUDA 13.0 (The NVIDIA driver on your system is too old (found version 12020))",
        ),
    ],
)
def test_each_reason_for_the_cpu_is_named(monkeypatch, requested, cuda, visible, cause):
    failing = SimpleNamespace(init=Mock(side_effect=RuntimeError(OLD_DRIVER)))
    torch = SimpleNamespace(__version__="2.9", version=SimpleNamespace(cuda=cuda), cuda=failing)
    monkeypatch.setitem(sys.modules, "torch", torch)
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", visible)
    assert cause in why_on_cpu(requested)


def test_the_node_gives_the_reason_in_its_log_and_its_diagnostics(eqa):
    assert f"ready on cpu: {eqa.health('model')['why_cpu']}" in eqa.log()

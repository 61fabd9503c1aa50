from unittest.mock import Mock

import pytest
import torch
from support.small_encoders import small_stack

from eqamx_ros.model.encoders import backends
from eqamx_ros.model.encoders.int8_cache import cached_graphs
from eqamx_ros.model.encoders.onnx_graph import graphs_of
from eqamx_ros.model.encoders.onnx_stack import OnnxStack


@pytest.fixture
def converted(tmp_path, monkeypatch):
    """Runs a small stack through the cache of int8 graphs, and says whether it had to be converted."""
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    (tmp_path / "weights").write_text("first")
    tokens = torch.randn(1, 40, 64)
    expected = backends.accelerate(small_stack(), "int8", allow_coarse=True)(tokens)

    def run():
        convert = Mock(side_effect=lambda: graphs_of(small_stack(), int8=True))
        fast = OnnxStack(cached_graphs("boxes", tmp_path / "weights", convert), causal=False)
        assert torch.equal(fast(tokens), expected)
        return convert.called

    return run


def test_int8_graphs_are_converted_once_for_each_file_of_weights(converted, tmp_path):
    assert [converted(), converted()] == [True, False]
    (tmp_path / "weights").write_text("another")
    assert [converted(), converted()] == [True, False]
    assert len(list((tmp_path / "cache/eqamx_ros/int8").iterdir())) == 1


@pytest.mark.parametrize(
    "damage",
    [lambda _: b"", lambda data: data[:-9], lambda data: data[:-9999] + bytes(999) + data[-9000:]],
    ids=["empty", "cut short", "with a hole"],
)
def test_damaged_int8_graphs_are_converted_again(converted, tmp_path, damage):
    converted()
    path = tmp_path / "cache/eqamx_ros/int8/boxes.safetensors"
    path.write_bytes(damage(path.read_bytes()))
    assert [converted(), converted()] == [True, False]


def test_int8_needs_no_cache_that_can_be_written(converted, tmp_path):
    (tmp_path / "cache").write_text("a file, where the folder should be")
    assert [converted(), converted()] == [True, True]

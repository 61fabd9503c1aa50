import os
from unittest.mock import Mock

import numpy as np
import pytest
import torch

from eqamx_ros.core.errors import InputError, SetupError
from eqamx_ros.model.close_up import close_up, close_ups
from eqamx_ros.model.encoders import backends
from eqamx_ros.model.encoders.frozen import Encoders
from eqamx_ros.model.encoders.int8_cache import cached_graphs
from eqamx_ros.model.encoders.onnx_graph import graphs_of
from eqamx_ros.model.encoders.onnx_stack import OnnxStack
from eqamx_ros.model.encoders.pixels import resize
from eqamx_ros.model.encoders.threads import side_by_side, thread_limit
from eqamx_ros.model.encoders.towers import Untrained
from eqamx_ros.model.encoders.transformer import Stack

CPU = torch.device("cpu")


def stack(gelu="none", causal=False):
    torch.manual_seed(0)
    return Stack(64, 4, 3, 1e-5, gelu, causal).eval().requires_grad_(False)


def pictures(seed, count=3, shape=(120, 160, 3)):
    return list(np.random.default_rng(seed).integers(256, size=(count, *shape), dtype=np.uint8))


@pytest.fixture(params=[1, 3])
def threads(request):
    before = torch.get_num_threads()
    torch.set_num_threads(request.param)
    yield request.param
    torch.set_num_threads(before)


@pytest.mark.parametrize(("gelu", "causal"), [("none", False), ("tanh", False), ("quick", True)])
def test_onnx_runtime_equals_torch_however_the_work_is_shared_out(threads, gelu, causal):
    fast, plain = backends.accelerate(stack(gelu, causal), "onnx"), stack(gelu, causal)
    batches = [torch.randn(2, length, 64) for length in (131, 5, 70)]
    expected = [plain(batch) for batch in batches]
    torch.testing.assert_close([fast(batch) for batch in batches], expected)
    torch.testing.assert_close(side_by_side(fast, batches), expected)
    if not causal:
        torch.testing.assert_close(fast(batches[0], last_only=True), expected[0][:, -1:])


@pytest.mark.parametrize("backend", ["mixed", "int8", "bfloat16", "float16"])
def test_a_lower_precision_strays_a_little(backend):
    fast, tokens = backends.accelerate(stack(), backend, allow_coarse=True), torch.randn(1, 40, 64)
    assert 1e-5 < (fast(tokens) - stack()(tokens)).abs().mean() < 0.02


@pytest.mark.parametrize("backend", ["mixed", "int8"])
def test_a_stack_that_allows_no_lower_precision_keeps_float32(backend):
    tokens = torch.randn(1, 40, 64)
    torch.testing.assert_close(backends.accelerate(stack(), backend)(tokens), stack()(tokens))


def test_in_int8_a_huge_token_costs_the_others_no_precision():
    tokens = torch.randn(1, 40, 64)
    fast, plain = backends.accelerate(stack(causal=True), "int8", allow_coarse=True), stack(causal=True)
    beside_a_huge_one = torch.cat([tokens, 1e4 * torch.eye(64)[None, :1]], 1)
    torch.testing.assert_close(fast(beside_a_huge_one)[:, :-1], fast(tokens), atol=2e-3, rtol=0)
    assert (fast(tokens) - plain(tokens)).abs().mean() < 0.02


def test_views_side_by_side_keep_to_the_callers_threads_and_leave_them_as_they_were(threads):
    inner = side_by_side(
        lambda _: side_by_side(lambda _: (thread_limit(), torch.get_num_threads()), "ab"), "abc"
    )
    assert (inner, torch.get_num_threads()) == ([[(threads, 1)] * 2] * 3, threads)


def test_onnx_runtime_is_told_to_report_to_nobody():
    backends.accelerate(stack(), "onnx")
    assert os.environ["ORT_DISABLE_TELEMETRY"] == "1"


@pytest.mark.parametrize(
    ("has", "onnx", "chosen"),
    [
        ("avx2", True, "int8"),
        ("avx2", False, "plain"),
        ("amx_bf16", False, "bfloat16"),
    ],
)
def test_the_default_back_end_suits_the_machine(monkeypatch, has, onnx, chosen):
    monkeypatch.delenv(backends.VARIABLE, raising=False)
    monkeypatch.setattr(torch.cpu, "get_capabilities", lambda: {has: True}, raising=False)
    monkeypatch.setattr(backends, "find_spec", lambda _: onnx)
    assert backends.choose_backend(None, CPU) == chosen
    assert backends.choose_backend(None, torch.device("cuda")) == "float16"


def test_a_back_end_that_cannot_run_is_refused_with_the_cure(monkeypatch):
    monkeypatch.setenv(backends.VARIABLE, "fast")
    with pytest.raises(InputError, match="unknown back end 'fast'"):
        backends.choose_backend(None, CPU)
    with pytest.raises(InputError, match="CPU only"):
        backends.choose_backend("onnx", torch.device("cuda"))
    monkeypatch.setattr(backends, "find_spec", lambda _: None)
    with pytest.raises(SetupError, match="pip install onnx"):
        backends.choose_backend("int8", CPU)


@pytest.mark.parametrize("size", [(80, 60), (70, 56), (159, 120), (224, 150)])
def test_resizing_on_the_device_equals_resizing_on_the_host(size):
    (rgb,) = pictures(0, 1)
    assert np.abs(resize(torch.from_numpy(rgb), *size).numpy() - resize(rgb, *size).astype(int)).max() <= 1


def test_a_batch_of_close_ups_on_the_device_equals_those_of_the_host():
    batch = [resize(rgb, 480, 360) for rgb in pictures(0, 4, (45, 60, 3))]
    centers, sides = (
        np.float32([[200, 150], [5, 350], [470.3, 20.6], [240, 180]]),
        np.float32([90, 200, 1, 999]),
    )
    mirrored = [False, True, True, False]
    tensors = map(torch.from_numpy, (np.stack(batch), centers, sides))
    for at, (cut, scale, offset) in enumerate(zip(*close_ups(*tensors, mirrored, 8), strict=True)):
        expected, affine = close_up(batch[at], centers[at], sides[at], np.diag([1 - 2 * mirrored[at], 1]))
        assert np.abs(cut.numpy() - expected.astype(int)).max() <= 2
        np.testing.assert_allclose([scale, offset], [affine.diagonal(), affine[:, 2]], atol=1e-4)


def encoded(device, backend, depth, cells, batches):
    encoders = Encoders(Untrained(depth), device, backend)
    return [(encoders.boxes(batch, cells), encoders.patches.encode_views(batch, cells)) for batch in batches]


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA GPU")
@pytest.mark.filterwarnings("error:cannot capture")
def test_the_cuda_path_agrees_with_eager_float32_on_random_encoders():
    batches = [pictures(seed, count, (480, 640, 3)) for seed, count in enumerate((3, 3, 1))]
    tuned, plain = (encoded(torch.device("cuda"), name, None, 192, batches) for name in ("float16", "plain"))
    torch.testing.assert_close(tuned, plain, atol=0.05, rtol=0.02)


@pytest.fixture
def converted(tmp_path, monkeypatch):
    """Runs a small stack through the cache of int8 graphs, and says whether it had to be converted."""
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    (tmp_path / "weights").write_text("first")
    tokens = torch.randn(1, 40, 64)
    expected = backends.accelerate(stack(), "int8", allow_coarse=True)(tokens)

    def run():
        convert = Mock(side_effect=lambda: graphs_of(stack(), int8=True))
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

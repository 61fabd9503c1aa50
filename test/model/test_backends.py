import os
import warnings

import numpy as np
import pytest
import torch

from eqamx_ros.core.errors import InputError, SetupError
from eqamx_ros.model.encoders import backends, cuda_graphs, tower_runner
from eqamx_ros.model.encoders.frozen import Encoders
from eqamx_ros.model.encoders.pixels import resize, shrink
from eqamx_ros.model.encoders.threads import side_by_side, thread_limit
from eqamx_ros.model.encoders.towers import TOWERS, Untrained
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


@pytest.mark.parametrize("size", [(80, 60), (70, 56), (159, 120)])
def test_shrinking_on_the_device_equals_shrinking_on_the_host(size):
    shrunk = shrink(torch.from_numpy(np.stack(pictures(0))), *size).numpy()
    assert np.abs(shrunk - np.stack([resize(rgb, *size) for rgb in pictures(0)])).max() <= 1


@pytest.mark.parametrize("name", ["boxes", "patches", "looks"])
def test_a_tower_never_waits_for_its_device(name):
    """The meta device holds no values, so reading one back fails there as it does in a CUDA graph."""
    runner = tower_runner.TowerRunner(TOWERS[name].build(1), torch.device("meta"), "float16")
    result = runner.on_device(torch.empty(3, 480, 640, 3, dtype=torch.uint8, device="meta"), (448, 224))
    assert (result.device.type, result.dtype, len(result)) == ("meta", torch.float32, 3)


def stand_in_capture(function, source):
    """Like a CUDA graph, it reads and writes the same two buffers for ever."""
    result = function(source)
    return result, lambda: result.copy_(function(source))


def failing_capture(function, source):
    raise RuntimeError("operation not permitted when stream is capturing")


def encoded(device, backend, depth, cells, batches):
    encoders = Encoders(Untrained(depth), device, backend)
    return [(encoders.boxes(batch, cells), encoders.patches.encode_views(batch, cells)) for batch in batches]


@pytest.mark.parametrize(("capture", "notices"), [(stand_in_capture, 0), (failing_capture, 4)])
def test_the_graphed_path_equals_the_plain_one_and_survives_a_failed_capture(monkeypatch, capture, notices):
    batches = [pictures(seed, count, (360, 480, 3)) for seed, count in enumerate((3, 3, 1))]
    expected = encoded(CPU, "plain", 1, 120, batches)
    monkeypatch.setattr(tower_runner, "_wants_graphs", lambda *_: True)
    monkeypatch.setattr(cuda_graphs, "capture", capture)
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        torch.testing.assert_close(encoded(CPU, "plain", 1, 120, batches), expected, atol=0.02, rtol=0)
    assert sum("CUDA graph" in str(notice.message) for notice in caught) == notices


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA GPU")
@pytest.mark.filterwarnings("error:cannot capture")
def test_the_cuda_path_agrees_with_eager_float32_on_random_encoders():
    batches = [pictures(seed, count, (480, 640, 3)) for seed, count in enumerate((3, 3, 1))]
    tuned, plain = (encoded(torch.device("cuda"), name, None, 192, batches) for name in ("float16", "plain"))
    torch.testing.assert_close(tuned, plain, atol=0.05, rtol=0.02)

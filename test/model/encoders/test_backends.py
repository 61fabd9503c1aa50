import builtins
import inspect
import itertools
import os
import runpy

import pytest
import torch
from support.small_encoders import noise_pictures, small_stack

from eqamx_ros.core.errors import InputError, SetupError
from eqamx_ros.core.interruption import InterruptedWorkError, interrupted_if
from eqamx_ros.model.encoders import backends
from eqamx_ros.model.encoders.frozen import Encoders
from eqamx_ros.model.encoders.onnx_graph import Stretch
from eqamx_ros.model.encoders.onnx_stack import OnnxStack
from eqamx_ros.model.encoders.threads import side_by_side
from eqamx_ros.model.encoders.towers import Untrained

CPU = torch.device("cpu")


@pytest.mark.parametrize(("gelu", "causal"), [("none", False), ("tanh", False), ("quick", True)])
def test_onnx_runtime_equals_torch_however_the_work_is_shared_out(threads, gelu, causal):
    fast, plain = backends.accelerate(small_stack(gelu, causal), "onnx"), small_stack(gelu, causal)
    batches = [torch.randn(2, length, 64) for length in (131, 5, 70)]
    expected = [plain(batch) for batch in batches]
    torch.testing.assert_close([fast(batch) for batch in batches], expected)
    torch.testing.assert_close(side_by_side(fast, batches), expected)
    if not causal:
        torch.testing.assert_close(fast.last_token(batches[0]), expected[0][:, -1:])


@pytest.mark.parametrize("backend", ["mixed", "int8", "bfloat16", "float16"])
def test_a_lower_precision_changes_what_the_blocks_add_to_each_token_by_a_few_percent(backend):
    tokens = torch.randn(1, 40, 64, generator=torch.Generator().manual_seed(0))
    added = backends.accelerate(small_stack(), backend, allow_coarse=True)(tokens) - tokens
    expected = small_stack()(tokens) - tokens
    assert 1e-5 < ((added - expected).norm(dim=2) / expected.norm(dim=2)).max() < 0.04


def test_tokens_whose_keys_and_values_are_given_need_not_be_run(threads):
    fast, tokens = backends.accelerate(small_stack(), "onnx"), torch.randn(1, 70, 64)
    others = [[part[:, :30] for part in block] for block in fast.keys_and_values(tokens)]
    torch.testing.assert_close(fast.last_token(tokens[:, 30:], others), small_stack()(tokens)[:, -1:])


@pytest.mark.parametrize("backend", ["mixed", "int8"])
def test_a_stack_that_allows_no_lower_precision_keeps_float32(backend):
    tokens = torch.randn(1, 40, 64)
    torch.testing.assert_close(backends.accelerate(small_stack(), backend)(tokens), small_stack()(tokens))


def test_a_pass_can_be_interrupted_between_layers_on_any_thread_and_leaves_the_stack_usable(threads):
    fast, tokens, asked = (
        backends.accelerate(small_stack(), "onnx"),
        torch.randn(1, 40, 64),
        itertools.count(),
    )
    with interrupted_if(lambda: next(asked) >= 2), pytest.raises(InterruptedWorkError):
        side_by_side(fast, [tokens, tokens])
    torch.testing.assert_close(fast(tokens), small_stack()(tokens))


def test_in_int8_a_huge_token_costs_the_others_no_precision():
    tokens = torch.randn(1, 40, 64)
    fast, plain = (
        backends.accelerate(small_stack(causal=True), "int8", allow_coarse=True),
        small_stack(causal=True),
    )
    beside_a_huge_one = torch.cat([tokens, 1e4 * torch.eye(64)[None, :1]], 1)
    torch.testing.assert_close(fast(beside_a_huge_one)[:, :-1], fast(tokens), atol=2e-3, rtol=0)
    assert (fast(tokens) - plain(tokens)).abs().mean() < 0.02


def test_telemetry_is_off_by_the_time_that_onnx_runtime_is_imported(monkeypatch):
    seen, real = [], builtins.__import__

    def spy(name, *rest):
        seen.extend([os.environ.get("ORT_DISABLE_TELEMETRY")] * (name == "onnxruntime"))
        return real(name, *rest)

    monkeypatch.delenv("ORT_DISABLE_TELEMETRY")
    monkeypatch.setattr(builtins, "__import__", spy)
    runpy.run_path(inspect.getfile(Stretch))
    assert seen == ["1"]


@pytest.mark.parametrize("onnx", [True, False])
@pytest.mark.parametrize("has", ["avx2", "amx_bf16"])
def test_the_default_back_end_runs_with_what_the_machine_has(monkeypatch, has, onnx):
    monkeypatch.delenv(backends.VARIABLE, raising=False)
    monkeypatch.setattr(torch.cpu, "get_capabilities", lambda: {has: True}, raising=False)
    monkeypatch.setattr(backends, "find_spec", lambda _: onnx)
    fast, tokens = (
        backends.accelerate(small_stack(), backends.choose_backend(None, CPU), True),
        torch.randn(1, 9, 64),
    )
    torch.testing.assert_close(fast(tokens), small_stack()(tokens), atol=0.1, rtol=0)
    assert isinstance(fast, OnnxStack) == (onnx and has == "avx2")
    assert backends.choose_backend(None, torch.device("cuda")) not in backends.ON_ONNX


def test_a_back_end_that_cannot_run_is_refused_with_the_cure(monkeypatch):
    monkeypatch.setenv(backends.VARIABLE, "fast")
    with pytest.raises(InputError, match="unknown back end 'fast'"):
        backends.choose_backend(None, CPU)
    with pytest.raises(InputError, match="CPU only"):
        backends.choose_backend("onnx", torch.device("cuda"))
    monkeypatch.setattr(backends, "find_spec", lambda _: None)
    with pytest.raises(SetupError, match="pip install onnx"):
        backends.choose_backend("int8", CPU)


def encoded(device, backend, depth, cells, batches):
    encoders = Encoders(Untrained(depth), device, backend)
    return [(encoders.boxes(batch, cells), encoders.patches.encode_views(batch, cells)) for batch in batches]


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA GPU")
@pytest.mark.filterwarnings("error:cannot capture")
def test_the_cuda_path_agrees_with_eager_float32_on_random_encoders():
    batches = [noise_pictures(seed, count, (480, 640, 3)) for seed, count in enumerate((3, 3, 1))]
    tuned, plain = (encoded(torch.device("cuda"), name, None, 192, batches) for name in ("float16", "plain"))
    torch.testing.assert_close(tuned, plain, atol=0.05, rtol=0.02)

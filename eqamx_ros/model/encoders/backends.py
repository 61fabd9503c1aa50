"""Choose how the frozen encoders' transformer layers run: by which runtime, and in which precision."""

import os
from collections.abc import Callable
from importlib.util import find_spec
from typing import Any

import torch
from torch import Tensor

from eqamx_ros.core.errors import InputError, SetupError
from eqamx_ros.model.encoders.memory import release_freed_memory

VARIABLE = "EQAMX_BACKEND"
BACKENDS = ("plain", "onnx", "mixed", "int8", "bfloat16", "float16")
PLAIN, ONNX, MIXED, INT8, BFLOAT16, FLOAT16 = BACKENDS
ON_ONNX = (ONNX, MIXED, INT8)
_HALVES = {BFLOAT16: torch.bfloat16, FLOAT16: torch.float16}


def choose_backend(name: str | None, device: torch.device) -> str:
    """Resolve None (whatever the environment says), "auto" (the fastest here) or one of BACKENDS."""
    name = name or os.environ.get(VARIABLE) or "auto"
    if name == "auto":
        return FLOAT16 if device.type == "cuda" else _fastest_on_this_cpu()
    if name not in BACKENDS:
        raise InputError(f"unknown back end {name!r}; set {VARIABLE} to auto, {', '.join(BACKENDS)}")
    if name in ON_ONNX and device.type != "cpu":
        raise InputError(
            f"the back end {name} runs on the CPU only; use the device cpu, or the back end auto"
        )
    if name in ON_ONNX and not _has_onnx():
        raise SetupError(f"the back end {name} needs ONNX Runtime; run `pip install onnx onnxruntime`")
    return name


def accelerate(stack: Any, backend: str, allow_coarse: bool = False) -> Callable[..., Tensor]:
    """A function that computes what a `Stack` does. It takes the stack over: do not call that again.

    The back ends mixed and int8 lower the precision only with `allow_coarse`.
    """
    if backend == MIXED and allow_coarse:
        backend = BFLOAT16
    if backend in ON_ONNX:
        from eqamx_ros.model.encoders.onnx_graph import graphs_of
        from eqamx_ros.model.encoders.onnx_stack import OnnxStack

        return OnnxStack(graphs_of(stack, int8=allow_coarse and backend == INT8), stack.causal)
    if backend in _HALVES:
        # Norms and the running sum stay float32: a few channels are hundreds of times the rest.
        for block in stack.blocks.children():
            for layer in (block.qkv, block.out, block.up, block.down):
                layer.to(_HALVES[backend])
        for parameter in stack.parameters():
            if parameter.dtype == torch.float32:
                parameter.data = parameter.clone()  # or it would keep the whole weight file in memory
        release_freed_memory()
    return stack


def _fastest_on_this_cpu() -> str:
    has: dict[str, Any] = getattr(torch.cpu, "get_capabilities", dict)()  # an older torch cannot tell
    if has.get("amx_bf16"):
        return BFLOAT16
    return INT8 if _has_onnx() else PLAIN


def _has_onnx() -> bool:
    return bool(find_spec("onnxruntime") and find_spec("onnx"))

"""Run a `Stack` on ONNX Runtime, whose matrix products reach a CPU's peak where torch's do not."""

import os
from typing import Any

import numpy as np
import torch
from torch import Tensor

# Its official builds report to their maker unless told otherwise, and a robot should call nobody.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

import onnxruntime
from onnx import TensorProto, helper

_FUSED = "com.microsoft"  # the runtime's own operators
_OPSETS = {"": 17, _FUSED: 1}
_IR_VERSION = 8  # old enough for every release that has those operators
_ERRORS_ONLY = 3
_INT8_PEAK = 63  # seven bits: without VNNI, sums of two full-range products overflow sixteen bits


class OnnxStack:
    """Computes what `stack` does, eager or TorchScript. It takes torch's number of threads, once."""

    def __init__(self, stack: Any, int8: bool) -> None:
        graph = _Graph(int8)
        tokens = "tokens"
        for block in stack.blocks.children():
            tokens = graph.block(tokens, block, stack.epsilon, stack.causal)
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = torch.get_num_threads()
        options.log_severity_level = _ERRORS_ONLY
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL  # fused by hand
        options.enable_mem_pattern = False  # it would keep a plan for every shape that it meets
        # Idle workers would otherwise spin on the cores that torch and the rest of the robot need next.
        options.add_session_config_entry("session.force_spinning_stop", "1")
        values = [onnxruntime.OrtValue.ortvalue_from_numpy(array) for array in graph.weights.values()]
        options.add_external_initializers(list(graph.weights), values)
        model = graph.serialized(tokens, stack.width)
        self._session = onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])

    def __call__(self, tokens: Tensor) -> Tensor:
        return torch.from_numpy(self._session.run(None, {"tokens": tokens.contiguous().numpy()})[0])


class _Graph:
    """Building it takes milliseconds, because the weights stay outside it. So nothing is cached on disk."""

    def __init__(self, int8: bool) -> None:
        self.weights: dict[str, np.ndarray] = {}
        self._nodes: list[Any] = []
        self._int8 = int8

    def block(self, tokens: str, block: Any, epsilon: float, causal: bool) -> str:
        """Mirrors `Block.forward`."""
        normed = self._norm(tokens, block.norm1, epsilon)
        qkv = [self._product(normed, weight) for weight in block.qkv.weight.chunk(3)]
        settings = {"num_heads": block.heads, "unidirectional": int(causal)}
        mixed = self._node("MultiHeadAttention", *qkv, block.qkv.bias, domain=_FUSED, **settings)
        tokens = self._node("Add", tokens, self._linear(mixed, block.out))
        hidden = self._linear(self._norm(tokens, block.norm2, epsilon), block.up)
        if block.sharpness:
            hidden = self._node("QuickGelu", hidden, domain=_FUSED, alpha=block.sharpness)
        else:
            hidden = self._node("Gelu", hidden, domain=_FUSED)
        return self._node("Add", tokens, self._linear(hidden, block.down))

    def serialized(self, output: str, width: int) -> bytes:
        """The model, with a stub for each weight."""
        ends = [
            [helper.make_tensor_value_info(name, TensorProto.FLOAT, ["batch", "length", width])]
            for name in ("tokens", output)
        ]
        stubs = [_stub(name, array) for name, array in self.weights.items()]
        graph = helper.make_graph(self._nodes, "stack", ends[0], ends[1], stubs)
        opsets = [helper.make_opsetid(*opset) for opset in _OPSETS.items()]
        return helper.make_model(graph, opset_imports=opsets, ir_version=_IR_VERSION).SerializeToString()

    def _norm(self, tokens: str, norm: Any, epsilon: float) -> str:
        return self._node("LayerNormalization", tokens, norm.weight, norm.bias, epsilon=epsilon)

    def _linear(self, tokens: str, layer: Any) -> str:
        return self._node("Add", self._product(tokens, layer.weight), layer.bias)

    def _product(self, tokens: str, weight: Tensor) -> str:
        if not self._int8:
            return self._node("FusedMatMul", tokens, weight, domain=_FUSED, transB=1)
        scales = weight.abs().amax(1).clamp_min(1e-12) / _INT8_PEAK
        steps = (weight / scales[:, None]).round().to(torch.int8)
        return self._node("DynamicQuantizeMatMul", tokens, steps.t(), scales, domain=_FUSED)

    def _node(self, kind: str, *inputs: str | Tensor, **settings: Any) -> str:
        names = [value if isinstance(value, str) else self._weight(value) for value in inputs]
        self._nodes.append(helper.make_node(kind, names, [f"value{len(self._nodes)}"], **settings))
        return str(self._nodes[-1].output[0])

    def _weight(self, tensor: Tensor) -> str:
        name = f"weight{len(self.weights)}"
        self.weights[name] = tensor.detach().contiguous().numpy()
        return name


def _stub(name: str, array: np.ndarray) -> TensorProto:
    kind = helper.np_dtype_to_tensor_dtype(array.dtype)
    stub = TensorProto(name=name, dims=array.shape, data_type=kind, data_location=TensorProto.EXTERNAL)
    stub.external_data.add(key="location", value="memory")
    return stub

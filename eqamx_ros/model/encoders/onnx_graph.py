"""A `Block` as an ONNX graph. Building one takes milliseconds, so none is cached on disk."""

import os
from typing import Any, Literal

import numpy as np
import torch
from torch import Tensor

# Its official builds report to their maker unless told otherwise, and a robot should call nobody.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

import onnxruntime
from onnx import TensorProto, helper

INPUTS = ("tokens", "queries", "keys", "values")
_FUSED = "com.microsoft"  # the runtime's own operators
_GELUS = {"none": "Gelu", "tanh": "FastGelu", "quick": "QuickGelu"}
_OPSETS = {"": 17, _FUSED: 1}
_IR_VERSION = 8  # old enough for every release that has those operators
_ERRORS_ONLY = 3
# "int8" also multiplies in eight bits. "compact" only stores its weights so, and is slower than "float".
Precision = Literal["float", "int8", "compact"]
_PEAKS = {"int8": 63, "compact": 127}  # without VNNI, sums of two full-range products overflow sixteen bits


class Stage:
    """From one block's attention up to the next one's: the stretch in which tokens need no others.

    It takes and gives INPUTS, but the first stage takes only the tokens, and the last gives only them.
    """

    def __init__(self, stack: Any, before: Any, after: Any, precision: Precision) -> None:
        graph = _Graph(stack.epsilon, precision)
        self._inputs = INPUTS[:1] if before is None else INPUTS
        tokens = INPUTS[0] if before is None else graph.finish(before, stack.causal)
        outputs = [tokens] if after is None else [tokens, *graph.begin(after, tokens)]
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.log_severity_level = _ERRORS_ONLY
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL  # fused by hand
        options.enable_mem_pattern = options.enable_cpu_mem_arena = False  # each stage would hoard its own
        values = [onnxruntime.OrtValue.ortvalue_from_numpy(array) for array in graph.weights.values()]
        options.add_external_initializers(list(graph.weights), values)  # the session copies them
        model = graph.serialized(self._inputs, outputs)
        self._session = onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])

    def __call__(self, values: list[np.ndarray]) -> list[np.ndarray]:
        return list(self._session.run(None, dict(zip(self._inputs, values, strict=True))))


class _Graph:
    """`begin` and `finish` together mirror `Block.forward`."""

    def __init__(self, epsilon: float, precision: Precision) -> None:
        self.weights: dict[str, np.ndarray] = {}
        self._nodes: list[Any] = []
        self._epsilon, self._precision = epsilon, precision

    def begin(self, block: Any, tokens: str) -> list[str]:
        """The queries, keys and values, as yet without their bias."""
        normed = self._norm(tokens, block.norm1)
        return [self._product(normed, weight) for weight in block.qkv.weight.chunk(3)]

    def finish(self, block: Any, causal: bool) -> str:
        """The block's output, from INPUTS."""
        settings = {"num_heads": block.heads, "unidirectional": int(causal)}
        mixed = self._node("MultiHeadAttention", *INPUTS[1:], block.qkv.bias, domain=_FUSED, **settings)
        tokens = self._node("Add", INPUTS[0], self._linear(mixed, block.out))
        hidden = self._linear(self._norm(tokens, block.norm2), block.up)
        hidden = self._node(_GELUS[block.gelu], hidden, domain=_FUSED)
        return self._node("Add", tokens, self._linear(hidden, block.down))

    def serialized(self, inputs: tuple[str, ...], outputs: list[str]) -> bytes:
        """The model, with a stub for each weight."""
        given, made = (
            [helper.make_tensor_value_info(name, TensorProto.FLOAT, [None] * 3) for name in names]
            for names in (inputs, outputs)
        )
        stubs = [_stub(name, array) for name, array in self.weights.items()]
        graph = helper.make_graph(self._nodes, "stage", given, made, stubs)
        opsets = [helper.make_opsetid(*opset) for opset in _OPSETS.items()]
        return helper.make_model(graph, opset_imports=opsets, ir_version=_IR_VERSION).SerializeToString()

    def _norm(self, tokens: str, norm: Any) -> str:
        return self._node("LayerNormalization", tokens, norm.weight, norm.bias, epsilon=self._epsilon)

    def _linear(self, tokens: str, layer: Any) -> str:
        return self._node("Add", self._product(tokens, layer.weight), layer.bias)

    def _product(self, tokens: str, weight: Tensor) -> str:
        if self._precision == "float":
            return self._node("FusedMatMul", tokens, weight, domain=_FUSED, transB=1)
        scales = weight.abs().amax(1).clamp_min(1e-12) / _PEAKS[self._precision]
        steps = (weight / scales[:, None]).round().to(torch.int8)
        if self._precision == "int8":
            return self._node("DynamicQuantizeMatMul", tokens, steps.t(), scales, domain=_FUSED)
        widened = self._node("Cast", steps.t(), to=TensorProto.FLOAT)
        return self._node("Mul", self._node("MatMul", tokens, widened), scales)

    def _node(self, kind: str, *inputs: str | Tensor, **settings: Any) -> str:
        names = [value if isinstance(value, str) else self._weight(value) for value in inputs]
        self._nodes.append(helper.make_node(kind, names, [f"node{len(self._nodes)}"], **settings))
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

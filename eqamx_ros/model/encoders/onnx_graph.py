"""A `Stack` as ONNX graphs, and the session that runs one."""

import os
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import cv2
import numpy as np
import torch
from torch import Tensor

from eqamx_ros.core.imports import import_alone
from eqamx_ros.model.encoders.memory import release_freed_memory

# Its official builds report to their maker unless told otherwise, and a robot should call nobody.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

import onnxruntime

onnx = import_alone("onnx.onnx_ml_pb2")  # its protobuf classes; the whole package takes over a second
INPUTS = ("tokens", "queries", "keys", "values")
_FUSED = "com.microsoft"  # the runtime's own operators
_GELUS = {"none": "Gelu", "tanh": "FastGelu", "quick": "QuickGelu"}
_OPSETS = {"": 17, _FUSED: 1}
_IR_VERSION = 8  # old enough for every release that has those operators
_KINDS = {"float32": onnx.TensorProto.FLOAT, "int8": onnx.TensorProto.INT8, "uint8": onnx.TensorProto.UINT8}
_ERRORS_ONLY = 3
_WEIGHT_STEPS = 63  # without VNNI, sums of two full-range products overflow sixteen bits
# The byte that stands for 0, and the least peak of a token. A GELU never falls below -0.17.
_SYMMETRIC, _AFTER_GELU = (128, 1e-12), (32, 1.2)


class Graph(NamedTuple):
    """From one block's attention up to the next one's: the stretch in which tokens need no others.

    It takes and gives INPUTS, but a stack's first takes only the tokens, and its last gives only them.
    """

    model: bytes  # with a stub for each weight
    weights: dict[str, np.ndarray]


def graphs_of(stack: Any, int8: bool) -> Iterator[Graph]:
    """The ONNX graphs of a `Stack`, eager or TorchScript, in order. They take over its weights."""
    blocks = list(stack.blocks.children())
    for before, after in zip([None, *blocks], [*blocks, None], strict=True):
        graph = _GraphBuilder(stack.epsilon, int8)
        tokens = INPUTS[0] if before is None else graph.finish(before, stack.causal)
        outputs = [tokens] if after is None else [tokens, *graph.begin(after, tokens)]
        yield Graph(graph.serialized(INPUTS[:1] if before is None else INPUTS, outputs), graph.weights)
        for parameter in () if before is None else before.parameters():
            parameter.data = parameter.new_empty(0)
        release_freed_memory()


class Stretch:
    """Runs a `Graph` on the caller's thread."""

    def __init__(self, graph: Graph) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.log_severity_level = _ERRORS_ONLY
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL  # fused by hand
        options.enable_mem_pattern = options.enable_cpu_mem_arena = False  # each stage would hoard its own
        values = [onnxruntime.OrtValue.ortvalue_from_numpy(array) for array in graph.weights.values()]
        options.add_external_initializers(list(graph.weights), values)  # the session copies them
        self._session = onnxruntime.InferenceSession(graph.model, options, providers=["CPUExecutionProvider"])

    def __call__(self, values: list[np.ndarray]) -> list[np.ndarray]:
        return list(self._session.run(None, dict(zip(INPUTS, values, strict=False))))


class _GraphBuilder:
    """`begin` and `finish` together mirror `Block.forward`."""

    def __init__(self, epsilon: float, int8: bool) -> None:
        self.weights: dict[str, np.ndarray] = {}
        self._nodes: list[Any] = []
        self._epsilon, self._int8 = epsilon, int8

    def begin(self, block: Any, tokens: str) -> list[str]:
        """The queries, keys and values, as yet without their bias."""
        return self._products(self._norm(tokens, block.norm1), block.qkv.weight.chunk(3))

    def finish(self, block: Any, causal: bool) -> str:
        """The block's output, from INPUTS."""
        settings = {"num_heads": block.heads, "unidirectional": int(causal)}
        mixed = self._node("MultiHeadAttention", *INPUTS[1:], block.qkv.bias, domain=_FUSED, **settings)
        tokens = self._node("Add", INPUTS[0], self._linear(mixed, block.out))
        hidden = self._linear(self._norm(tokens, block.norm2), block.up)
        hidden = self._node(_GELUS[block.gelu], hidden, domain=_FUSED)
        return self._node("Add", tokens, self._linear(hidden, block.down, after_gelu=True))

    def serialized(self, inputs: tuple[str, ...], outputs: list[str]) -> bytes:
        """The model, with a stub for each weight."""
        floats = {"tensor_type": {"elem_type": _KINDS["float32"], "shape": {"dim": [{}] * 3}}}
        given, made = ([{"name": name, "type": floats} for name in names] for names in (inputs, outputs))
        stubs = [_stub(name, array) for name, array in self.weights.items()]
        graph = onnx.GraphProto(name="stage", node=self._nodes, input=given, output=made, initializer=stubs)
        opsets = [{"domain": domain, "version": version} for domain, version in _OPSETS.items()]
        return onnx.ModelProto(graph=graph, opset_import=opsets, ir_version=_IR_VERSION).SerializeToString()

    def _norm(self, tokens: str, norm: Any) -> str:
        return self._node("LayerNormalization", tokens, norm.weight, norm.bias, epsilon=self._epsilon)

    def _linear(self, tokens: str, layer: Any, after_gelu: bool = False) -> str:
        return self._node("Add", *self._products(tokens, [layer.weight], after_gelu), layer.bias)

    def _products(self, tokens: str, weights: Sequence[Tensor], after_gelu: bool = False) -> list[str]:
        if not self._int8:
            return [self._node("FusedMatMul", tokens, weight, domain=_FUSED, transB=1) for weight in weights]
        # Each token has a scale of its own: a few are a hundred times the rest, and would leave them no bits.
        zero, least = _AFTER_GELU if after_gelu else _SYMMETRIC
        sizes = tokens if after_gelu else self._node("Abs", tokens)
        peaks = self._node("Max", self._node("ReduceMax", sizes, axes=[-1]), torch.tensor(least))
        shrunk = self._node("Mul", tokens, self._node("Reciprocal", peaks))
        grid = torch.tensor(1 / (255 - zero)), torch.tensor(zero, dtype=torch.uint8)
        steps = self._node("QuantizeLinear", shrunk, *grid)
        return [self._node("Mul", self._integer_product(steps, *grid, weight), peaks) for weight in weights]

    def _integer_product(self, steps: str, step: Tensor, zero: Tensor, weight: Tensor) -> str:
        scales = torch.maximum(weight.amax(1), -weight.amin(1)).clamp_min(1e-12) / _WEIGHT_STEPS
        rows = (weight / scales[:, None]).round_().to(torch.int8)
        rounded = torch.from_numpy(cv2.transpose(rows.numpy()))  # four times as fast as torch's
        return self._node("MatMulIntegerToFloat", steps, rounded, step, scales, zero, domain=_FUSED)

    def _node(self, kind: str, *inputs: str | Tensor, domain: str = "", **settings: Any) -> str:
        names = [value if isinstance(value, str) else self._weight(value) for value in inputs]
        output, attributes = f"node{len(self._nodes)}", [_attribute(*setting) for setting in settings.items()]
        node = onnx.NodeProto(op_type=kind, domain=domain, input=names, output=[output], attribute=attributes)
        self._nodes.append(node)
        return output

    def _weight(self, tensor: Tensor) -> str:
        name = f"weight{len(self.weights)}"
        array = tensor.detach().contiguous().numpy()
        self.weights[name] = array if array.ndim > 1 else array.copy()  # a view would hold its file in memory
        return name


def _attribute(name: str, value: int | float | list[int]) -> Any:
    field, kind = {int: ("i", "INT"), float: ("f", "FLOAT"), list: ("ints", "INTS")}[type(value)]
    return onnx.AttributeProto(name=name, type=kind, **{field: value})


def _stub(name: str, array: np.ndarray) -> Any:
    elsewhere = {"data_location": "EXTERNAL", "external_data": [{"key": "location", "value": "memory"}]}
    return onnx.TensorProto(name=name, dims=array.shape, data_type=_KINDS[array.dtype.name], **elsewhere)

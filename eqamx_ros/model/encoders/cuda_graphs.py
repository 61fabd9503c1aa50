"""Run a function of tensors as CUDA graphs: one launch, where eager torch makes some thousands.

Tensors go to a GPU through `upload`, which does not wait, and come back through `download`, which waits once.
"""

import threading
import warnings
from collections.abc import Callable, Hashable, Sequence
from typing import Any, NamedTuple

import torch
from torch import Tensor
from torch.utils._pytree import tree_flatten, tree_unflatten

from eqamx_ros.model.encoders.backends import PLAIN
from eqamx_ros.model.torchscript import unprofiled

_SHAPES = 16  # of one function; each graph keeps its own memory, so any more run eagerly
_WARM_UPS = 2  # cuBLAS and the attention kernels allocate on their first calls, which a capture forbids
_capturing = threading.Lock()  # torch allows a process one capture at a time


def is_gpu(device: torch.device) -> bool:
    """Whether reading a value means waiting for the device."""
    return device.type != "cpu"


def upload(tensor: Tensor, device: torch.device) -> Tensor:
    """The tensor on `device`, without waiting for the work that is queued there."""
    pinned = tensor.pin_memory() if tensor.is_cpu and device.type == "cuda" else tensor
    return pinned.to(device, non_blocking=device.type == "cuda")


def download(tensors: Sequence[Tensor]) -> list[Tensor]:
    """The tensors of one device on the host, for one wait."""
    copies = [tensor.to("cpu", non_blocking=True) for tensor in tensors]
    if tensors[0].is_cuda:
        torch.cuda.current_stream(tensors[0].device).synchronize()
    return copies


class _Packed(NamedTuple):
    """Nested tuples of tensors as a few flat buffers, so that moving them takes a few copies."""

    buffers: list[Tensor]  # one for each dtype, of the host's tensors and of the device's
    layout: tuple[tuple[int, torch.Size], ...]  # each tensor's buffer and shape
    structure: Any

    @classmethod
    def of(cls, tree: Any) -> "_Packed":
        leaves, structure = tree_flatten(tree)
        groups: dict[Hashable, list[Tensor]] = {}
        for leaf in leaves:
            groups.setdefault((leaf.dtype, leaf.is_cpu), []).append(leaf.flatten())
        layout = tuple((list(groups).index((leaf.dtype, leaf.is_cpu)), leaf.shape) for leaf in leaves)
        return cls([torch.cat(group) for group in groups.values()], layout, structure)

    def unpack(self, buffers: Sequence[Tensor], copy: bool = False) -> Any:
        """The same tuples with the values in `buffers`: views of those, or with `copy` tensors apart."""
        starts, leaves = [0] * len(buffers), []
        for number, shape in self.layout:
            leaf = buffers[number].narrow(0, starts[number], shape.numel()).view(shape)
            leaves.append(leaf.clone() if copy else leaf)
            starts[number] += shape.numel()
        return tree_unflatten(leaves, self.structure)


class _Recording(NamedTuple):
    sources: list[Tensor]  # the graph reads these buffers
    result: _Packed  # and writes these
    replay: Callable[[], None]


class Replayer:
    """Calls `function` on `device`, with a graph for each set of shapes. Any thread may call it.

    Arguments and results are tensors, in any nesting of tuples and lists. Arguments may be on the host.
    Results come to the host, for one wait; or without `to_host` they stay, for none. `function` must copy
    nothing to or from the host, and must keep alive every other tensor that it reads.
    The back end plain makes no graphs.
    """

    def __init__(
        self, function: Callable[..., Any], device: torch.device, backend: str, to_host: bool = True
    ) -> None:
        self._function, self._device, self._to_host = function, device, to_host
        self._most = 0 if backend == PLAIN else _SHAPES
        self._recordings: dict[Hashable, _Recording | None] = {}
        self._lock = threading.Lock()  # a recording has one set of buffers

    def __call__(self, *arguments: Any) -> Any:
        # Buffers that were made in a caller's inference mode could not be written outside it.
        with self._lock, torch.inference_mode(False), torch.no_grad(), unprofiled():
            result = self._run(_Packed.of(arguments))
            return result.unpack(download(result.buffers) if self._to_host else result.buffers, copy=True)

    def _run(self, given: _Packed) -> _Packed:
        buffers = [upload(buffer, self._device) for buffer in given.buffers]

        def run() -> _Packed:
            return _Packed.of(self._function(*given.unpack(buffers)))

        shapes = (given.layout, *(buffer.dtype for buffer in buffers))
        if shapes not in self._recordings and len(self._recordings) < self._most:
            self._recordings[shapes] = self._record(run, buffers)
        recording = self._recordings.get(shapes)
        if recording is None:
            return run()
        if recording.sources is not buffers:
            for source, buffer in zip(recording.sources, buffers, strict=True):
                source.copy_(buffer)
        recording.replay()
        return recording.result

    def _record(self, run: Callable[[], _Packed], sources: list[Tensor]) -> _Recording | None:
        try:
            with _capturing:
                return _Recording(sources, *capture(run, self._device))
        except RuntimeError as error:
            cause = str(error).partition("\n")[0]
            warnings.warn(f"cannot capture a CUDA graph ({cause}); running without one", stacklevel=2)
            return None


def capture(run: Callable[[], _Packed], device: torch.device) -> tuple[_Packed, Callable[[], None]]:
    """Buffers for the result of `run`, and a call that fills them from whatever its inputs then hold."""
    graph, stream = torch.cuda.CUDAGraph(), torch.cuda.Stream(device)
    stream.wait_stream(torch.cuda.current_stream(device))
    # The outer context restores the caller's stream even when a failed capture does not.
    with torch.cuda.device(device), torch.cuda.stream(stream):
        for _ in range(_WARM_UPS):
            run()
        # Other threads, such as the vlm's, may be using the same device meanwhile.
        with torch.cuda.graph(graph, stream=stream, capture_error_mode="thread_local"):
            result = run()
    torch.cuda.current_stream(device).wait_stream(stream)
    return result, graph.replay

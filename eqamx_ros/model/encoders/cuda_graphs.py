"""Run a function of one tensor as CUDA graphs: one launch, where eager torch makes some hundreds."""

import threading
import warnings
from collections.abc import Callable, Hashable
from typing import NamedTuple

import torch
from torch import Tensor

_SHAPES = 12  # a robot's cameras give a handful; each graph keeps its own memory, so any more run eagerly
_WARM_UPS = 2  # cuBLAS and the attention kernels allocate on their first calls, which a capture forbids


class _Recording(NamedTuple):
    staging: Tensor  # on the host, pinned
    source: Tensor
    result: Tensor
    replay: Callable[[], None]


class Replayer:
    """Takes host tensors and gives host tensors, with one upload, one launch and one download.

    `function` must not wait for the device, and must keep alive every other tensor that it reads.
    """

    def __init__(self, function: Callable[..., Tensor], device: torch.device) -> None:
        self._function, self._device = function, device
        self._recordings: dict[Hashable, _Recording | None] = {}
        self._lock = threading.Lock()  # a recording has one set of buffers

    def __call__(self, batch: Tensor, *settings: Hashable) -> Tensor:
        """`function(batch, *settings)`, with a graph for each shape and settings."""
        shape = (*batch.shape, *settings)
        with self._lock:
            if shape not in self._recordings and len(self._recordings) < _SHAPES:
                self._recordings[shape] = self._record(batch, settings)
            recording = self._recordings.get(shape)
            if recording is None:
                return self._function(batch.to(self._device), *settings).cpu()
            recording.source.copy_(recording.staging.copy_(batch), non_blocking=True)
            recording.replay()
            # This waits for the device, so the buffers are free again.
            return recording.result.to("cpu", copy=True)

    def _record(self, batch: Tensor, settings: tuple[Hashable, ...]) -> _Recording | None:
        source = batch.to(self._device, copy=True)
        try:
            result, replay = capture(lambda tensor: self._function(tensor, *settings), source)
        except RuntimeError as error:
            cause = str(error).partition("\n")[0]
            warnings.warn(f"cannot capture a CUDA graph ({cause}); running without one", stacklevel=2)
            return None
        staging = torch.empty(batch.shape, dtype=batch.dtype, pin_memory=source.is_cuda)
        return _Recording(staging, source, result, replay)


def capture(function: Callable[[Tensor], Tensor], source: Tensor) -> tuple[Tensor, Callable[[], None]]:
    """A tensor, and a call that fills it with `function` of whatever `source` then holds."""
    graph, stream = torch.cuda.CUDAGraph(), torch.cuda.Stream(source.device)
    stream.wait_stream(torch.cuda.current_stream(source.device))
    # The outer context restores the caller's stream even when a failed capture does not.
    with torch.cuda.device(source.device), torch.cuda.stream(stream):
        for _ in range(_WARM_UPS):
            function(source)
        # Other threads may be answering a question on the same device meanwhile.
        with torch.cuda.graph(graph, stream=stream, capture_error_mode="thread_local"):
            result = function(source)
    torch.cuda.current_stream(source.device).wait_stream(stream)
    return result, graph.replay

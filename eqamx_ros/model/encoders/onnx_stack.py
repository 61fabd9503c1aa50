"""Run a `Stack` on ONNX Runtime, whose matrix products reach a CPU's peak where torch's do not.

The runtime's own threads wait for each other by spinning, which wastes much of a CPU that has other work
too. So each layer is a single-threaded session, and the work is shared out among threads that sleep.
"""

import functools
import os
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import torch
from torch import Tensor

from eqamx_ros.model.encoders.memory import release_freed_memory
from eqamx_ros.model.encoders.onnx_graph import Graph, Stretch
from eqamx_ros.model.encoders.threads import thread_limit

_MIN_TOKENS = 24  # in a thread's share: with fewer, it mostly waits for the weights to come from memory
_under_way: set[int] = set()  # the passes of all stacks, each by the id of its input


class OnnxStack:
    """Computes what the `Stack` of these graphs does. Any thread may call it."""

    def __init__(self, graphs: Iterable[Graph], causal: bool) -> None:
        self._causal = causal
        self._stages = list(_pool(thread_limit(), os.getpid()).map(Stretch, graphs))
        release_freed_memory()

    def __call__(self, tokens: Tensor, last_only: bool = False) -> Tensor:
        """With `last_only` it gives only the last token, and spares the last block the others."""
        threads, values = thread_limit(), [tokens.contiguous().numpy()]
        _under_way.add(key := id(values[0]))
        try:
            for stage in self._stages:
                if last_only and stage is self._stages[-1]:
                    values[:2] = [np.ascontiguousarray(value[:, -1:]) for value in values[:2]]
                values = stage(values) if threads == 1 else self._share_out(stage, values, threads)
        finally:
            _under_way.discard(key)
        return torch.from_numpy(values[0])

    def _share_out(self, stage: Stretch, values: list[np.ndarray], threads: int) -> list[np.ndarray]:
        """Cutting a pass up costs a tenth more work, so it is cut only for threads that would be idle."""
        spare = -(-threads // max(1, len(_under_way)))
        count = 1 if self._causal else max(1, min(spare, values[0].shape[1] // _MIN_TOKENS))
        # A share has its own tokens and queries, and attends to all the keys and values.
        cut = zip(*(np.array_split(value, count, axis=1) for value in values[:2]), strict=True)
        shares = [[*map(np.ascontiguousarray, own), *values[2:]] for own in cut]
        results = list(_pool(threads, os.getpid()).map(stage, shares))
        return results[0] if count == 1 else [np.concatenate(part, 1) for part in zip(*results, strict=True)]


@functools.cache
def _pool(threads: int, process: int) -> ThreadPoolExecutor:
    """One for all stacks, so that together they keep to the limit. A forked process needs its own."""
    return ThreadPoolExecutor(threads, thread_name_prefix="encoder")

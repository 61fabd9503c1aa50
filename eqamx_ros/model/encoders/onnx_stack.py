"""Run a `Stack` on ONNX Runtime, whose matrix products reach a CPU's peak where torch's do not.

The runtime's own threads wait for each other by spinning, which wastes much of a CPU that has other work
too. So each layer is a single-threaded session, and the work is shared out among threads that sleep.
"""

import functools
import os
import threading
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from eqamx_ros.core.interruption import check_interruption
from eqamx_ros.model.encoders.memory import release_freed_memory
from eqamx_ros.model.encoders.onnx_graph import Graph, Stretch
from eqamx_ros.model.encoders.threads import thread_limit

_MIN_TOKENS = 16  # in a thread's share: with fewer, it mostly waits for the weights to come from memory
_ALIKE = 0.95  # a cosine above which merging two tokens costs less precision than int8 does
_under_way: set[int] = set()  # the threads that are in a pass of any stack


class OnnxStack:
    """Computes what the `Stack` of these graphs does. Any thread may call it."""

    def __init__(self, graphs: Iterable[Graph], causal: bool) -> None:
        self._causal = causal
        self._stages = list(_pool(thread_limit(), os.getpid()).map(Stretch, graphs))
        release_freed_memory()

    def __call__(self, tokens: Tensor) -> Tensor:
        """From (batch, tokens, width) to the same."""
        values = [tokens.contiguous().numpy()]
        with _counted():
            for stage in self._stages:
                values = self._run(stage, values)
        return torch.from_numpy(values[0])

    def last_token(self, tokens: Tensor, merge: bool = False) -> Tensor:
        """Only the last token's result, (batch, 1, width), which spares the last block the others.

        With `merge`, tokens that have grown nearly alike, as much of a text's padding does, are run as one.
        """
        if merge and len(tokens) > 1:
            return torch.cat([self.last_token(one, merge) for one in tokens.split(1)])
        first, *middle, last = self._stages
        rows = np.arange(tokens.shape[1])  # where each of the original tokens is
        with _counted():
            values = self._run(first, [tokens.contiguous().numpy()])
            for stage in middle:
                if merge:
                    kept, twins = np.unique(_twins(*values[2:]), return_inverse=True)
                    values, rows = _chosen(values, kept, rows), twins[rows]
                values = self._run(stage, values)
            return torch.from_numpy(self._run(last, _chosen(values, rows[-1:], rows))[0])

    def _run(self, stage: Stretch, values: list[np.ndarray]) -> list[np.ndarray]:
        """Cutting a pass up costs a tenth more work, so it is cut only for threads that would be idle."""
        check_interruption()
        threads, passes = thread_limit(), len(_under_way)
        if threads == 1:
            return stage(values)
        count = 1 if self._causal else max(1, min(-(-threads // passes), values[0].shape[1] // _MIN_TOKENS))
        # A share has its own tokens and queries, and attends to all the keys and values.
        cut = zip(*(np.array_split(value, count, axis=1) for value in values[:2]), strict=True)
        shares = [[*map(np.ascontiguousarray, own), *values[2:]] for own in cut]
        own = int(passes * count <= threads)  # while that keeps to the limit, it saves waking a thread
        handed_out = _pool(threads, os.getpid()).map(stage, shares[own:])
        results = [*map(stage, shares[:own]), *handed_out]
        return results[0] if count == 1 else [np.concatenate(part, 1) for part in zip(*results, strict=True)]


@contextmanager
def _counted() -> Iterator[None]:
    _under_way.add(thread := threading.get_ident())
    try:
        yield
    finally:
        _under_way.discard(thread)


def _twins(keys: np.ndarray, values: np.ndarray) -> np.ndarray:
    """For each token of a batch of one, the last whose key and value are both nearly its own."""
    units = functional.normalize(torch.from_numpy(np.concatenate([keys, values])), dim=-1)
    alike = (units @ units.mT).amin(0).fill_diagonal_(1).numpy() > _ALIKE
    return np.asarray((alike * np.arange(len(alike))).max(1))


def _chosen(values: list[np.ndarray], asking: np.ndarray, attended: np.ndarray) -> list[np.ndarray]:
    """A stretch's inputs, with the tokens and queries of some rows, and the keys and values of others."""
    return [
        value.take(rows, 1) for value, rows in zip(values, (asking, asking, attended, attended), strict=True)
    ]


@functools.cache
def _pool(threads: int, process: int) -> ThreadPoolExecutor:
    """One for all stacks, so that together they keep to the limit. A forked process needs its own."""
    return ThreadPoolExecutor(threads, thread_name_prefix="encoder")

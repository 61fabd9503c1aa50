"""Run a `Stack` on ONNX Runtime, whose matrix products reach a CPU's peak where torch's do not.

The runtime's own threads wait for each other by spinning, which wastes much of a CPU that has other work
too. So each layer is a single-threaded session, and the work is shared out among threads that sleep.
"""

import functools
import os
import threading
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import numpy as np
import torch
from torch import Tensor

from eqamx_ros.core.interruption import check_interruption
from eqamx_ros.model.encoders.memory import release_freed_memory
from eqamx_ros.model.encoders.onnx_graph import Graph, Stretch
from eqamx_ros.model.encoders.threads import thread_limit

_MIN_TOKENS = 16  # in a thread's share: with fewer, it mostly waits for the weights to come from memory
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

    def last_token(self, tokens: Tensor, others: Sequence[Sequence[np.ndarray]] = ()) -> Tensor:
        """Only the last token's result, (batch, 1, width), which spares the last block the rest.

        `others` are the `keys_and_values` of more tokens, which are attended to without being run.
        """
        with _counted():
            values = self._run(self._stages[0], [tokens.contiguous().numpy()])
            for block, stage in enumerate(self._stages[1:]):
                if others:
                    values[2:] = [
                        np.concatenate(both, 1) for both in zip(values[2:], others[block], strict=True)
                    ]
                if stage is self._stages[-1]:
                    values[:2] = [np.ascontiguousarray(value[:, -1:]) for value in values[:2]]
                values = self._run(stage, values)
        return torch.from_numpy(values[0])

    def keys_and_values(self, tokens: Tensor) -> list[list[np.ndarray]]:
        """Each block's keys and values for `tokens`, both (batch, tokens, width)."""
        found, values = [], [tokens.contiguous().numpy()]
        with _counted():
            for stage in self._stages[:-1]:
                values = self._run(stage, values)
                found.append(values[2:])
        return found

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


@functools.cache
def _pool(threads: int, process: int) -> ThreadPoolExecutor:
    """The one thread pool of all stacks, so that together they keep to the limit. A fork needs its own."""
    return ThreadPoolExecutor(threads, thread_name_prefix="encoder")

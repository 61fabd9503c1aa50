"""Keep glibc from holding on to freed memory. With another C library these do nothing."""

import ctypes
import sys

_M_ARENA_MAX = -8  # from malloc.h


def release_freed_memory() -> None:
    """Hand freed memory back to the system. After the encoders have loaded, glibc would keep 600 MB."""
    _call("malloc_trim", 0)


def share_one_heap() -> None:
    """Let threads that start from now on reuse each other's freed memory. Each would hoard its own peak."""
    _call("mallopt", _M_ARENA_MAX, 1)


def _call(name: str, *arguments: int) -> None:
    if sys.platform == "linux" and (function := getattr(ctypes.CDLL(None), name, None)):
        function(*arguments)

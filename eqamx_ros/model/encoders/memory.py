"""Give freed memory back to the system."""

import ctypes
import sys


def release_freed_memory() -> None:
    """glibc keeps what is freed between live blocks. After the encoders have loaded, that is 600 MB."""
    trim = getattr(ctypes.CDLL(None), "malloc_trim", None) if sys.platform == "linux" else None
    if trim:
        trim(0)

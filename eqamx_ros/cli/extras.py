"""A robot installs no training packages, so the commands that need them say how to get them."""

from collections.abc import Iterator
from contextlib import contextmanager

from eqamx_ros.core.errors import SetupError


@contextmanager
def needs_train_extra(job: str) -> Iterator[None]:
    """Turn a missing package into advice."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise SetupError(f'{job} needs {error.name}; run `pip install ".[train]"` in the checkout') from error

"""Write files so that a kill never leaves half of one, and a user's data is never replaced unasked."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from eqamx_ros.core.errors import InputError


@contextmanager
def atomic_path(path: Path) -> Iterator[Path]:
    """Yield a temporary path with the same suffix, which becomes `path` if the block succeeds."""
    partial = path.with_name(f".{path.stem}.{os.getpid()}.partial{path.suffix}")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        yield partial
        partial.replace(path)
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror or error}; choose another path") from error
    finally:
        if os.path.exists(partial):
            partial.unlink()


def write_atomically(path: Path, content: str | bytes) -> None:
    """Write UTF-8 text or bytes in one step."""
    with atomic_path(path) as partial:
        partial.write_bytes(content.encode() if isinstance(content, str) else content)


def refuse_overwrite(path: Path, force: bool) -> None:
    """Stop unless `path` is absent or an empty folder, or the user asked to replace it."""
    if not force and path.exists() and (not path.is_dir() or any(path.iterdir())):
        raise InputError(f"{path} already exists; choose another path, or pass --force to replace it")

"""Write files so that a kill never leaves half of one, and a user's data is never replaced unasked.

A file is written under a hidden name, its partial, and then renamed. The writer holds a lock on the partial,
which the system drops if the writer is killed. The next writer of that path removes the unlocked ones.
"""

import fcntl
import os
import re
import secrets
import shutil
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path

from eqamx_ros.core.errors import InputError

_PARTIAL = re.compile(r"\.(?P<stem>.+)\.\w+\.partial(?P<suffix>\.[^.]*)?")


@contextmanager
def atomic_path(path: Path) -> Iterator[Path]:
    """Yield an empty temporary file with the same suffix, which becomes `path` if the block succeeds."""
    with writing(path), _partial(path, Path.touch) as partial:
        yield partial
        partial.replace(path)


def scratch_folder(path: Path) -> AbstractContextManager[Path]:
    """A hidden folder beside `path`, for the length of a `with` block.

    If a kill leaves it behind, the next call for that path removes it.
    """
    return _partial(path, lambda folder: folder.mkdir(0o700))


def write_atomically(path: Path, content: str | bytes) -> None:
    """Write UTF-8 text or bytes in one step."""
    with atomic_path(path) as partial:
        partial.write_bytes(content.encode() if isinstance(content, str) else content)


@contextmanager
def writing(path: Path) -> Iterator[None]:
    """Turn an OSError in the block into an InputError that names `path`."""
    try:
        yield
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror or error}; choose another path") from error


def check_writable(path: Path) -> None:
    """Raise InputError if the file `path` cannot be written, so that a long run fails before it starts.

    It makes the file's folder.
    """
    with writing(path), _partial(path, Path.touch) as partial:
        partial.write_bytes(b"\0")  # a full disk still takes an empty file
        if path.is_dir():
            raise IsADirectoryError("it is a folder")


def refuse_overwrite(path: Path, force: bool) -> None:
    """Raise InputError unless `path` is absent or an empty folder, or `force` is set."""
    with writing(path):
        taken = not all(map(_PARTIAL.fullmatch, os.listdir(path))) if path.is_dir() else path.exists()
    if taken and not force:
        raise InputError(f"{path} already exists; choose another path, or pass --force to replace it")


@contextmanager
def _partial(path: Path, create: Callable[[Path], None]) -> Iterator[Path]:
    """A new, locked partial of `path`, which is removed after the block if it is still there."""
    path.parent.mkdir(parents=True, exist_ok=True)
    _remove_abandoned(path)
    while True:
        partial = path.parent / f".{path.stem}.{secrets.token_hex(4)}.partial{path.suffix}"
        create(partial)
        try:
            lock = _open(partial)
        except FileNotFoundError:  # until it is locked, another writer may take it for abandoned
            continue
        try:
            with suppress(OSError):  # where nothing can be locked, nothing is taken for abandoned either
                fcntl.flock(lock, fcntl.LOCK_SH)
            if partial.exists():
                yield partial
                return
        finally:
            _remove(partial)
            os.close(lock)


def _remove_abandoned(path: Path) -> None:
    for name in os.listdir(path.parent):
        match = _PARTIAL.fullmatch(name)
        if match and match["stem"] + (match["suffix"] or "") == path.name:
            with suppress(OSError):  # its writer is alive, or it is another user's
                lock = _open(path.parent / name)
                try:
                    fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                    _remove(path.parent / name)
                finally:
                    os.close(lock)


def _open(partial: Path) -> int:
    # NFS locks a file exclusively only if it is open for writing.
    return os.open(partial, os.O_NOFOLLOW | (os.O_RDONLY if partial.is_dir() else os.O_RDWR))


def _remove(partial: Path) -> None:
    if partial.is_dir():
        shutil.rmtree(partial, ignore_errors=True)
    else:
        partial.unlink(missing_ok=True)

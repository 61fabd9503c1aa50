"""Find the frozen encoders: in the user's folder, in the hub's cache, or on the hub."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import torch

from eqamx_ros.core.errors import EqaError, InputError, ModelError, SetupError
from eqamx_ros.model.towers import damaged_encoder

_SMALL_FILES = ["*.json", "*.txt"]
_WEIGHTS = ["model.safetensors", "pytorch_model.bin"]  # older repositories have only the second
ENCODER_FILES = [*_SMALL_FILES, *_WEIGHTS]


def choose_device(name: str) -> torch.device:
    """Resolve "auto", "cpu", "cuda" or "cuda:N"."""
    if name == "auto":
        name = "cuda" if torch.cuda.is_available() else "cpu"
    kind, _, index = name.partition(":")
    if name != "cpu" and (kind != "cuda" or (index and not index.isdecimal()) or name.endswith(":")):
        raise InputError(f"unknown device {name!r}; use auto, cpu, cuda or cuda:N")
    if kind == "cuda" and int(index or 0) >= torch.cuda.device_count():
        raise SetupError(
            f"device {name} was asked for, but torch {torch.__version__} sees "
            f"{torch.cuda.device_count()} CUDA GPUs; use the device cpu, or install a CUDA build of torch"
        )
    return torch.device(name)


def find_encoder(repository: str, folder: Path | None = None) -> Path:
    """The folder of a hub repository's files, downloaded on first use unless `folder` holds it.

    An absolute path, in place of a repository's name, is a checkpoint of the user's own.
    """
    if Path(repository).is_absolute():
        if not (Path(repository) / "config.json").is_file():
            raise ModelError(f"{repository} holds no encoder (config.json is missing); put it back there")
        return Path(repository)
    if folder is not None:
        for candidate in (folder / repository, folder / repository.rpartition("/")[2]):
            if (candidate / "config.json").is_file():
                return candidate
        raise ModelError(f"{folder} holds no {repository}; fill it with `eqamx download --out {folder}`")
    from huggingface_hub import try_to_load_from_cache

    for weights in _WEIGHTS:
        cached = try_to_load_from_cache(repository, weights)
        if isinstance(cached, str) and Path(cached).with_name("config.json").is_file():
            return Path(cached).parent
    return _download(repository)


def _download(repository: str) -> Path:
    from huggingface_hub import snapshot_download

    try:
        # The weights come last, so that finding them in the cache means that all the rest is there.
        folder = Path(snapshot_download(repository, allow_patterns=_SMALL_FILES))
        print(f"Downloading the weights of {repository} (first use only)", file=sys.stderr)
        for weights in _WEIGHTS:
            snapshot_download(repository, allow_patterns=[*_SMALL_FILES, weights])
            if (folder / weights).is_file():
                return folder
    except Exception as error:  # the hub's client raises its HTTP library's errors as well as its own
        raise ModelError(
            f"cannot download {repository} ({type(error).__name__}); connect to the network once, or run "
            "`eqamx download --out DIR` on another machine and name that folder with --encoders"
        ) from error
    raise ModelError(f"found no {' or '.join(_WEIGHTS)} in {repository}; check the name and the network")


@contextmanager
def reading_encoder(folder: Path) -> Iterator[Path]:
    """Turn a failure to read the files in `folder` into one of our errors."""
    try:
        yield folder
    except EqaError:
        raise
    except Exception as error:  # a damaged file surfaces as an error of whichever parser meets it
        raise damaged_encoder(folder, error) from error


@contextmanager
def loading_encoder(folder: Path) -> Iterator[Path]:
    """`reading_encoder`, for a model that transformers loads: it also keeps that library quiet."""
    from transformers.utils import logging

    verbosity, bars = logging.get_verbosity(), logging.is_progress_bar_enabled()
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        with reading_encoder(folder):
            yield folder
    finally:
        logging.set_verbosity(verbosity)
        if bars:
            logging.enable_progress_bar()

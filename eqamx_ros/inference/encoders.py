"""Find the frozen encoders: in the user's folder, in the hub's cache, or on the hub."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import torch

from eqamx_ros.core.errors import InputError, ModelError, SetupError

ENCODER_FILES = ["*.json", "*.txt", "model.safetensors"]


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
    """The folder of a hub repository's files, downloaded on first use unless `folder` holds it."""
    if folder is not None:
        for candidate in (folder / repository, folder / repository.rpartition("/")[2]):
            if (candidate / "config.json").is_file():
                return candidate
        raise ModelError(f"{folder} holds no {repository}; fill it with `eqamx download --out {folder}`")
    from huggingface_hub import snapshot_download, try_to_load_from_cache

    cached = try_to_load_from_cache(repository, "model.safetensors")
    if isinstance(cached, str) and Path(cached).with_name("config.json").is_file():
        return Path(cached).parent
    try:
        # The weights come last, so that finding them in the cache means that all the rest is there.
        snapshot_download(repository, allow_patterns=ENCODER_FILES[:-1])
        print(f"Downloading the weights of {repository} (first use only)", file=sys.stderr)
        return Path(snapshot_download(repository, allow_patterns=ENCODER_FILES))
    except Exception as error:  # the hub's client raises its HTTP library's errors as well as its own
        raise ModelError(
            f"cannot download {repository} ({type(error).__name__}); connect to the network once, or run "
            "`eqamx download --out DIR` on another machine and name that folder with --encoders"
        ) from error


@contextmanager
def loading_encoder(folder: Path) -> Iterator[Path]:
    """Keep transformers quiet while it loads from `folder`, and turn its failures into ours."""
    from transformers.utils import logging

    verbosity, bars = logging.get_verbosity(), logging.is_progress_bar_enabled()
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        yield folder
    except Exception as error:  # a damaged file surfaces as an error of whichever parser meets it
        raise ModelError(
            f"cannot load the encoder in {folder} ({type(error).__name__}: {str(error)[:120]}); "
            "delete that folder and download it again"
        ) from error
    finally:
        logging.set_verbosity(verbosity)
        if bars:
            logging.enable_progress_bar()

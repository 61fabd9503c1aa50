"""Find the frozen encoders: in the user's folder, in the hub's cache, or on the hub."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import torch

from eqamx_ros.core.errors import EqaError, InputError, ModelError, SetupError
from eqamx_ros.model.encoders.towers import damaged_encoder

# The hub's commit for each repository that we name. A trained model fits the features of these and no others.
REVISIONS = {
    "google/owlvit-base-patch32": "cbc355fb364588351c5d51c7f74465e8e7ec6f72",
    "facebook/dinov2-small": "ed25f3a31f01632728cabb09d1542f84ab7b0056",
    "sentence-transformers/all-MiniLM-L6-v2": "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
    "google/siglip-base-patch16-224": "7fd15f0689c79d79e38b1c2e2e2370a7bf2761ed",
    "google-bert/bert-base-uncased": "86b5e0934494bd15c9632b12f734a8a67f723594",
    "google/vit-base-patch16-224": "3f49326eb077187dfe1c2a2bb15fbd74e6ab91e3",
    "microsoft/resnet-50": "34c2154c194f829b11125337b98c8f5f9965ff19",
    "facebook/sam2.1-hiera-tiny": "de431c4043854a71d8101e17995dfe596bf101a5",
    "facebook/sam-vit-base": "70c1a07f894ebb5b307fd9eaaee97b9dfc16068f",
    "openai/whisper-tiny": "169d4a4341b33bc18d8881c4b69c2e104e1cc0af",
    "HuggingFaceTB/SmolVLM-256M-Instruct": "d039ab0d4b9311b617e8ffec1d06c8464364aeb3",
    "HuggingFaceTB/SmolVLM-500M-Instruct": "753c1752602b5e739af7a7fa6947a635051897a3",
}
_SMALL_FILES = ["*.json", "*.txt"]
_SAFETENSORS, _PICKLE = "model.safetensors", "pytorch_model.bin"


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

    A repository in `REVISIONS` is taken at that commit. An absolute path, in place of a repository's name,
    is a checkpoint of the user's own.
    """
    if Path(repository).is_absolute():
        if not (Path(repository) / "config.json").is_file():
            raise ModelError(f"{repository} holds no encoder (config.json is missing); put it back there")
        return Path(repository)
    if folder is not None:
        for candidate in (folder / repository, folder / repository.rpartition("/")[2]):
            if _holds(candidate, repository):
                return candidate
        raise ModelError(
            f"{folder} holds no {repository} with {' or '.join(_weights(repository))}; "
            f"fill it with `eqamx download --out {folder}`"
        )
    cached = _in_hub_cache(repository)
    if cached and _holds(cached, repository):
        return cached
    return _download(repository)


def encoder_files(repository: str, folder: Path) -> list[Path]:
    """The files to copy from the `folder` that `find_encoder` gave. The weights come last."""
    return [
        path for pattern in (*_SMALL_FILES, *_weights(repository)) for path in sorted(folder.glob(pattern))
    ]


def _in_hub_cache(repository: str) -> Path | None:
    if repository in REVISIONS:  # by the cache's documented layout, since the hub's client is slow to import
        from huggingface_hub.constants import HF_HUB_CACHE

        return Path(
            HF_HUB_CACHE, f"models--{repository.replace('/', '--')}", "snapshots", REVISIONS[repository]
        )
    from huggingface_hub import try_to_load_from_cache

    config = try_to_load_from_cache(repository, "config.json")
    return Path(config).parent if isinstance(config, str) else None


def _weights(repository: str) -> tuple[str, ...]:
    """The names that its weights may have, the preferred first.

    Some backbones of the paper's models predate safetensors. transformers reads their tensors, and no code.
    """
    return (_SAFETENSORS,) if repository in REVISIONS else (_SAFETENSORS, _PICKLE)


def _holds(folder: Path, repository: str) -> bool:
    return (folder / "config.json").is_file() and any(
        (folder / name).is_file() for name in _weights(repository)
    )


def _download(repository: str) -> Path:
    from huggingface_hub import snapshot_download

    revision = REVISIONS.get(repository)
    try:
        # The weights come last, so that finding them in the cache means that all the rest is there.
        snapshot_download(repository, revision=revision, allow_patterns=_SMALL_FILES)
        print(f"Downloading the weights of {repository} (first use only)", file=sys.stderr)
        for weights in _weights(repository):
            folder = Path(
                snapshot_download(repository, revision=revision, allow_patterns=[*_SMALL_FILES, weights])
            )
            if (folder / weights).is_file():
                return folder
    except Exception as error:  # the hub's client raises its HTTP library's errors as well as its own
        raise ModelError(
            f"cannot download {repository} ({type(error).__name__}); connect to the network once, or run "
            "`eqamx download --out DIR` on another machine and name that folder with --encoders"
        ) from error
    raise ModelError(
        f"found no {' or '.join(_weights(repository))} in {repository}; check the name and the network"
    )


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

"""Which files of the hub become an encoder. The hub is a stand-in that fills a cache of the test's own."""

from fnmatch import fnmatch

import huggingface_hub
import pytest
from support.stand_in_squares import eqamx

from eqamx_ros.core.errors import InputError, ModelError
from eqamx_ros.core.resources import resource
from eqamx_ros.inference.encoders import REVISIONS, find_encoder
from eqamx_ros.model.config import ModelConfig

PINNED = "facebook/dinov2-small"
NEWEST = "f" * 40


@pytest.fixture
def hub(tmp_path, monkeypatch):
    """The names of the files that every repository holds. Each file's content is its commit."""
    files = ["config.json", "model.safetensors", "pytorch_model.bin"]

    def snapshot_download(repository, revision=None, allow_patterns=("*",)):
        root, commit = tmp_path / "cache" / f"models--{repository.replace('/', '--')}", revision or NEWEST
        for folder in (root / "refs", root / "snapshots" / commit):
            folder.mkdir(parents=True, exist_ok=True)
        (root / "refs/main").write_text(NEWEST)
        for name in files:
            if any(fnmatch(name, pattern) for pattern in allow_patterns):
                (root / "snapshots" / commit / name).write_text(commit)
        return root / "snapshots" / commit

    monkeypatch.setattr(huggingface_hub, "snapshot_download", snapshot_download)
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_CACHE", str(tmp_path / "cache"))
    return files


def test_every_encoder_of_the_shipped_model_is_pinned():
    assert set(ModelConfig.read(resource("models")).encoders.values()) <= set(REVISIONS)


def test_a_newer_copy_on_the_hub_and_in_the_cache_is_passed_over(hub):
    huggingface_hub.snapshot_download(PINNED)
    folder = find_encoder(PINNED)
    assert {file.name: file.read_text() for file in folder.iterdir()} == dict.fromkeys(
        hub[:2], REVISIONS[PINNED]
    )
    hub.clear()  # the second time needs no hub
    assert find_encoder(PINNED) == folder


def test_a_pickle_is_refused_for_our_encoders_and_taken_for_an_old_backbone(hub, tmp_path):
    hub.remove("model.safetensors")
    with pytest.raises(ModelError, match=r"no model\.safetensors in"):
        find_encoder(PINNED)
    old = find_encoder("dandelin/vilt-b32-mlm")
    assert (old / "pytorch_model.bin").is_file()
    old.rename(tmp_path / "dinov2-small")
    with pytest.raises(ModelError, match=r"with model\.safetensors;"):
        find_encoder(PINNED, tmp_path)


def test_downloading_over_a_copy_of_another_revision_is_refused(hub, tmp_path):
    assert [eqamx("download", "--out", tmp_path / "copy").exit_code for _ in range(2)] == [0, 0]
    (tmp_path / "copy" / PINNED / "model.safetensors").write_text(NEWEST)
    with pytest.raises(InputError, match="another revision"):
        eqamx("download", "--out", tmp_path / "copy")
